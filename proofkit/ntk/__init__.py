"""Neural tangent kernels of fully connected networks: the limit, finite networks, and training."""

from importlib import import_module
from types import ModuleType

from proofkit.ntk.activation import Activation, activation
from proofkit.ntk.draws import Draws, draw_initial
from proofkit.ntk.limit_kernel import Kernels, Layer, limit
from proofkit.ntk.model import Model
from proofkit.ntk.network import Network
from proofkit.ntk.prediction import Prediction, predict
from proofkit.ntk.training import Flow, FlowError, train, train_linearised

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
    "limit",
    "predict",
    "train",
    "train_linearised",
]


def __getattr__(name: str) -> ModuleType:
    """`ntk.gaussian` holds the mpmath and Arb routes to an expectation, which load slowly."""
    if name == "gaussian":
        return import_module("proofkit.numerics.gaussian")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
