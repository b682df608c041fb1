"""Comparing two integrals that mention maps. Their ends may be infinite, so no lemma can state this."""

from __future__ import annotations

from proofkit.language.tree import ZERO, Bind, opened
from proofkit.search.prove.facts.forms import Forms
from proofkit.search.prove.facts.patterns import oriented
from proofkit.search.prove.script import Function, Script, Stuck


def by_integrands(script: Script) -> None:
    """If one is defined, an equal integrand shows the other to be, and so does a lesser one above 0."""
    op, low, high = oriented(script.goal.relation)
    if not (isinstance(low, Bind) and isinstance(high, Bind)) or op not in ("<=", "=="):
        raise Stuck
    known, x = Forms(script.context), script.fresh("x")
    if op == "==" and known.normal(high) is None:
        low, high = high, low
    less, more = opened(low, x), opened(high, x)
    floor = more if op == "==" else ZERO if known.normal(low) is None else less
    at = {key: Function((x.name,), body) for key, body in zip("gfh", (floor, less, more), strict=True)}
    script.use(
        "theorem", essential=True, name="lebesgue_between", at=at | dict(zip("ab", low.args, strict=True))
    )
    script.finish_lightly()
