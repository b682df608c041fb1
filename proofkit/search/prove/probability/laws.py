"""The mean of a function of one variable whose law is stated, as a mean over that law."""

from __future__ import annotations

from proofkit.language.domains import Copies, Random
from proofkit.language.tree import children, op_of, walk
from proofkit.search.prove.facts.patterns import abstracted
from proofkit.search.prove.facts.values import declared
from proofkit.search.prove.script import Function, Script

_MAX_MEANS = 6


def add_facts(script: Script) -> bool:
    added = False
    for mean in script.nearby_terms("Expect")[:_MAX_MEANS] if script.context.random else ():
        body, x = children(mean)[0], script.fresh("z", mean)
        for term in dict.fromkeys(node for node in walk(body) if op_of(node) in ("", "index")):
            domain = declared(script.context, term) if script.in_scope(term) else None
            if isinstance(domain, Random) and not isinstance(domain, Copies) and domain.law is not None:
                formula = abstracted(body, {term: x})
                if not script.context.declare(x.name, domain.values).is_random(formula):
                    values = {
                        "H": domain.values,
                        "Q": domain.law,
                        "X": term,
                        "f": Function((x.name,), formula),
                    }
                    added |= script.offer("law_by_mean", **values)
    return added
