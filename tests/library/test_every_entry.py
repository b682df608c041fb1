"""Each lemma's proof is replayed, and each axiom and lemma is found when asked for in another spelling."""

import pytest

from proofkit.language import Claim, Scope, Var, parse_domain, tree
from proofkit.language.domains import REAL, Anything, Ends, Partial
from proofkit.language.operators import OPPOSITE, REVERSED
from proofkit.language.sorts import NUMBER
from proofkit.language.tree import Bind, Call, call, op_of
from proofkit.library import catalogue
from proofkit.search.budget import Budget
from proofkit.search.prove import Search
from proofkit.search.prove.lemmas import Lemmas
from proofkit.trusted.axioms import AXIOMS
from proofkit.trusted.proof import check_proof
from tests.thorough import sampled

ENTRIES = list(catalogue().values())
LEMMAS = [entry for entry in ENTRIES if not entry.is_axiom]
# No claim can hold a one-sided limit, so nobody can ask for the axioms that do. A step must be cited.
ASKABLE = [e for e in ENTRIES if "FromAbove" not in " ".join((e.then, *e.given)) and not e.is_step]


def name(entry):
    return entry.name


def test_every_axiom_is_described():
    assert {entry.name for entry in ENTRIES if entry.is_axiom and entry.node.text} == set(AXIOMS)


@pytest.mark.parametrize("entry", LEMMAS, ids=name)
def test_a_stored_proof_holds_from_the_axioms_and_the_earlier_lemmas(entry):
    assert entry.stored_proof, "run `proofkit library --prove`"
    check_proof(entry.claim, entry.stored_proof, Lemmas(before=entry.name))


def changed(expr, change):
    return change(tree.with_children(expr, (changed(part, change) for part in tree.children(expr))))


def plain(expr):
    """What a claim can declare, in place of a domain that only the library has."""
    if isinstance(expr, Partial) and expr.args == (REAL, REAL):
        return parse_domain("function(real)", ())
    return REAL if isinstance(expr, Anything | Ends) else expr


def reordered(expr):
    return Call(expr.op, expr.args[::-1]) if op_of(expr) in ("add", "mul", "dot", "Max", "Min") else expr


def mirrored(expr):
    return Call(REVERSED.get(expr.op, expr.op), expr.args[::-1]) if op_of(expr) in OPPOSITE else expr


def asked(entry, *changes):
    """In other letters, and with numbers for whatever an axiom leaves open."""
    variables, given, exists, then = entry.statement
    for witness, domain in exists:
        then = Bind("Exists", (witness,), then, (domain,))
    letters = {old: Var(f"z{position}") for position, (old, _) in enumerate(variables)}

    def spelled(expr):
        expr = tree.substitute(expr, letters)
        for change in (plain, *changes):
            expr = changed(expr, change)
        return expr

    declared = tuple((letters[old].name, spelled(domain)) for old, domain in variables)
    return Claim(spelled(then), declared, tuple(map(spelled, given)))


def inside_a_sum(claim):
    """Each comparison of numbers gets a term on both sides, and an inequality some slack too."""
    extra = call("mul", tree.num(3), call("exp", Var("w")))

    def padded(link):
        if op_of(link) not in OPPOSITE or link.args[0] == link.args[1] or not is_number(link):
            return link
        slack = [call("pow", Var("w"), tree.num(2))]
        left = call("add", extra, link.args[0], *slack * (">" in link.op))
        return call(link.op, left, call("add", link.args[1], extra, *slack * ("<" in link.op)))

    def is_number(link):
        scope = Scope.of(claim.variables)
        return all(scope.term(side).sort == NUMBER for side in link.args)

    relation = tree.joined("and", [*map(padded, tree.conjuncts(claim.relation))])
    return Claim(relation, (*claim.variables, ("w", REAL)), claim.given)


@pytest.mark.parametrize("entry", sampled(ASKABLE, 6), ids=name)
def test_it_is_found_reordered_mirrored_and_inside_a_larger_sum(entry):
    assert Search(inside_a_sum(asked(entry, reordered, mirrored))).proof(Budget(1))
