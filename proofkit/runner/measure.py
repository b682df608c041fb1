"""Runs a check written in Python, and turns its measurements into a verdict."""

from __future__ import annotations

import hashlib
import traceback
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeVar

import flint
import numpy as np

from proofkit import language
from proofkit.model.checks import Check, Experiment
from proofkit.model.document import Document
from proofkit.model.measurements import Measurement, Statistical
from proofkit.model.paths import without_paths
from proofkit.model.results import ClaimResult, Necessity, Plot
from proofkit.model.verdict import Verdict, weakest
from proofkit.numerics.measured.arithmetics import NoValue
from proofkit.numerics.measured.comparison import Agreement, Comparison, compare
from proofkit.numerics.measured.formula import Evaluator

FALSE_ALARM = 1e-6  # for a whole document
_BALL_BITS = 256
Value = TypeVar("Value")
Measurements = Iterator[Measurement | Plot]


def _generator(seed: int, *names: object) -> np.random.Generator:
    return np.random.default_rng(int.from_bytes(hashlib.sha256(repr((seed, *names)).encode()).digest()))


@lru_cache(maxsize=256)
def _simulate(seed: int, simulation: Callable[..., Any], args: tuple[Hashable, ...], written: str) -> Any:
    # 1 and 1.0 are one key but two streams, so the arguments as written belong to the key.
    return simulation(_generator(seed, simulation.__qualname__, written), *args)


@dataclass(frozen=True)
class Run:
    """A check's source of randomness. Its streams depend on the seed and on names, never on run order."""

    seed: int
    name: str = ""

    @cached_property
    def rng(self) -> np.random.Generator:
        return _generator(self.seed, self.name)

    def shared(self, simulation: Callable[..., Value], *args: Hashable) -> Value:
        """`simulation(rng, *args)`, computed once for all checks and mutants. Do not modify the result.

        The arguments are numbers, strings or tuples of them: their `repr` seeds the generator.
        """
        return _simulate(self.seed, simulation, args, repr(args))


@dataclass(frozen=True)
class CheckOutcome:
    result: ClaimResult
    status: Agreement


def false_alarm_share(document: Document) -> float:
    """Each Python check's equal part of the document's false-alarm rate."""
    entries: list[object] = [experiment.check for experiment in getattr(document, "experiments", ())]
    for node in document.nodes:
        entries += [*node.claims, node.printed, *(entry for note in node.notes for entry in note.evidence)]
    return FALSE_ALARM / max(1, sum(isinstance(entry, Check) for entry in entries))


def run_check(check: Check, seed: int = 0, false_alarm: float = FALSE_ALARM) -> CheckOutcome:
    """Stops at the first measurement that is rejected. A crash is an outcome, not an exception."""
    typeset: dict[str, str] = {}
    plots: list[Plot] = []
    found: list[tuple[str, Comparison]] = []
    tests = 0
    try:
        formulas = {name: Evaluator(formula) for name, formula in check.formulas.items()}
        typeset = {name: language.to_latex(formula.tree) for name, formula in formulas.items()}
        with flint.ctx.workprec(_BALL_BITS):
            for item in _items(check.measure(Run(seed, check.statement), **formulas)):
                if isinstance(item, Plot):
                    plots.append(item)
                    continue
                tests += isinstance(item, Statistical)
                # The shares 1/2, 1/6, 1/12, ... add up to at most 1, however many tests follow.
                comparison = compare(item, false_alarm / max(1, tests * (tests + 1)))
                found.append((item.label, comparison))
                if comparison.status is Agreement.REJECTED:
                    break
    except NoValue as error:
        found.append(("No value", Comparison(Agreement.INCONCLUSIVE, str(error))))
    except (Exception, SystemExit) as error:
        found.append(("The check crashed", Comparison(Agreement.CRASHED, _describe(error), Verdict.ERROR)))
    status, verdict, evidence = _summary(found)
    if tests and status is not Agreement.CRASHED:
        evidence += f" Seed {seed}, false-alarm rate {false_alarm:.1e}."
    return CheckOutcome(
        ClaimResult(check.statement, verdict, evidence, formulas=typeset, plots=plots), status
    )


def run_experiment(experiment: Experiment, seed: int = 0, false_alarm: float = FALSE_ALARM) -> Necessity:
    """The stated outcome if the experiment's check passes, and otherwise `unknown`."""
    outcome = run_check(experiment.check, seed, false_alarm)
    result, passed = outcome.result, outcome.status is Agreement.PASSED
    evidence = f"{'' if passed else 'Not shown: '}{result.claim} [{result.verdict}] {result.evidence}"
    return Necessity(
        experiment.node, experiment.hypothesis, experiment.outcome if passed else "unknown", evidence
    )


def _items(returned: Any) -> Iterable[Any]:
    if returned is None:
        return ()
    return returned if isinstance(returned, Iterable) else (returned,)


def _summary(found: list[tuple[str, Comparison]]) -> tuple[Agreement, Verdict, str]:
    if not found:
        return Agreement.INCONCLUSIVE, Verdict.UNDECIDED, "The check measured nothing."
    for status in (Agreement.REJECTED, Agreement.CRASHED, Agreement.INCONCLUSIVE):
        for label, comparison in found:
            if comparison.status is status:
                return status, comparison.verdict, f"{label}: {comparison.detail}."
    evidence = "; ".join(f"{label}: {comparison.detail}" for label, comparison in found)
    return Agreement.PASSED, weakest(comparison.verdict for _, comparison in found), f"{evidence}."


def _describe(error: BaseException) -> str:
    """The exception, at the innermost line of the check's own file."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    place = f" (in {own[-1].name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {without_paths(str(error))}{place}"
