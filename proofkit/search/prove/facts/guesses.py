"""Points at which a premise is worth trying, where no term of the goal names them."""

from __future__ import annotations

from itertools import islice, product

from proofkit.language import NoDerivative, derivative
from proofkit.language.domains import Interval, Numbers
from proofkit.language.operators import OPPOSITE
from proofkit.language.tree import (
    Bind,
    Expr,
    Var,
    call,
    children,
    defined,
    free_names,
    minus,
    op_of,
    substitute,
)
from proofkit.search.prove import shapes
from proofkit.search.prove.facts.patterns import Match
from proofkit.search.prove.facts.rules import FALLBACK, Rule
from proofkit.search.prove.facts.scene import Scene
from proofkit.search.prove.script import Script
from proofkit.trusted.errors import Rejected

_MAX_VARIABLES = 4
_MAX_HINTED = 30


def points(scene: Scene, rule: Rule, tier: int) -> list[tuple[Match, int]]:
    """Each with its cost: the author's hints, and then the points where the premise is likely to be sharp."""
    hinted = _hinted(scene.script, rule) if scene.script.thorough or len(rule.domains) == 1 else []
    likely = _likely(scene, rule) if tier >= FALLBACK else []
    return [*((match, 0) for match in hinted), *((match, FALLBACK) for match in likely)]


def _hinted(script: Script, rule: Rule) -> list[Match]:
    """A hint is offered to every variable that it may fit, whatever its name."""
    sizes = free_names(*(domain for domain in rule.domains.values() if not isinstance(domain, Numbers)))
    names = [name for name in rule.domains if name not in sizes]
    choices = product((value for _, value in script.hints if script.in_scope(value)), repeat=len(names))
    return [dict(zip(names, choice, strict=True)) for choice in islice(choices, _MAX_HINTED)]


def _likely(scene: Scene, rule: Rule) -> list[Match]:
    # A general fact has no special points, so only a premise about the claim's variables is guessed at.
    if not free_names(rule.then, *rule.given, *rule.domains.values()) - rule.domains.keys():
        return []
    variables = list(scene.terms[""])[:_MAX_VARIABLES]
    if len(rule.domains) > 1:
        pairs = product(variables, repeat=2) if len(rule.domains) == 2 else ()
        return [dict(zip(rule.domains, pair, strict=True)) for pair in pairs]
    ((name, domain),) = rule.domains.items()
    if partners := _partners(rule.then, Var(name)):
        return [{name: partner} for partner in partners]
    found = [] if shapes.terms_of([rule.then], "index") else variables
    if isinstance(domain, Numbers):
        span = domain.span
        ends = [end for end, bracket in zip(span.args, span.op, strict=True) if bracket in "[]"]
        found = [*_stationary(scene.script, name, span, rule.then), *ends, *found]
    return [{name: point} for point in found]


def _partners(body: Expr, variable: Var) -> list[Expr]:
    """What a vector or a family is multiplied by. That as its value makes the product a square."""
    found: list[Expr] = []
    for node in shapes.outside_binders(body):
        inner, own = (
            (node.body, call("index", variable, Var(node.names[0])))
            if isinstance(node, Bind)
            else (node, variable)
        )
        if (
            op_of(inner) in ("dot", "mul")[: 1 + isinstance(node, Bind)]
            and own in (parts := children(inner))
            and len(parts) == 2
        ):
            other = parts[parts[0] == own]
            if variable.name not in free_names(other):
                found.append(
                    Bind("Family", node.names, other, node.args) if isinstance(node, Bind) else other
                )
    return found


def _stationary(script: Script, name: str, interval: Interval, body: Expr) -> list[Expr]:
    """The roots of the derivative of the premise's gap."""
    if op_of(body) not in OPPOSITE:
        return []
    u = script.fresh("u", body)
    try:
        slope = derivative(substitute(minus(*children(body)), {name: u}), u.name)
        poly = script.context.declare(u.name, interval).assume(defined(slope)).scalar(slope)
    except (NoDerivative, Rejected):
        return []
    zeros = [zero for factor, _ in poly.factors[1] for zero in shapes.zero_of(factor, u)]
    return [found.expr if (found := script.context.scalar_if_defined(zero)) else zero for zero in zeros]
