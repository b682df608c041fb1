"""A premise that compares each member with the next compares any two."""

from __future__ import annotations

from proofkit.language.domains import Integers
from proofkit.language.tree import INFINITY, Bind, Expr, call, free_names, op_of, opened, substitute
from proofkit.search.prove import shapes
from proofkit.search.prove.facts.forms import Forms
from proofkit.search.prove.facts.patterns import oriented
from proofkit.search.prove.script import Function, Script


def add_facts(script: Script) -> bool:
    added, known = False, Forms(script.context)
    for fact in script.premises:
        if not (isinstance(fact, Bind) and isinstance(domain := fact.args[0], Integers)):
            continue
        k = script.fresh("k", fact)
        if op_of(relation := opened(fact, k)) not in ("<=", ">=", "<", ">") or fact.op != "All":
            continue
        _, low, high = oriented(relation)
        for earlier, later in ((high, low), (low, high)):
            steps_on = known.same(substitute(earlier, {k.name: shapes.plus(k, 1)}), later)
            if (
                steps_on
                and k.name in free_names(earlier)
                and free_names(earlier) & free_names(script.gap.expr)
            ):
                falling = Function((k.name,), earlier if earlier is high else call("neg", earlier))
                for last in _ends(script, domain):
                    added |= script.offer("falling_sequence", f=falling, a=domain.span.args[0], b=last)
    return added


def _ends(script: Script, domain: Integers) -> list[Expr]:
    """Where the premise has no end, that of a sum in the goal will do."""
    last = domain.span.args[1]
    return [last] if last != INFINITY else [term.args[1] for term in script.terms("Sum")[:1]]
