"""Going on from the line before.

With the premise `s == Sum(a[k], ...)`, the goal `s == Sum(b[k], ...)` is one between two sums. A normal form
would find that too, but the methods that go inside terms need them as they are written.
"""

from __future__ import annotations

from collections.abc import Iterator

from proofkit.language.tree import Expr, Var, children, free_names, op_of, substitute
from proofkit.search.prove import shapes, simplifying
from proofkit.search.prove.script import Script, Stuck

_MAX_SIZE = 400  # nodes, of the goal once the definitions are put in


def by_definitions(script: Script) -> None:
    """Put in what equations say of the variables that no other premise speaks of."""
    relation, used = script.goal.relation, dict[Expr, Expr]()
    definitions = dict[Expr, Expr](_definitions(script))
    while name := next(
        (x for x in shapes.outside_binders(relation) if x in definitions and x not in used), None
    ):
        used[name] = definitions[name]
        relation = substitute(relation, dict.fromkeys(free_names(name), used[name]))
    if not any(map(_has_structure, used.values())) or not free_names(*used).isdisjoint(free_names(relation)):
        raise Stuck
    if shapes.size(relation) > _MAX_SIZE or shapes.only_defines(relation):
        raise Stuck
    for name, value in used.items():  # left to itself, an equation might be solved for a term of its value
        if name not in script.context.values:
            script.replace(name, value)
    script.have(relation, essential=True)
    simplifying.from_facts_alone(script)


def _definitions(script: Script) -> Iterator[tuple[Var, Expr]]:
    premises = script.premises
    defining = {
        fact: sides
        for fact in premises
        if op_of(fact) == "==" and not shapes.only_defines(fact)
        for sides in (children(fact)[::-1], children(fact))
        if isinstance(sides[0], Var) and sides[0].name not in free_names(sides[1])
    }
    names = [name for name, _ in defining.values()]
    elsewhere = free_names(
        *(fact for fact in premises if fact not in defining), *script.context.domains.values()
    )
    for name, value in defining.values():
        if isinstance(name, Var) and name.name not in elsewhere and names.count(name) == 1:
            yield name, value


def _has_structure(value: Expr) -> bool:
    """Whether it is more than a formula in plain numbers and members."""
    return any(op_of(term) not in ("", "index", "apply") for term in shapes.written_unknowns(value))
