"""Compares the two sides of a measurement, and says in a sentence what was found."""

from __future__ import annotations

import operator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
from flint import arb

from proofkit.model.measurements import (
    Balls,
    Exact,
    Floats,
    Identity,
    Law,
    Mean,
    Measurement,
    Proportion,
    Slope,
)
from proofkit.model.verdict import Verdict
from proofkit.numerics.measured import statistics
from proofkit.numerics.measured.arithmetics import is_rounded, to_ball, to_fraction
from proofkit.numerics.measured.statistics import FEWEST_SAMPLES, ConfidenceInterval

# Rounding in a float computation of ordinary length, relative to the values: the last 12 of 52 bits.
ROUNDING = 2.0**-40
_HOLDS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_SIGNS = {"==": "", "!=": "≠ ", "<": "< ", "<=": "≤ ", ">": "> ", ">=": "≥ "}


class Agreement(StrEnum):
    PASSED = "passed"
    REJECTED = "rejected"  # the data contradict the relation
    INCONCLUSIVE = "inconclusive"
    CRASHED = "crashed"


@dataclass(frozen=True)
class Comparison:
    status: Agreement
    detail: str
    verdict: Verdict = Verdict.UNDECIDED


class _Inconclusive(Exception):
    """The data cannot bear on the relation."""


def compare(measurement: Measurement, alpha: float) -> Comparison:
    """A statistical measurement is wrongly rejected with probability at most `alpha`."""
    relation = getattr(measurement, "relation", "==")
    if relation not in _HOLDS and not (relation == "~" and isinstance(measurement, Balls)):
        raise ValueError(f"the relation must be one of {' '.join(_HOLDS)}, not {relation!r}")
    try:
        match measurement:
            case Identity():
                return _identity(measurement)
            case Exact():
                return _exact(measurement)
            case Balls():
                return _balls(measurement)
            case Floats():
                return _floats(measurement)
            case Mean():
                return _mean(measurement, alpha)
            case Proportion():
                return _proportion(measurement, alpha)
            case Law():
                return _law(measurement, alpha)
            case Slope():
                return _slope(measurement, alpha)
    except _Inconclusive as reason:
        return Comparison(Agreement.INCONCLUSIVE, str(reason))
    raise TypeError(f"a check yields measurements and plots, not {type(measurement).__name__}")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _aligned(*sides: np.ndarray) -> tuple[np.ndarray, ...]:
    aligned = np.broadcast_arrays(*sides)
    if aligned[0].size == 0:
        raise _Inconclusive("nothing was measured")
    return tuple(side.ravel() for side in aligned)


def _pairs(found: Any, expected: Any) -> list[tuple[Any, Any]]:
    sides = (side.tolist() if hasattr(side, "tolist") else side for side in (found, expected))
    return list(zip(*_aligned(*(np.array(side, dtype=object) for side in sides)), strict=True))


def _finite(values: Any) -> np.ndarray:
    array = np.asarray(values, dtype=float)
    if not np.isfinite(array).all():
        raise _Inconclusive("a value is not a finite number")
    return array


def _samples(values: Any) -> np.ndarray:
    array = np.atleast_1d(_finite(values))
    if len(array) < FEWEST_SAMPLES or array.size == 0:
        raise _Inconclusive(f"a test needs at least {FEWEST_SAMPLES} samples")
    return array


def _rejected(found: object, relation: str, expected: object) -> Comparison:
    return Comparison(Agreement.REJECTED, f"found {found}, expected {_SIGNS[relation]}{expected}")


def _identity(measurement: Identity) -> Comparison:
    from proofkit.numerics.measured import identities

    differences = identities.differences(_pairs(measurement.found, measurement.expected))
    if any(identities.is_undefined(difference) for difference in differences):
        raise _Inconclusive("a side is undefined")
    for difference in differences:
        if gap := identities.numeric_gap(difference):
            return Comparison(Agreement.REJECTED, f"the sides differ by {gap}")
    if not all(identities.vanishes(difference) for difference in differences):
        raise _Inconclusive("no point tells the sides apart, but SymPy cannot reduce their difference to 0")
    where = "" if len(differences) == 1 else f" in all {len(differences)} entries"
    return Comparison(Agreement.PASSED, f"SymPy reduces the difference to 0{where}", Verdict.SYMBOLIC)


def _exact(measurement: Exact) -> Comparison:
    pairs = [tuple(map(to_fraction, pair)) for pair in _pairs(measurement.found, measurement.expected)]
    for found, expected in pairs:
        if not _HOLDS[measurement.relation](found, expected):
            shown = (
                value
                if max(abs(value.numerator), value.denominator) < 10**12
                else to_ball(value).str(12, radius=False)
                for value in (found, expected)
            )
            return _rejected(next(shown), measurement.relation, next(shown))
    return Comparison(Agreement.PASSED, f"exact at {_count(len(pairs), 'value')}", Verdict.ENCLOSED)


def _balls(measurement: Balls) -> Comparison:
    roughly, digits = measurement.relation == "~", measurement.digits
    relation = "==" if roughly else measurement.relation
    accuracy = arb(10) ** -digits
    pairs = _pairs(measurement.found, measurement.expected)
    doubt = ""
    for pair in pairs:
        rounded = [is_rounded(side) for side in pair]
        if all(rounded):
            raise TypeError(
                "one side of Balls must be a ball or a rational: use Floats for two rounded values"
            )
        found, expected = map(to_ball, pair)
        if not (found.is_finite() and expected.is_finite()):
            doubt = "a value is not a finite number"
            continue
        size = abs(found).max(abs(expected)) if found > 0 < expected or found < 0 > expected else arb(1)
        difference = found - expected
        widened = difference + arb(0, (accuracy * size).upper()) if roughly or any(rounded) else difference
        # A comparison of balls is true only if it is true at every point of them.
        if _HOLDS[_OPPOSITE[relation]](widened, 0):
            return _rejected(found.str(digits), relation, expected.str(digits))
        if not (abs(difference) <= accuracy * size if relation == "==" else _HOLDS[relation](widened, 0)):
            doubt = f"{found.str(digits)} and {expected.str(digits)} are too wide to compare"
    if doubt:
        raise _Inconclusive(doubt)
    how = f"to {digits} digits" if relation == "==" else "by rigorous balls"
    return Comparison(Agreement.PASSED, f"{_count(len(pairs), 'value')} {how}", Verdict.ENCLOSED)


def _within(interval: ConfidenceInterval, relation: str, expected: Any, source: str) -> Comparison:
    """Test a relation, entry by entry, for a quantity known to lie in an interval."""
    estimate, low, high, target = _aligned(*map(_finite, (*interval, expected)))
    rounding = ROUNDING * np.maximum(np.abs(estimate), np.abs(target))
    below, above = high + rounding < target, low - rounding > target
    excluded = {"=": below | above, "<": above, ">": below, "!": np.zeros_like(below)}[relation[0]]
    shown = {"<": below, ">": above, "!=": below | above}.get(relation, ~excluded)
    width = np.maximum(high - estimate, estimate - low)

    def reading(index: Any) -> tuple[str, str]:
        known = int(np.clip(np.log10((abs(estimate[index]) + 1e-300) / (width[index] + 1e-300)), 1, 13)) + 2
        spread = f" ± {width[index]:.2g}" if width[index] else ""
        if 2 * min(high[index] - estimate[index], estimate[index] - low[index]) < width[index]:
            spread = f" in [{low[index]:.{known}g}, {high[index]:.{known}g}]"
        return f"{estimate[index]:.{known}g}{spread}", f"{target[index]:.{known}g}"

    if not shown.all():
        found, wanted = reading(np.argmax(excluded if excluded.any() else ~shown))
        if excluded.any():
            return _rejected(f"{found} ({source})", relation, wanted)
        raise _Inconclusive(f"{found} ({source}) does not show {_SIGNS[relation]}{wanted}")
    if target.any() and not (below | above).all() and (width >= np.abs(target).max()).all():
        raise _Inconclusive(f"{reading(0)[0]} ({source}) is too uncertain to tell the expected value from 0")
    if len(target) == 1:
        found, wanted = reading(0)
        detail = f"{found} {_SIGNS[relation] or 'against '}{wanted}"
    else:
        detail = f"{len(target):,} values {'agree' if relation == '==' else 'comply'}"
        detail += f" within {width.max():.2g}" if width.any() else ""
    return Comparison(Agreement.PASSED, f"{detail} ({source})", Verdict.TESTED)


def _floats(measurement: Floats) -> Comparison:
    found, error = _finite(measurement.found), np.abs(_finite(measurement.error))
    if measurement.relation == "==" and found.size:
        # An entry that cancels to nearly 0 carries the rounding of its largest neighbours.
        error = error + ROUNDING * np.abs(found).max()
    source = "the solver's error estimate" if np.any(measurement.error) else "float64"
    interval = ConfidenceInterval(found, found - error, found + error)
    return _within(interval, measurement.relation, measurement.expected, source)


def _mean(measurement: Mean, alpha: float) -> Comparison:
    samples = _samples(measurement.samples)
    alpha /= samples[0].size
    if measurement.within is None:
        interval = statistics.mean_interval(samples, alpha)
    else:
        low, high = measurement.within
        if samples.min() < low or samples.max() > high:
            raise ValueError(f"a sample lies outside the stated range [{low}, {high}]")
        interval = statistics.bounded_mean_interval(samples, high - low, alpha)
    return _within(interval, measurement.relation, measurement.expected, f"mean of {len(samples):,} samples")


def _proportion(measurement: Proportion, alpha: float) -> Comparison:
    hits, trials = _aligned(_finite(measurement.hits), _finite(measurement.trials))
    if (trials < 1).any():
        raise _Inconclusive("there were no trials")
    if ((hits < 0) | (hits > trials) | (hits % 1 != 0)).any():
        raise ValueError("hits must be whole numbers from 0 to the number of trials")
    shape = np.broadcast_shapes(np.shape(measurement.hits), np.shape(measurement.trials))
    interval = statistics.proportion_interval(hits.reshape(shape), trials.reshape(shape), alpha / len(hits))
    source = f"exact binomial, {int(trials.min()):,} trials"
    return _within(interval, measurement.relation, measurement.expected, source)


def _law(measurement: Law, alpha: float) -> Comparison:
    samples = _samples(measurement.samples)
    if samples.ndim != 1:
        raise ValueError("Law takes one number for each sample")
    if callable(measurement.expected):
        distance, limit = statistics.distance_to_law(samples, measurement.expected, alpha)
    else:
        distance, limit = statistics.distance_between(samples, _samples(measurement.expected), alpha)
    _finite(distance)
    detail = (
        f"Kolmogorov distance {distance:.2g}, where chance explains {limit:.2g} ({len(samples):,} samples)"
    )
    if distance > limit:
        return Comparison(Agreement.REJECTED, detail)
    if limit >= 1 / 2:
        raise _Inconclusive(f"too few samples to reject any law with the same median: {detail}")
    return Comparison(Agreement.PASSED, detail, Verdict.TESTED)


def _slope(measurement: Slope, alpha: float) -> Comparison:
    sizes = _finite(measurement.sizes)
    samples = [_samples(values) for values in measurement.samples]
    if len(samples) != len(sizes) or any(values.ndim != 1 for values in samples):
        raise ValueError("Slope takes one list of samples for each size")
    if len(set(sizes)) < 2 or sizes.min() <= 0 or any(values.min() <= 0 for values in samples):
        raise _Inconclusive("a slope needs positive values at two or more positive sizes")
    interval = statistics.slope_interval(list(sizes), samples, alpha)
    source = (
        f"log-log slope, sizes {sizes.min():,.10g} to {sizes.max():,.10g}, {sum(map(len, samples)):,} samples"
    )
    return _within(interval, measurement.relation, measurement.expected, source)
