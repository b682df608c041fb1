"""Spherical harmonics, Barron bounds, the risk of least squares, and the lazy-training condition."""

from proofkit.learning.barron import BarronBound, barron_bound
from proofkit.learning.coefficients import (
    Spectrum,
    gegenbauer_coefficients,
    gegenbauer_polynomial,
    hermite_coefficients,
)
from proofkit.learning.harmonics import harmonic_basis, harmonic_dimension, sphere_mean
from proofkit.learning.lazy import LazyCondition, lazy_condition
from proofkit.learning.lipschitz import lipschitz_above, lipschitz_below
from proofkit.learning.regression import RiskLaw, risk_curve, risk_law, simulate_risk

__all__ = [
    "BarronBound",
    "LazyCondition",
    "RiskLaw",
    "Spectrum",
    "barron_bound",
    "gegenbauer_coefficients",
    "gegenbauer_polynomial",
    "harmonic_basis",
    "harmonic_dimension",
    "hermite_coefficients",
    "lazy_condition",
    "lipschitz_above",
    "lipschitz_below",
    "risk_curve",
    "risk_law",
    "simulate_risk",
    "sphere_mean",
]
