"""Inner products as sums, where sums or maxima of entries stand beside them."""

from __future__ import annotations

from typing import cast

from proofkit.language.sorts import Array
from proofkit.language.tree import ONE, Bind, Call, Expr, Var, children, free_names, op_of, walk
from proofkit.search.prove import shapes
from proofkit.search.prove.facts import rounds
from proofkit.search.prove.matrices import operands
from proofkit.search.prove.script import Script, Stuck

_MAX_PRODUCTS = 6


def by_coordinates(script: Script) -> None:
    if not _add_facts(script):
        raise Stuck
    script.finish()


def are_stated(script: Script) -> bool:
    """Whether the goal has no sums, and premises speak of the entries on both sides of an inner product."""
    entries = (node for fact in rounds.universals(script) for node in walk(fact) if op_of(node) == "index")
    owners = {children(entry)[0] for entry in entries}
    products = (term for term in script.terms("dot") if term.args[0] != term.args[1])
    return not script.terms("Sum", "Sup") and any(owners.issuperset(term.args) for term in products)


def are_needed(script: Script) -> bool:
    """Whether the goal has a diagonal matrix in a form, or an entry of a product."""
    nodes = {op_of(node) for form in script.terms("dot") for node in walk(form)}
    products = [entry for entry in script.terms("index") if op_of(entry.args[0]) == "matmul"]
    return "diag" in nodes or any(len(entry.args) == 3 for entry in products)


def add_lengths(script: Script) -> bool:
    """A length is at least the entry at each place where the goal reads one of the vectors in it."""
    entries, added = [term for term in script.terms("index") if len(term.args) == 2], False
    for length in script.nearby_terms("norm")[:_MAX_PRODUCTS] if entries else ():
        (x,) = length.args
        for place in dict.fromkeys(entry.args[1] for entry in entries if entry.args[0] in walk(x)):
            added |= script.offer("entry_below_length", n=operands.shape(script, x)["m"], x=x, i=place)
    return added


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
    vectors |= free_names(*shapes.terms_of([script.gap.expr], "diag"))
    entries = (node for binder in binders for node in walk(binder) if op_of(node) == "index")
    matrices = free_names(*(children(entry)[0] for entry in entries if len(children(entry)) == 3))
    added = False
    for term in shapes.terms_of([script.gap.expr], "inv"):
        if op_of(term.args[0]) == "diag":
            added |= script.first_time(("coordinates", term)) and script.attempt_easily(_as_diagonal, term)
    for term in shapes.terms_of(shapes.unknowns(script.gap, *script.stated().values()), "dot")[
        : _MAX_PRODUCTS * bool(vectors)
    ]:
        if free_names(term) & vectors and isinstance(sort := context.typed(term.args[0]).sort, Array):
            added |= script.first_time(("coordinates", term)) and script.attempt_easily(
                _as_sum, term, sort.rows
            )
    for term in shapes.terms_of(shapes.unknowns(script.gap), "trace")[:_MAX_PRODUCTS]:
        if isinstance(term.args[0], Var) and free_names(term) & matrices:
            added |= script.first_time(("coordinates", term)) and script.attempt_easily(
                _as_diagonal_sum, term
            )
    for term in shapes.terms_of(shapes.unknowns(script.gap), "index")[:_MAX_PRODUCTS]:
        if op_of(image := term.args[0]) == "matmul" and free_names(image) & matrices:
            added |= script.first_time(("coordinates", term)) and script.attempt_easily(_as_row_sum, term)
    return added


def _as_diagonal(script: Script, term: Call | Bind) -> None:
    (x,) = children(term.args[0])
    script.theorem("inverse_of_diagonal", n=operands.shape(script, x)["m"], x=x)
    script.replace(term, shapes.formula("diag(x**(-1))", x=x))


def _as_diagonal_sum(script: Script, term: Call | Bind) -> None:
    size = cast(Array, script.context.typed(term.args[0]).sort).rows
    script.theorem("trace_by_entries", n=size, A=term.args[0])
    script.replace(term, shapes.formula("Sum(A[k, k], (k, 1, n))", A=term.args[0], n=size))


def _as_row_sum(script: Script, term: Call | Bind) -> None:
    (a, b), i, *columns = children(term.args[0]), *term.args[1:]
    at = {**operands.shape(script, a), "A": a, "i": i}
    if columns:
        script.theorem("product_by_entries", **at, p=operands.shape(script, b)["n"], B=b, j=columns[0])
        script.replace(term, shapes.formula("Sum(A[i, k]*B[k, j], (k, 1, n))", **at, B=b, j=columns[0]))
    else:
        script.theorem("image_by_entries", **at, v=b)
        script.replace(term, shapes.formula("Sum(A[i, k]*v[k], (k, 1, n))", **at, v=b))


def _as_sum(script: Script, term: Call | Bind, size: Expr) -> None:
    v, w = term.args
    script.theorem("dot_by_entries", n=size, v=v, w=w)
    script.replace(term, shapes.formula("Sum(v[k]*w[k], (k, 1, n))", v=v, w=w, n=size))
