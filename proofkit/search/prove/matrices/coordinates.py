"""Inner products as sums, where sums or maxima of entries stand beside them."""

from __future__ import annotations

from proofkit.language.sorts import Array
from proofkit.language.tree import ONE, Bind, Call, Expr, children, free_names, op_of, walk
from proofkit.search.prove import shapes
from proofkit.search.prove.facts import rounds
from proofkit.search.prove.script import Script, Stuck

_MAX_PRODUCTS = 6


def by_coordinates(script: Script) -> None:
    if not _add_facts(script):
        raise Stuck
    script.finish()


def _add_facts(script: Script) -> bool:
    context = script.context
    binders = [*script.nearby_terms("Sum", "Sup", "Inf"), *rounds.universals(script)]
    owners = (children(node)[0] for binder in binders for node in walk(binder) if op_of(node) == "index")
    vectors = {
        name
        for owner in owners
        if script.in_scope(owner)
        and isinstance(sort := context.typed(owner).sort, Array)
        and sort.columns == ONE
        for name in free_names(owner)
    }
    added = False
    for term in shapes.terms_of(shapes.unknowns(script.gap), "dot")[: _MAX_PRODUCTS * bool(vectors)]:
        if free_names(term) & vectors and isinstance(sort := context.typed(term.args[0]).sort, Array):
            added |= script.first_time(("coordinates", term)) and script.attempt_easily(
                _as_sum, term, sort.rows
            )
    return added


def _as_sum(script: Script, term: Call | Bind, size: Expr) -> None:
    v, w = term.args
    script.theorem("dot_by_entries", n=size, v=v, w=w)
    script.replace(term, shapes.formula("Sum(v[k]*w[k], (k, 1, n))", v=v, w=w, n=size))
