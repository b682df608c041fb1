"""Warns of a mean of constants: `Var(X) <= 0` holds for X in [0, 1], where `random([0, 1])` was meant."""

from __future__ import annotations

from collections import ChainMap

from proofkit.language import Domain, to_text
from proofkit.language.tree import free_names, op_of, walk
from proofkit.model.links import Link

_AVERAGES = ("Expect", "Var", "Prob", "Cov")


def constant_mean(link: Link, shared: dict[str, Domain]) -> str:
    """A warning if the claim averages over a variable though nothing in it is random, and otherwise ""."""
    declared, parts = ChainMap(dict(link.variables), shared), list(walk(link.relation))
    mentioned = free_names(link.relation)
    domains = [*(declared[name] for name in mentioned), *(part for part in parts if isinstance(part, Domain))]
    averaged = [name for part in parts if op_of(part) in _AVERAGES for name in free_names(part) & mentioned]
    if not averaged or any(domain.random for domain in domains):
        return ""
    name = min(averaged)
    example = f"`random({to_text(declared[name])})`"
    return f"nothing in this claim is random, so `{name}` is a constant; a random one lies in {example}"
