"""Laws as values: their means, densities and divergences."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from flint import fmpq

from proofkit.language.formulas import template
from proofkit.language.operators import OPERATORS
from proofkit.trusted.errors import CannotTell, Undefined
from proofkit.trusted.evaluation.arithmetic import ExactArithmetic
from proofkit.trusted.evaluation.maps import spelled_out
from proofkit.trusted.evaluation.matrices import entries
from proofkit.trusted.evaluation.structures import Atoms, Continuous, key, masses
from proofkit.trusted.numbers import HALF, ONE, ZERO

SINGULAR = "one law is not absolutely continuous with respect to the other"
_NORMAL_DIVERGENCE = (
    "(u - 1 - log(u) + v**2/w)/2"  # in the ratio of variances, the shift, and the last variance
)


def _holds(at: ExactArithmetic, text: str, *args: Any) -> bool:
    return at.value(template(text), dict(zip("uvw", args, strict=False)))


def named_law(at: ExactArithmetic, op: str, args: Sequence[Any]) -> Atoms | Continuous:
    # A mean is under no condition, but one that is still a formula may be undefined.
    for need in (*OPERATORS[op].needs, *["u == u"] * (op == "normal_law")):
        if not _holds(at, need, *args):
            raise Undefined(f"the parameters of {OPERATORS[op].word} are out of range")
    match op:
        case "normal_law" if _holds(at, "v == 0", *args):
            return Atoms([args[0]], [ONE])
        case "normal_law" | "Uniform":
            return Continuous(op == "Uniform", *map(at.scalar, args))
        case "Rademacher":
            return Atoms([-ONE, ONE], [HALF, HALF])
        case "Bernoulli":
            return _atoms(at, 0, [at.apply("add", ONE, at.apply("neg", args[0])), args[0]])
    return _atoms(at, 1, entries(args[0]))


def _atoms(at: ExactArithmetic, first: int, chances: Sequence[Any]) -> Atoms:
    kept = [(fmpq(k), chance) for k, chance in enumerate(chances, first) if _holds(at, "u > 0", chance)]
    return Atoms(*zip(*kept, strict=True))


def density(at: ExactArithmetic, law: Atoms | Continuous, base: Atoms | Continuous, point: Any) -> Any:
    """The density at an atom of the base. Only there is it the same for every version."""
    if not (isinstance(law, Atoms) and isinstance(base, Atoms)):
        raise (
            Undefined(SINGULAR)
            if type(law) is not type(base)
            else CannotTell("a density has no value at a point")
        )
    above, below = masses(law), masses(base)
    if not above.keys() <= below.keys():
        raise Undefined(SINGULAR)
    if (atom := key(spelled_out(at, point))) not in below:
        raise CannotTell("a density is taken on a null set, where it is not fixed")
    return at.apply("div", above.get(atom, ZERO), below[atom])


def continuous_divergence(at: ExactArithmetic, law: Continuous, base: Continuous) -> Any:
    if law.uniform != base.uniform:
        raise Undefined(SINGULAR) if base.uniform else CannotTell("this divergence has no formula")
    if not law.uniform:
        ratio, shift = (
            at.apply("div", law.second, base.second),
            at.apply("add", law.first, at.apply("neg", base.first)),
        )
        return at.value(template(_NORMAL_DIVERGENCE), {"u": ratio, "v": shift, "w": base.second})
    if _holds(at, "u < v", law.first, base.first) or _holds(at, "u > v", law.second, base.second):
        raise Undefined(SINGULAR)
    inner, outer = (at.apply("add", x.second, at.apply("neg", x.first)) for x in (law, base))
    return at.apply("log", at.apply("div", outer, inner))
