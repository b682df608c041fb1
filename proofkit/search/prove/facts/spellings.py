"""Terms that the normal form knows only by their spelling, and that a fact has in another order."""

from __future__ import annotations

from proofkit.language.operators import is_relation, is_scalar
from proofkit.language.tree import Bind, Expr, call, defined
from proofkit.search.prove import shapes
from proofkit.search.prove.facts.forms import Forms
from proofkit.search.prove.script import Script
from proofkit.trusted.algebra.terms import unordered

_TRANSPARENT = ("index", "dot", "norm", "matmul", "transpose", "Map", "Family", "tuple")


def add_facts(script: Script) -> bool:
    own = {unordered(term): term for term in _closed(script.goal.relation)}
    stated = (term for fact in (script.context.facts if own else ()) for term in _closed(fact))
    known, added = Forms(script.context), False
    for twin in dict.fromkeys(stated):
        term = own.get(unordered(twin), twin)
        if term != twin and script.first_time(("spelling", term, twin)):
            form = known.normal(term)
            added |= (form is None or form != known.normal(twin)) and script.attempt_easily(
                _equate, twin, term
            )
    return added


def _closed(relation: Expr) -> list[Expr]:
    """The terms into which a normal form may be unable to look."""
    terms = () if isinstance(relation, Bind) else shapes.compound_terms(relation)
    return [term for term in terms if not (is_scalar(term) or is_relation(term) or term.op in _TRANSPARENT)]


def _equate(script: Script, twin: Expr, term: Expr) -> None:
    script.have(defined(twin))
    script.have(call("==", twin, term))
