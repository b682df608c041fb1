"""Confirming that `lesssim(a, b, ...)` fails along a curve.

The numbers of the point are formulas in a whole number s, except those of the listed variables. For all
large s the point must lie in the domains and meet the premises, with b > 0 and a >= ratio*b at some outcome.
The
certificate's `"ratio"` must tend to infinity. Each condition is read off an expansion, or is proved from
`"from"` on.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import Any

from flint import fmpq

from proofkit.language import Claim, to_text
from proofkit.language.domains import Arrays, Domain, Gaussian, Integers, Interval
from proofkit.language.formulas import template
from proofkit.language.operators import COMPARISONS
from proofkit.language.outcomes import negation
from proofkit.language.sorts import Sort
from proofkit.language.tree import (
    INFINITY,
    Bind,
    Call,
    Expr,
    Num,
    Var,
    call,
    children,
    conjuncts,
    defined,
    free_names,
    joined,
    minus,
    num,
    opened,
)
from proofkit.trusted.errors import CannotTell, Rejected
from proofkit.trusted.evaluation.evaluator import ExactEvaluator
from proofkit.trusted.evaluation.expansions import POWER, Expansion, Scale, T
from proofkit.trusted.evaluation.growing import PARAMETER, Along, Even
from proofkit.trusted.evaluation.laws import outcomes
from proofkit.trusted.evaluation.limits import side_of
from proofkit.trusted.evaluation.residuals import tree_of
from proofkit.trusted.evaluation.witnesses import ExactReader, formula_in, refused
from proofkit.trusted.interpretation.values import Normal, Values
from proofkit.trusted.interpretation.witness_layout import EVERY, GAUSSIAN, listed, need
from proofkit.trusted.numbers import ONE
from proofkit.trusted.quantifiers import Advised

IDENTITY = "times the identity"
_NEAR, _FAR = 64, 2**80
_RATIO = Var("#ratio")


class CurveReader(ExactReader):
    """Leaves what puts a value in its domain with `Along.owed`."""

    def __init__(self, at: Along, claim: Claim, witness: Any, fixed: Collection[str]) -> None:
        super().__init__(at, dict(claim.variables), witness)
        self.along, self.fixed, self.confining = at, fixed, True

    def variable(self, name: str, values: Values) -> Any:
        self.parameters = {} if name in self.fixed else {PARAMETER.name: PARAMETER}
        domain = self.domains[name]
        if isinstance(domain, Gaussian) and len(domain.args) == 1 and self.witness[name] == GAUSSIAN:
            size: Any = self.at.value(domain.args[0], values)
            if isinstance(size, Expr):
                return Normal(self.along.growing_size(size), name)  # type: ignore[arg-type]
        return super().variable(name, values)

    def confine(self, domain: Domain, value: Any, values: Values) -> None:
        self.insist(domain, value, values)

    def chance(self, data: Any, values: Values) -> Any:
        return self.real(data, values)

    def check_chances(self, chances: Sequence[Any]) -> None:
        self.along.owed += [call(">", tree_of(chance), num(0)) for chance in chances]
        self.along.owed.append(call("==", call("add", num(0), *map(tree_of, chances)), num(1)))

    def sort(self, domain: Domain, values: Values) -> Sort | None:
        with suppress(CannotTell):
            return super().sort(domain, values)
        return None

    def plain(self, domain: Domain, data: Any, values: Values) -> Any:
        if isinstance(domain, Integers):
            return self.real(data, values)
        if isinstance(domain, Arrays) and not domain.column and isinstance(data, list):
            height, width = self._shape(domain, values)
            return self.at.matrix(
                [[self.real(x, values) for x in listed(row, width)] for row in listed(data, height)]
            )
        if not (isinstance(domain, Arrays) and isinstance(data, dict)):
            return super().plain(domain, data, values)
        size, other = (self.at.value(size, values) for size in (domain.args[0], domain.args[-1]))
        need(isinstance(size, Expr) and size == other, "its size does not grow")
        entry = self.real(data[EVERY if domain.column else IDENTITY], values)
        return Even(entry, self.along.growing_size(size), not domain.column)


class _Asymptotic(ExactEvaluator):
    def series(self, expr: Bind, values: Values) -> Any:
        """A sum to a growing end, of terms that are near a power, is near the integral of that power."""
        low, end = (self.end(arg, values) for arg in expr.args)
        if expr.op != "Sum" or not isinstance(end, Expansion) or free_names(expr.body) != set(expr.names):
            return super().series(expr, values)
        if self.whole(low) > _NEAR:
            raise CannotTell("a sum starts too late")
        self.from_first(_NEAR, end)
        term, own = self.body(expr, values), Scale(_NEAR, whole=True)
        monomial, factor, rest = own.lift(term(own.t)).factored()
        if not isinstance(power := own.rates(monomial)[POWER], fmpq) or monomial != power * T:
            raise CannotTell("the terms of a sum are not near a power")
        area = "log(u) - log(v)" if power == -1 else "(u**(w + 1) - v**(w + 1))/(w + 1)"
        # The sum of a monotone function differs from its integral by no more than its largest term.
        area, edge = (
            self.value(template(x), {"u": end, "v": fmpq(_NEAR), "w": power}) for x in (area, "u**w + v**w")
        )
        late = (
            (area + edge * end.scale.within(ONE))
            * (end.scale.within(abs(rest.bound()).upper()) + ONE)
            * factor
        )
        return self.apply("add", late, *(self.scalar(term(fmpq(k))) for k in range(self.whole(low), _NEAR)))


def _expanded(expr: Expr, start: int = _FAR) -> Any:
    scale = Scale(start, whole=True)
    return scale.lift(_Asymptotic(50_000).value(expr, {PARAMETER.name: scale.t}))


def eventually(relation: Expr, start: int = _FAR) -> bool:
    """Whether expansions show that a relation holds for every whole s from `start` on."""
    with suppress(Rejected):
        match relation:
            case Call("and" | "or" as op, parts):
                return (all if op == "and" else any)(eventually(part, start) for part in parts)
            case Call("not", (Call() as inner,)):
                return eventually(negation(inner), start)
            case Call(op, (left, right)) if op in COMPARISONS:
                gap = call("mul", num(0), left) if left == right else minus(left, right)
                return side_of(_expanded(gap, start)) in COMPARISONS[op]
            case Bind("All", names, body, (Integers(_, (Interval(_, (Num() as low, high)),)),)):
                # It is enough that the body holds however far the range goes.
                if PARAMETER.name not in free_names(body) and (
                    high == INFINITY or eventually(defined(high), start)
                ):
                    early = Bind("All", names, body, (Integers.between(low, num(_NEAR)),))
                    return eventually(opened(relation, PARAMETER), _NEAR) and ExactEvaluator(50_000).holds(
                        early, {}
                    )
    return False


def read_curve(claim: Claim, witness: Any, fixed: Collection[str], start: int) -> tuple[Along, Values]:
    need(type(start) is int, "`from` is a whole number")
    at = Along(start)
    return at, CurveReader(at, claim, witness, fixed).point()


def confirm_curve(claim: Claim, premises: Iterable[Expr], fixed: Collection[str], advice: Advised) -> None:
    """The relation of the claim is the `lesssim`."""
    with refused("the curve"):
        at, values = read_curve(claim, advice.certificate["point"], fixed, advice.certificate["from"])
        ratio = formula_in(advice.certificate["ratio"], PARAMETER.name)
    if not ((growth := _expanded(ratio)).split()[0] and growth.side() == 1):
        raise Rejected("the ratio does not tend to infinity")
    above, below, *_ = children(claim.relation)
    apart = call("and", call(">", below, num(0)), call(">=", above, call("mul", _RATIO, below)))
    values = values | {_RATIO.name: ratio}
    with refused("the curve"):
        somewhere = joined("or", [at.relation(apart, drawn) for _, drawn in outcomes(at, values, apart)])
        left = [*at.owed, *(at.relation(premise, values) for premise in premises), somewhere]
    name, later = at.ranges[0]
    for relation in conjuncts(Call("and", tuple(left))):
        if not (
            eventually(relation)
            or at.is_evident(relation)
            or advice.shows(Bind("All", (name,), relation, (later,)))
        ):
            raise Rejected(f"`{to_text(relation):.300}` is not shown to hold along the curve")
