"""Confirming a counterexample: a point in the domains that meets every premise, where the claim is false.

A certificate is `{"point": witness}`. Where evaluation cannot settle a condition, `"proofs"` maps its
number in `conditions` to a proof of what is left of it at the point, or `quantifiers` settles its parts.
With a `"ratio"`, the point is one of the `curves`.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from flint import ctx

from proofkit.language.claim import Claim, elaborated
from proofkit.language.domains import Interval
from proofkit.language.elaboration import Scope, SortCondition
from proofkit.language.errors import InputError
from proofkit.language.operators import COMPARISONS
from proofkit.language.text import to_text
from proofkit.language.tree import (
    INFINITY,
    Bind,
    Call,
    Expr,
    Var,
    call,
    children,
    free_names,
    fresh_name,
    num,
    op_of,
    substitute,
    walk,
    with_children,
)
from proofkit.trusted.algebra.readings import of_sizes
from proofkit.trusted.curves import confirm_curve
from proofkit.trusted.errors import CannotTell, Rejected, TooCostly, Undefined
from proofkit.trusted.evaluation.evaluator import ExactEvaluator
from proofkit.trusted.evaluation.integrals import COARSE_PRECISIONS
from proofkit.trusted.evaluation.residuals import Residual
from proofkit.trusted.evaluation.witnesses import bounds, read_point
from proofkit.trusted.proof import check_proof
from proofkit.trusted.quantifiers import Advised

PRECISIONS = (96, 256, 1024)
NEVER = call("==", num(0), num(1))
_CONSTANT = Var("#constant")


def _elaborated(claim: Claim) -> Claim:
    try:
        return elaborated(claim)
    except InputError as error:
        raise Rejected(str(error)) from None


def _orders_as(relation: Expr, pointwise: Callable[[Expr, Expr], Expr]) -> Expr:
    if isinstance(relation, Call) and relation.op == "lesssim":
        return call("surely", pointwise(*relation.args[:2]))
    if op_of(relation) not in ("and", "or", "All"):
        return relation
    return with_children(relation, (_orders_as(part, pointwise) for part in children(relation)))


def unfolded(claim: Claim) -> tuple[Claim, set[str]]:
    """The claim, elaborated, with the variables of a leading `All` declared like the others.

    So is one constant for the `lesssim` in its premises. The set holds its name, if there is one.
    """
    claim = _elaborated(claim)
    while isinstance(relation := claim.relation, Bind) and relation.op == "All":
        if relation.names[0] in dict(claim.variables):
            break
        domain: Any = relation.args[0]
        claim = replace(
            claim, relation=relation.body, variables=(*claim.variables, (relation.names[0], domain))
        )
    given = tuple(
        _orders_as(premise, lambda a, b: call("<=", a, call("mul", _CONSTANT, b))) for premise in claim.given
    )
    if given == claim.given:
        return claim, set()
    name = fresh_name("C", dict(claim.variables))
    given = tuple(substitute(premise, {_CONSTANT.name: Var(name)}) for premise in given)
    variables = (*claim.variables, (name, Interval("()", (num(0), INFINITY))))
    return _elaborated(replace(claim, variables=variables, given=given)), {name}


def opened(claim: Claim) -> Claim:
    """As `unfolded`, and with what `lesssim` asks of one point. What refutes this refutes the claim."""
    claim, _ = unfolded(claim)
    weaker = _orders_as(
        claim.relation,
        lambda a, b: call("or", call("<=", a, b), call(">", call("Max", b, call("neg", a)), num(0))),
    )
    return claim if weaker == claim.relation else _elaborated(replace(claim, relation=weaker))


def conditions(claim: Claim) -> list[tuple[Expr, bool]]:
    """Each relation with the truth value that it has at a counterexample; the claim comes last."""
    ends = [
        call("surely", relation) if domain.random else relation
        for name, domain in claim.variables
        for relation in bounds(Var(name), domain)
    ]
    return [*((premise, True) for premise in (*ends, *claim.given)), (claim.relation, False)]


def residual(claim: Claim, witness: Any, relation: Expr, truth: bool) -> Claim:
    at = Residual()
    closed = at.relation(relation, read_point(at, claim.variables, witness))
    return Claim(closed if truth else call("not", closed))


def precisions_for(relation: Expr) -> tuple[int, ...]:
    """Quadrature inside quadrature may cost too much, so coarse bounds are tried first."""
    integrals = (node for node in walk(relation) if isinstance(node, Bind) and node.op == "Integral")
    nested = any(op_of(inner) == "Integral" for outer in integrals for inner in walk(outer.body))
    return (*COARSE_PRECISIONS, *PRECISIONS) if nested else PRECISIONS


@lru_cache(maxsize=256)
def _shape_conditions(claim: Claim) -> list[SortCondition]:
    """What the sorts of the claim and of its premises ask of a point. Evaluation does not ask all of it."""
    scope, found = Scope.of(claim.variables), list[SortCondition]()
    for relation in (*claim.given, claim.relation):
        scope.statement(relation, found)
    return [SortCondition(plain, complaint) for need, complaint in found if (plain := of_sizes(need))]


class WitnessPoint:
    """A witness, read at each precision that turns out to be needed."""

    def __init__(self, claim: Claim, witness: Any, at: ExactEvaluator | None = None) -> None:
        self.claim, self.witness, self.at = claim, witness, at or ExactEvaluator()
        self._values: dict[int, dict[str, Any]] = {}

    def values(self) -> dict[str, Any]:
        if ctx.prec not in self._values:
            self._values[ctx.prec] = read_point(self.at, self.claim.variables, self.witness)
        return self._values[ctx.prec]

    def require_shapes(self) -> None:
        for relation, complaint in _shape_conditions(self.claim):
            if not self.at.holds(relation, self.values()):
                raise Undefined(complaint)

    def truth(self, relation: Expr, precisions: tuple[int, ...] = ()) -> bool:
        for precision in precisions or precisions_for(relation):
            try:
                with ctx.workprec(precision):
                    return self.at.holds(relation, self.values())
            except TooCostly:
                raise
            except CannotTell as reason:
                doubt = reason
        try:
            # Irrational sides are equal if they are the same formula.
            with ctx.workprec(PRECISIONS[0]):
                closed = residual(self.claim, self.witness, relation, True).relation
                if isinstance(closed, Call) and (closed.op not in COMPARISONS or len(set(closed.args)) == 1):
                    return self.at.holds(closed, {})
        except CannotTell:
            pass
        if isinstance(self.at, Advised) and not precisions:
            with suppress(CannotTell), ctx.workprec(PRECISIONS[1]):
                return (at := Residual()).holds(relation, read_point(at, self.claim.variables, self.witness))
        raise doubt


def witness_of(certificate: Any) -> dict[str, Any]:
    if not isinstance(certificate, dict) or not isinstance(certificate.get("point"), dict):
        raise Rejected("a counterexample is an object with a `point`")
    return certificate["point"]


def confirm(claim: Claim, certificate: Any) -> tuple[Any, ...]:
    """Raise Rejected unless the claim fails at the point. Returns its two sides there, if they are known."""
    witness, proofs = witness_of(certificate), certificate.get("proofs", {})
    for part in ("proofs", "instances", "choices"):
        if not isinstance(certificate.get(part, {}), dict):
            raise Rejected(f"the `{part}` of a counterexample are an object")
    if "ratio" in certificate:
        refute_order(claim, Advised(certificate))
        return ()
    claim = opened(claim)
    point = WitnessPoint(claim, witness, Advised(certificate))
    with ctx.workprec(PRECISIONS[0]):
        point.values()
        for number, (relation, truth) in enumerate(conditions(claim)):
            if str(number) in proofs:
                check_proof(residual(claim, point.witness, relation, truth), proofs[str(number)])
            elif point.truth(relation) != truth:
                raise Rejected(f"`{to_text(relation)}` is {'false' if truth else 'true'} at the point")
        point.require_shapes()
    return _sides(point, claim.relation)


def refute_order(claim: Claim, advice: Advised) -> None:
    claim, constants = unfolded(claim)
    if not (isinstance(order := claim.relation, Call) and order.op == "lesssim"):
        raise Rejected("a curve refutes only a `lesssim`")
    premises = [*claim.given, *(relation for relation, _ in _shape_conditions(claim))]
    with ctx.workprec(PRECISIONS[0]):
        confirm_curve(claim, premises, constants | free_names(*order.args[2:]), advice)


def confirm_point(claim: Claim, certificate: Any) -> None:
    """Raise Rejected unless the point lies in the domains and meets every premise."""
    confirm(replace(claim, relation=NEVER), certificate)


def _sides(point: WitnessPoint, relation: Expr) -> tuple[Any, ...]:
    if not isinstance(relation, Call) or relation.op not in COMPARISONS:
        return ()
    sides: tuple[Any, ...] = ()
    for precision in precisions_for(relation):
        try:
            with ctx.workprec(precision):
                sides = left, right = tuple(point.at.value(side, point.values()) for side in relation.args)
        except Rejected:
            if precision in COARSE_PRECISIONS:
                continue
            break
        if isinstance(left, list) or left != right or left == right:
            break
    return sides
