"""Means that some heavy-tailed law makes infinite. No finite table can show this, so growth is compared."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import product
from typing import Any

from flint import arb, ctx, fmpq

from proofkit.language import Claim, to_text
from proofkit.language.domains import Arrays, Copies, Domain, Gaussian, Numbers, Random
from proofkit.language.operators import averages, names_outside_laws
from proofkit.language.tree import INFINITE, Call, Expr, children, free_names, op_of, walk
from proofkit.search.trials.trial import Trial, TrialOutcome
from proofkit.trusted.counterexample import PRECISIONS, WitnessPoint
from proofkit.trusted.errors import Rejected
from proofkit.trusted.evaluation.evaluator import ExactEvaluator
from proofkit.trusted.evaluation.matrices import entries, from_rows, shape
from proofkit.trusted.interpretation.values import Drawn, Listed, Table, Values

_NEAR, _FAR = 20, 40  # the binary logarithms of the two values at which growth is compared
_MARGIN = 0.02  # of an order of growth


def unbounded(claim: Claim) -> dict[str, Domain]:
    """The random variables whose laws may have heavy tails, with the domains of their values."""
    laws = ((name, domain) for name, domain in claim.variables if isinstance(domain, Random))
    ranges = {
        n: d.values if isinstance(d, Copies) else d.outcomes for n, d in laws if not isinstance(d, Gaussian)
    }
    return {
        name: values
        for name, values in ranges.items()
        if isinstance(values, Arrays) or len(values.parameters) < 2
    }


def infinite_mean(claim: Claim, witness: dict[str, Any]) -> Trial | None:
    """A mean in the claim that grows faster, as some variable grows, than all those in the hypotheses."""
    wild = unbounded(claim)
    # A hypothesis at an outcome, or on a probability, may bound a variable in a way that is not seen here.
    held = free_names(
        *(node for given in claim.given for node in walk(given) if op_of(node) in ("surely", "Prob"))
    )
    free = [name for name in wild if name not in held]
    apart = any(op_of(node) == "independent" for given in claim.given for node in walk(given))
    known = [mean for given in claim.given for mean in _means(given)]
    with suppress(Rejected), ctx.workprec(PRECISIONS[0]):
        values = WitnessPoint(claim, witness).values()
        for moving, side, mean in product(
            [[name] for name in free] + [free] * (not apart), (1, -1), _means(claim.relation)
        ):
            if not names_outside_laws(mean.args[0]).intersection(moving):
                continue
            far = {name: wild[name] for name in moving}
            allowed = [_order(other, far, side, values) for other in known]
            order = _order(mean, far, side, values)
            if (
                order is not None
                and None not in allowed
                and order > max([0, *filter(None, allowed)]) + _MARGIN
            ):
                cause = "have heavy enough tails" if len(moving) > 1 else "has a heavy enough tail"
                reason = f"`{to_text(mean)}` is infinite if {' and '.join(moving)} {cause}"
                return Trial({}, TrialOutcome.UNKNOWN, reason=f"{reason}; bound the domain, or a moment")
    return None


def _means(expr: Expr) -> Iterator[Call]:
    if isinstance(expr, Call) and averages(expr) and expr.op in ("Expect", "Var"):
        yield expr
    for part in children(expr):
        yield from _means(part)


def _order(mean: Call, moving: Mapping[str, Domain], side: int, values: Values) -> float | None:
    """The power at which the averaged term grows with these variables. A bound name is taken at `side`."""
    bound = dict.fromkeys(free_names(mean) - values.keys(), fmpq(side))
    sizes = []
    for bits in (_NEAR, _FAR):
        point = {
            name: _outcome(value, moving.get(name), fmpq(side * 2**bits)) for name, value in values.items()
        }
        try:
            found = ExactEvaluator(20_000).value(mean.args[0], point | bound)
        except Rejected:
            return None
        sizes.append(sum((abs(arb(entry)) for entry in entries(found)), arb(1)).log() / arb(2).log())
    return float(sizes[1] - sizes[0]) / (_FAR - _NEAR) * (2 if mean.op == "Var" else 1)


def _outcome(law: Any, domain: Domain | None, far: fmpq) -> Any:
    """A table at an outcome where it is `far` out, if it moves and its domain reaches that far."""
    if not isinstance(law, Table):
        return law
    value = law.values[0]
    if isinstance(domain, Arrays):
        height, width = shape(value)
        entry = abs(far) if domain.op in ("psd", "pd") else far
        value = from_rows([[entry * (i == j or width == 1) for j in range(width)] for i in range(height)])
    elif isinstance(domain, Numbers) and domain.span.args[far > 0] in INFINITE:
        value = far
    # Copies are independent, so only one of them is far out at a time.
    return Drawn(law, Listed(1, [value, *[law.values[0]] * (law.copies - 1)]) if law.copies else value)
