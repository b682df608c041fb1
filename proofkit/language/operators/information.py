"""Densities, divergences and entropies. Logarithms are natural."""

from collections.abc import Sequence
from functools import partial

from proofkit.language.operators.probability import on_simplex
from proofkit.language.operators.record import Operator
from proofkit.language.operators.signatures import Signature, TypingSite, described, fit, shaped
from proofkit.language.sorts import NUMBER, LawOf, Sort, Typed, holds_values


def _laws(place: TypingSite, args: Sequence[Typed]) -> Sort:
    """Laws on one domain, and perhaps a point of it."""
    for arg in args[:2]:
        if not isinstance(law := arg.sort, LawOf):
            raise place.senseless(f"`{place.text(arg.expr)}` is {described(place, law)}, but a law is needed")
        fit(place, law, args[0].sort)
        for point in args[2:]:
            fit(place, point.sort, law.value)
    return NUMBER


def _variables(place: TypingSite, args: Sequence[Typed]) -> Sort:
    for arg in args:
        if not holds_values(arg.sort):
            raise place.senseless(f"`{place.text(arg.expr)}` is no random variable with finitely many values")
    return NUMBER


def _provided(conditions: Sequence[str], formula: str) -> str:
    """A formula that is undefined where a condition fails."""
    return f"If({' and '.join(conditions)}, {formula}, 1/0)"


_measure = partial(Operator, measurable=True)
_statistic = partial(_measure, averages=True)
_of_laws = partial(Signature, result=_laws, takes="anything")
_of_variables = partial(Signature, result=_variables, takes="anything")
_KL, _BOTH = r"\mathrm{KL}\left(#1 \,\middle\|\, #2\right)", (*on_simplex("u"), *on_simplex("v"))

# Where several share a word, the parser takes the first, and elaboration chooses by the sorts.
OPERATORS = (
    # Fixed only up to a null set of the second law.
    _measure("density", _of_laws(3), latex=r"\frac{\mathrm{d}#1}{\mathrm{d}#2}\left(#3\right)"),
    _measure(
        "KL",
        shaped("n1 n1 -> 11"),
        latex=_KL,
        definition=_provided(_BOTH, "Sum(u[i]*log(u[i]/v[i]), (i, 1, dim(u)), where=u[i] > 0)"),
        needs=(*_BOTH, "All(u[i] == 0 or v[i] > 0, (i, 'int [1, dim(u)]'))"),
    ),
    _measure(
        "KL_of_laws", _of_laws(2), written="KL", latex=_KL, definition="Expect(log(density(u, v, h)), (h, u))"
    ),
    _measure(
        "entropy",
        shaped("n1 -> 11"),
        latex="H",
        definition=_provided(on_simplex("u"), "-Sum(u[i]*log(u[i]), (i, 1, dim(u)), where=u[i] > 0)"),
        needs=on_simplex("u"),
    ),
    _measure(
        "entropy_of_law",
        _of_laws(1),
        written="entropy",
        latex="H",
        definition="-Expect(log(Prob(x == h, (x, u))), (h, u))",
    ),
    # Of a tuple, which must take finitely many values.
    _statistic("joint_entropy", _of_variables(1), written="entropy", latex="H"),
    _statistic(
        "entropy_given",
        _of_variables(2),
        written="entropy",
        keyword="given",
        latex=r"H\left(#1 \,\middle|\, #2\right)",
        definition="entropy((u, v)) - entropy((v,))",
    ),
    _statistic(
        "information",
        _of_variables(2),
        latex=r"I\left(#1; #2\right)",
        definition="entropy((u,)) + entropy((v,)) - entropy((u, v))",
    ),
    _statistic(
        "information_given",
        _of_variables(3),
        written="information",
        keyword="given",
        latex=r"I\left(#1; #2 \,\middle|\, #3\right)",
        definition="entropy((u, w)) + entropy((v, w)) - entropy((u, v, w)) - entropy((w,))",
    ),
)
