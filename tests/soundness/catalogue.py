"""The axioms and the lemmas of the library, as text that the oracle can read."""

from functools import cache

from proofkit.library.entries import catalogue
from proofkit.trusted.axioms import ABBREVIATIONS, AXIOMS, Axiom
from tests.soundness.statements import expanded


@cache
def statements():
    stated = {name: Axiom(e.variables, e.given, e.then) for name, e in catalogue().items()} | AXIOMS
    return {
        name: Axiom(
            s.variables,
            tuple(expanded(premise, ABBREVIATIONS) for premise in s.given),
            expanded(s.then, ABBREVIATIONS),
            s.exists,
        )
        for name, s in stated.items()
    }
