"""Neural tangent kernels of fully connected networks: the limit, finite networks, and training."""

from proofkit.ntk.activation import Activation, activation
from proofkit.ntk.draws import Draws, draw_initial
from proofkit.ntk.limit_kernel import Kernels, Layer, limit
from proofkit.ntk.model import Model
from proofkit.ntk.network import Network
from proofkit.ntk.prediction import Prediction, predict
from proofkit.ntk.training import Flow, FlowError, train, train_linearised
from proofkit.numerics import gaussian

__all__ = [
    "Activation",
    "Draws",
    "Flow",
    "FlowError",
    "Kernels",
    "Layer",
    "Model",
    "Network",
    "Prediction",
    "activation",
    "draw_initial",
    "gaussian",
    "limit",
    "predict",
    "train",
    "train_linearised",
]
