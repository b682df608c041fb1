"""The search for a point where a claim is undefined: each condition for a value is hunted like a claim."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from proofkit.language import Claim, to_text
from proofkit.language.tree import (
    RANDOM,
    Bind,
    Call,
    Expr,
    Num,
    call,
    children,
    free_names,
    num,
    substitute,
    walk,
)
from proofkit.search.budget import Budget
from proofkit.search.hunt.hunter import Hunter
from proofkit.search.hunt.trial import Outcome, Trial, proof_of, try_point
from proofkit.trusted.counterexample import NEVER
from proofkit.trusted.evaluation.derivatives import kinks

_ZERO = num(0)
_MOST = 12


def requirements(expr: Expr) -> Iterator[Expr]:
    """Relations that fail where a part of `expr` may have no value."""
    if isinstance(expr, Bind):
        if expr.op == "Diff":
            point = {expr.names[0]: expr.args[0]}
            yield from (
                call("!=", substitute(kink, point), _ZERO) for kink in kinks(expr.body, expr.names[0])
            )
            yield from (substitute(found, point) for found in requirements(expr.body))
        else:
            yield from (found for found in requirements(expr.body) if not free_names(found) & set(expr.names))
        yield from (found for arg in expr.args for found in requirements(arg))
        return
    yield from (found for part in children(expr) for found in requirements(part))
    match expr:
        case Call("div", (_, x)):
            yield from _nonzero(x)
        case Call("pow", (x, power)) if not (isinstance(power, Num) and power.value.denominator == 1):
            yield call("or", call(">", x, _ZERO), call("and", call(">=", x, _ZERO), call(">=", power, _ZERO)))
        case Call("log" | "sqrt", (x,)):
            yield call(">" if expr.op == "log" else ">=", x, _ZERO)
        case Call("asin" | "acos", (x,)):
            yield call("<=", call("Abs", x), num(1))
        case Call("tan" | "inv", (x,)):
            yield call("!=", call("cos" if expr.op == "tan" else "det", x), _ZERO)
        case Call("gamma" | "factorial", (x,)):
            yield call(">", x, num(-(expr.op == "factorial")))


def _nonzero(expr: Expr) -> Iterator[Expr]:
    if isinstance(expr, Call) and expr.op in ("mul", "pow", "Abs", "sqrt", "neg"):
        for factor in expr.args if expr.op == "mul" else expr.args[:1]:
            yield from _nonzero(factor)
    else:
        yield call("!=", expr, _ZERO)


def _vanishing(expr: Expr) -> Expr:
    """`expr == 0`, as an equation for a variable where it is one."""
    match expr:
        case Call("add", (left, Call("neg", (right,)))):
            return call("==", left, right)
    return call("==", expr, _ZERO)


def is_defined(claim: Claim, budget: Budget) -> bool:
    """Whether each requirement is proved. SymPy cancels what is undefined, so its word needs this."""
    needs = dict.fromkeys(requirements(claim.relation))
    return all(proof_of(replace(claim, relation=need), budget.share(0.5)) is not None for need in needs)


def seek_undefined(hunter: Hunter, budget: Budget) -> None:
    """Record in `hunter` a point where its claim is undefined, or fails at a jump, if one is found."""
    claim = hunter.claim
    random = {name for name, domain in claim.variables if domain.op in RANDOM}
    declared = {name for name, _ in claim.variables}
    needs = dict.fromkeys(requirements(claim.relation))
    jumps = [
        node.args[0]
        for node in walk(claim.relation)
        if isinstance(node, Call) and node.op in ("sign", "step", "Abs")
    ]
    wanted = dict.fromkeys([*needs, *(need for jump in jumps for need in _nonzero(jump))])
    sought = [need for need in wanted if free_names(need) - random and free_names(need) <= declared][:_MOST]
    for done, need in enumerate(sought):
        share = budget.share(1 / (len(sought) - done))
        found = Hunter(replace(claim, relation=need), hunter.seed)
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
            irrational_zero = trial.outcome is Outcome.UNKNOWN and divisor is not None and need in needs
            hunter.undefined = trial if trial.outcome is Outcome.UNDEFINED or irrational_zero else None
            hunter.refutation = trial if trial.outcome is Outcome.FAILS else None
        elif divisor is not None and need in needs and found.nearest and found.nearest[0] < 1e-7:
            hunter.undefined = _crossing(found, call("!=", divisor, _ZERO))
        if hunter.done:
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
        found.nearest[1], Outcome.UNKNOWN, reason=f"`{to_text(need.args[0])}` changes sign near there"
    )
