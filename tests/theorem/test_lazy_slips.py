"""A slip in a formal statement of lazy training, or a missing citation, leaves the step without a proof."""

from dataclasses import replace

import pytest

import theorem
from proofkit import Statement
from proofkit.runner.advice import advice_for
from proofkit.runner.graph import in_order
from proofkit.search.budget import Budget
from proofkit.search.prove import Search
from proofkit.trusted.premises import Argument

pytestmark = pytest.mark.thorough

DOCUMENT = theorem.load("lazy-training")
SECONDS = 1.5  # counted, and enough for each step as it is stated

# The step that must fail, the node with the slip, and the slip.
SLIPS = [
    ("part-ii", "part-ii", "2*E0", "E0"),
    ("part-i", "part-i", "lambda0", "4*lambda0"),
    ("gradient", "gradient", "e(t)/n", "e(t)"),
    ("gradient", "flow", "== -", "== "),
    ("dynamics", "dynamics", "-K(t)", "K(t)"),
    ("dynamics", "model", "(Df(u) @ v)", "(2*Df(u) @ v)"),
    ("squared-residual", "squared-residual", "-2*dot", "-dot"),
    ("residual", "residual", "n*norm", "2*n*norm"),
    ("distance", "distance", "e(t)/n", "e(t)/n**2"),
    ("inside", "inside", "t_star == T or ", ""),
    ("drift", "drift", "s/2", "s/4"),
    ("drift", "smooth", "L*norm", "2*L*norm"),
    ("singular-value", "singular-value", "s/2", "s"),
    ("kernel", "kernel", "s**2/4", "s**2/2"),
    ("kernel", "rank", "p >= n", "p <= n"),
    ("decay", "decay", "lambda0", "s**2/2"),
    ("gronwall", "gronwall", "-a*t", "-2*a*t"),
    ("until-exit", "until-exit", "lambda0", "5*lambda0"),
    ("speed", "speed", "(s/2)", "s"),
    ("positive", "positive", "> 0", "> E0/2"),
    ("budget", "budget", "s*D(t)/2", "2*s*D(t)"),
    ("never-leaves", "never-leaves", "< r", "< s**2/(2*L*n)"),
    ("never-leaves", "lazy", "s**2/4", "s**2"),
]
CUTS = [
    ("never-leaves", "inside"),
    ("never-leaves", "budget"),
    ("never-leaves", "positive"),
    ("until-exit", "decay"),
    ("budget", "speed"),
    ("budget", "distance"),
    ("part-i", "never-leaves"),
    ("part-ii", "never-leaves"),
]


def is_proved(step, *changed):
    """Its first claim, in the document with these nodes changed."""
    nodes = {node.id: node for node in (*DOCUMENT.nodes, *changed)}
    argument = Argument(in_order(replace(DOCUMENT, nodes=list(nodes.values()))))
    obligation = argument.obligation(step, argument.links[step].claims[0])
    return Search(obligation.claim, advice_for(argument, obligation)).proof(Budget(SECONDS)) is not None


def node_named(node_id):
    return next(node for node in DOCUMENT.nodes if node.id == node_id)


@pytest.mark.parametrize("slip", SLIPS, ids=" ".join)
def test_a_slip_loses_the_proof(slip):
    step, node_id, old, new = slip
    node = node_named(node_id)
    first, *others = node.claims
    first = first if isinstance(first, Statement) else Statement(first)
    assert old in first.claim
    slipped = replace(first, claim=first.claim.replace(old, new))
    assert is_proved(step)
    assert not is_proved(step, replace(node, claims=[slipped, *others]))


@pytest.mark.parametrize("citation", CUTS, ids=" ".join)
def test_a_step_needs_what_it_cites(citation):
    """The node stays, with a claim that says nothing."""
    step, cut = citation
    assert not is_proved(step, replace(node_named(cut), claims=["0 <= 1"], outline=(), slips=()))
