"""The search for a point where a claim is undefined: each condition for a value is hunted like a claim."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

from flint import ctx

from proofkit.language import Claim, InputError, Scope, to_text
from proofkit.language.calculus import rough_places
from proofkit.language.domains import Interval
from proofkit.language.formulas import needs
from proofkit.language.operators import range_of
from proofkit.language.tree import (
    INFINITE,
    INFINITY,
    MINUS_INFINITY,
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
    opened,
    substitute,
    walk,
    with_children,
)
from proofkit.search.budget import Budget, Exhausted
from proofkit.search.hunt.hunter import Hunter
from proofkit.search.trials.agreement import agreement
from proofkit.search.trials.trial import Trial, TrialOutcome, proof_of, try_point
from proofkit.trusted.counterexample import NEVER, PRECISIONS, WitnessPoint
from proofkit.trusted.errors import Rejected

_ZERO = num(0)
_MOST = 12


def requirements(expr: Expr) -> Iterator[Expr]:
    """Relations that fail where a part of `expr` may have no value."""
    if isinstance(expr, Bind):
        if expr.op == "Diff":
            point = {expr.names[0]: expr.args[0]}
            places = rough_places(expr.body, expr.names[0])
            yield from (call("!=", substitute(kink, point), _ZERO) for kink in places)
            yield from (substitute(found, point) for found in requirements(expr.body))
        else:
            for found in requirements(expr.body):
                if free_names(found).isdisjoint(expr.names):
                    yield found
                elif expr.op in ("Sum", "Product", "All"):
                    yield Bind("All", expr.names, found, (range_of(expr),))
        yield from (found for arg in expr.args for found in requirements(arg))
        return
    yield from (found for part in children(expr) for found in requirements(part))
    for need in needs(expr) if isinstance(expr, Call) else ():
        yield from _nonzero(children(need)[0]) if op_of(need) == "!=" else [need]


def _nonzero(expr: Expr) -> Iterator[Expr]:
    if isinstance(expr, Call) and expr.op in ("mul", "pow", "Abs", "sqrt", "neg"):
        for factor in expr.args if expr.op == "mul" else expr.args[:1]:
            yield from _nonzero(factor)
    else:
        yield call("!=", expr, _ZERO)


def _rates(relation: Expr) -> Iterator[Expr]:
    """Terms in the parameters at whose zeros a limit, a series or an improper integral may jump."""

    def within(expr: Expr, bound: set[str]) -> Iterator[Expr]:
        if free_names(expr).isdisjoint(bound):
            yield from [expr] * bool(free_names(expr))
        elif isinstance(expr, Call) and expr.op == "pow" and free_names(expr.args[0]).isdisjoint(bound):
            yield from (call("add", expr.args[0], num(side)) for side in (-1, 1) if free_names(expr.args[0]))
        else:
            yield from (rate for part in children(expr) for rate in within(part, bound))

    for node in walk(relation):
        if isinstance(node, Bind) and (node.op == "Limit" or set(node.args) & set(INFINITE)):
            yield from within(node.body, set(node.names))


def _at_vanishing_rate(hunter: Hunter, rate: Expr, witness: dict[str, Any]) -> None:
    """No exact point could be evaluated where the rate is 0, so it is put to 0 at a point nearby."""

    def zeroed(expr: Expr) -> Expr:
        if expr == rate:
            return _ZERO
        if isinstance(rate, Call) and rate.op == "add" and expr == rate.args[0] and len(rate.args) == 2:
            return call("neg", rate.args[1])
        return with_children(expr, map(zeroed, children(expr)))

    with suppress(Exhausted):
        if (exact := try_point(hunter.claim, witness, Budget(0.3), hard=True)).outcome is TrialOutcome.FAILS:
            hunter.refutation = exact
            return
    claim = replace(hunter.claim, relation=zeroed(hunter.claim.relation))
    with suppress(Rejected), ctx.workprec(PRECISIONS[0]):
        point = WitnessPoint(claim, witness)
        if point.truth(claim.relation) or agreement(point, claim.relation).digits:
            return
    hunter.unreached = Trial(
        witness, TrialOutcome.UNKNOWN, reason=f"the claim may jump where `{to_text(rate)}` is 0"
    )


def _vanishing(expr: Expr) -> Expr:
    """`expr == 0`, as an equation for a variable where it is one."""
    match expr:
        case Call("add", (left, Call("neg", (right,)))):
            return call("==", left, right)
    return call("==", expr, _ZERO)


def _has_meaning(claim: Claim, need: Expr) -> bool:
    """A part that is taken out of the claim may have lost a bound name, or be a family that stands alone."""
    try:
        Scope.of(claim.variables).statement(need)
    except (InputError, KeyError):
        return False
    return True


def is_defined(claim: Claim, budget: Budget) -> bool:
    """Whether each requirement is proved. SymPy cancels what is undefined, so its word needs this."""
    needed = dict.fromkeys(requirements(claim.relation))
    return all(proof_of(replace(claim, relation=need), budget.share(0.5)) is not None for need in needed)


def seek_undefined(hunter: Hunter, budget: Budget) -> None:
    """Record in `hunter` a point where its claim is undefined, or fails at a jump, if one is found."""
    _seek_singular_integrand(hunter, budget.share(0.4))
    claim = hunter.claim
    random = {name for name, domain in claim.variables if domain.random}
    needed = dict.fromkeys(requirements(claim.relation))
    jumps = [
        node.args[0]
        for node in walk(claim.relation)
        if isinstance(node, Call) and node.op in ("sign", "step", "Abs")
    ]
    rates = [need for rate in _rates(claim.relation) for need in _nonzero(rate)]
    wanted = dict.fromkeys([*needed, *(need for jump in jumps for need in _nonzero(jump)), *rates])
    plain = (need for need in wanted if not isinstance(need, Bind))
    sought = [need for need in plain if free_names(need) - random and _has_meaning(claim, need)][:_MOST]
    for done, need in enumerate(sought):
        share = budget.share(1 / (len(sought) - done))
        found, near = Hunter(replace(claim, relation=need), hunter.seed), None
        divisor = need.args[0] if isinstance(need, Call) and need.op == "!=" else None
        if divisor is not None:  # as a premise, its zero is solved for exactly
            given = (*claim.given, _vanishing(divisor))
            zero = Hunter(replace(claim, relation=NEVER, given=given), hunter.seed)
            zero.sweep(share.share(0.4), 50)
            found.refutation = zero.refutation
        found.sweep(share.share(0.3), 40)
        found.descend(share.share(0.7), 3)
        if found.refutation:
            trial = try_point(claim, found.refutation.witness, Budget(0.1), hard=False)
            irrational_zero = trial.outcome is TrialOutcome.UNKNOWN and divisor is not None and need in needed
            hunter.undefined = trial if trial.outcome is TrialOutcome.UNDEFINED or irrational_zero else None
            hunter.refutation = trial if trial.outcome is TrialOutcome.FAILS else None
            near = trial if trial.outcome is TrialOutcome.UNKNOWN else None
        elif divisor is not None and found.nearest and found.nearest[0] < 1e-7:
            near = _crossing(found, call("!=", divisor, _ZERO)) if need in (*needed, *rates) else None
            hunter.undefined = near if need in needed else None
        if near and divisor is not None and need in rates and not hunter.done:
            _at_vanishing_rate(hunter, divisor, near.witness)
        if hunter.done:
            return


def _seek_singular_integrand(hunter: Hunter, budget: Budget) -> None:
    """Where an integrand is undefined inside its range, the integral must be evaluated and not assumed."""
    claim, declared = hunter.claim, dict(hunter.claim.variables)
    for node in walk(claim.relation):
        if not (
            isinstance(node, Bind)
            and node.op in ("Integral", "Lebesgue")
            and set() < free_names(node) <= declared.keys()
        ):
            continue
        x = fresh_name("x", declared)
        for need, ends in product(
            dict.fromkeys(requirements(opened(node, Var(x)))), (node.args, node.args[::-1])
        ):
            if x not in free_names(need) or ends[0] == INFINITY or ends[1] == MINUS_INFINITY:
                continue
            inside = replace(claim, relation=need, variables=(*claim.variables, (x, Interval("()", ends))))
            if op_of(need) == "!=":
                inside = replace(inside, relation=NEVER, given=(*claim.given, _vanishing(children(need)[0])))
            if not _has_meaning(inside, need):
                continue
            found = Hunter(inside, hunter.seed)
            found.sweep(budget.share(0.4), 60)
            if found.refutation:
                witness = {name: found.refutation.witness[name] for name in declared}
                trial = try_point(claim, witness, Budget(0.1), hard=False)
                if trial.outcome in (TrialOutcome.UNKNOWN, TrialOutcome.UNDEFINED) and not trial.narrow:
                    hunter.unreached = replace(
                        trial, reason=f"`{to_text(node.body)}` is undefined inside its range"
                    )
                    return


def _crossing(found: Hunter, need: Call) -> Trial | None:
    """A divisor that comes very near to zero and takes both signs has, most likely, an irrational zero."""
    excluded = any(isinstance(given, Call) and given.op in ("!=", "not") for given in found.claim.given)
    sides = [Hunter(replace(found.claim, relation=Call(op, need.args)), found.seed) for op in "<>"]
    for side in sides:
        side.sweep(Budget(0.02), 60)
        side.descend(Budget(0.02), 1)
    if excluded or found.nearest is None or not all(side.refutation for side in sides):
        return None
    return Trial(
        found.nearest[1], TrialOutcome.UNKNOWN, reason=f"`{to_text(need.args[0])}` changes sign near there"
    )
