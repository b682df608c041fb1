"""Reading small matrices entry by entry."""

from __future__ import annotations

from proofkit.language.domains import Arrays
from proofkit.language.tree import free_names
from proofkit.search.prove.script import Script, Stuck


def by_entries(script: Script) -> None:
    """For matrices of small fixed sizes."""
    domains = [script.context.domains[name] for name in sorted(free_names(script.goal.relation))]
    sizes = [size for domain in domains if isinstance(domain, Arrays) for size in domain.args]
    if script.context.by_entries or not sizes or any(script.scalar(size).constant is None for size in sizes):
        raise Stuck
    script.use("entries")
    script.finish()
