"""Relating a vector or matrix to its entries."""

from __future__ import annotations

from proofkit.language.domains import Arrays
from proofkit.language.tree import Call, Var, free_names, walk
from proofkit.search.prove.matrices.operands import offer_square
from proofkit.search.prove.script import Script, Stuck


def add_facts(script: Script) -> bool:
    domains, found = script.context.domains, False
    for node in dict.fromkeys(walk(script.gap.expr)):
        match node:
            case Call("index", (Var(name) as owner, *places)) if name in domains and isinstance(
                domains[name], Arrays
            ):
                size = domains[name].args[0]
                if len(places) == 2:
                    found |= offer_square(script, "trace_by_entries", owner)
                elif script.in_scope(node):
                    found |= script.offer("entry", n=size, v=owner, i=places[0])
                else:
                    for other in sorted(free_names(script.gap.expr)):
                        if domains[other] == domains[name]:
                            found |= script.offer("dot_by_entries", n=size, v=owner, w=Var(other))
    return found


def by_entries(script: Script) -> None:
    """For matrices of small fixed sizes."""
    domains = [script.context.domains[name] for name in sorted(free_names(script.goal.relation))]
    sizes = [size for domain in domains if isinstance(domain, Arrays) for size in domain.args]
    if script.context.by_entries or not sizes or any(script.scalar(size).constant is None for size in sizes):
        raise Stuck
    script.use("entries")
    script.finish()
