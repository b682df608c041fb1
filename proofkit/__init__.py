"""Executable checks for written proofs.

Every name here is loaded on first use, so importing the package costs nothing.
"""

from __future__ import annotations

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from proofkit.api import audit, check, recheck, review, verify, write_report
    from proofkit.language.errors import InputError
    from proofkit.model.checks import Check, Experiment, Formula, Slip, measured
    from proofkit.model.document import Document, Node, Note, Provenance, Statement, Variable
    from proofkit.model.measurements import Balls, Exact, Floats, Identity, Law, Mean, Proportion, Slope
    from proofkit.model.nodes import axiom, definition, erratum, fact, hypothesis, step, theorem
    from proofkit.model.results import ClaimResult, NodeResult, Plot, Recheck, Results, Series
    from proofkit.model.review import Review, Status, Step
    from proofkit.model.verdict import Verdict
    from proofkit.numerics.measured.formula import Evaluator
    from proofkit.runner.measure import Measurements, Run

_MODULES = {
    "api": "audit check recheck review verify write_report",
    "language.errors": "InputError",
    "model.checks": "Check Experiment Formula Slip measured",
    "model.document": "Document Node Note Provenance Statement Variable",
    "model.measurements": "Balls Exact Floats Identity Law Mean Proportion Slope",
    "model.nodes": "axiom definition erratum fact hypothesis step theorem",
    "model.results": "ClaimResult NodeResult Plot Recheck Results Series",
    "model.review": "Review Status Step",
    "model.verdict": "Verdict",
    "numerics.measured.formula": "Evaluator",
    "runner.measure": "Measurements Run",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}
__all__ = [
    "Balls",
    "Check",
    "ClaimResult",
    "Document",
    "Evaluator",
    "Exact",
    "Experiment",
    "Floats",
    "Formula",
    "Identity",
    "InputError",
    "Law",
    "Mean",
    "Measurements",
    "Node",
    "NodeResult",
    "Note",
    "Plot",
    "Proportion",
    "Provenance",
    "Recheck",
    "Results",
    "Review",
    "Run",
    "Series",
    "Slip",
    "Slope",
    "Statement",
    "Status",
    "Step",
    "Variable",
    "Verdict",
    "audit",
    "axiom",
    "check",
    "definition",
    "erratum",
    "fact",
    "hypothesis",
    "measured",
    "recheck",
    "review",
    "step",
    "theorem",
    "verify",
    "write_report",
]


class _Package(ModuleType):
    def __getattr__(self, name: str) -> object:
        if name in ("ntk", "learning"):
            return import_module(f"proofkit.{name}")
        if name == "__version__":
            return import_module("importlib.metadata").version("proofkit")
        if name not in _HOMES:
            raise AttributeError(f"module 'proofkit' has no attribute {name!r}")
        return getattr(import_module(f"proofkit.{_HOMES[name]}"), name)

    def __setattr__(self, name: str, value: object) -> None:
        # Importing the subpackage `proofkit.audit` would otherwise hide the function of that name.
        if not (name in _HOMES and isinstance(value, ModuleType)):
            super().__setattr__(name, value)

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return import_module, (self.__name__,)

    def __dir__(self) -> list[str]:
        return [*__all__, "learning", "ntk"]


sys.modules[__name__].__class__ = _Package
