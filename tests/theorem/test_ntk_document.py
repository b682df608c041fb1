import re
import subprocess
import sys
from dataclasses import replace

import pytest

import proofkit
import theorem
from proofkit import Check, Document, Node, Statement
from proofkit.model.document import ASSUMED_KINDS
from proofkit.runner.graph import in_order
from proofkit.runner.measure import false_alarm_share, run_experiment
from proofkit.trusted.certificate import claims_of, decode
from proofkit.trusted.errors import Rejected
from proofkit.trusted.premises import Argument
from proofkit.trusted.proof import check_proof
from tests.thorough import sampled

DOCUMENT = theorem.load("ntk-limit")
NODES = {node.id: node for node in DOCUMENT.nodes}
FACTS = [f"F{number}" for number in range(1, 10)]
PRINTED_EDGES = {
    "1.1": "A1 F1 F2 F5 F8 F9",
    "2.1": "F1 F2 F3 F4 1.1",
    "2.2": "F1 F5 1.1",
    "3.1": "F2 F3 2.1 2.2",
    "4.1": "F5 F6 F7 3.1",
}
CHECKED = [*FACTS, *PRINTED_EDGES]
STEPS = [*PRINTED_EDGES, "theorem"]
ASSUMED = ["A1", "F4", "F6", "F9"]


def changes_a_check(node, slip):
    return any(isinstance(c, Check) and c.formulas.keys() & slip.replace.keys() for c in node.claims)


NAMED = {f"{node.id}: {slip.name}": (node, slip) for node in DOCUMENT.nodes for slip in node.slips}
SLIPS = {name: pair for name, pair in NAMED.items() if changes_a_check(*pair)}
FORMAL_SLIPS = {name: pair for name, pair in NAMED.items() if name not in SLIPS}


@pytest.fixture(scope="module")
def results():
    return proofkit.verify("ntk-limit", jobs=1)


@pytest.fixture(scope="module")
def argument():
    return Argument(in_order(DOCUMENT))


@pytest.fixture(scope="module")
def slipped():
    """One node for each slip, holding the checks that the slip changes."""
    nodes = []
    for name, (node, slip) in SLIPS.items():
        checks = (c for c in node.claims if isinstance(c, Check) and c.formulas.keys() & slip.replace.keys())
        nodes.append(Node(name, "fact", claims=[check.replacing(slip.replace) for check in checks]))
    return proofkit.verify(Document("Slips", nodes), jobs=1)


def with_slip(node, slip):
    def planted(entry):
        if isinstance(entry, Statement):
            return replace(entry, claim=planted(entry.claim), given=[*map(planted, entry.given)])
        return slip.replace.get(entry, entry) if isinstance(entry, str) else entry

    return replace(node, claims=[*map(planted, node.claims)])


def formal_claims(node):
    return [claim for claim in node.claims if not isinstance(claim, Check)]


def replays(obligation, result):
    try:
        check_proof(obligation.claim, result.certificate["proof"])
    except Rejected:
        return False
    return True


def test_the_edges_among_the_printed_nodes_are_the_printed_ones():
    printed = ["A1", *CHECKED]
    for name in printed:
        assert [used for used in NODES[name].uses if used in printed] == PRINTED_EDGES.get(name, "").split()


def test_every_fact_and_step_passes_a_check(results):
    failed = [
        (node.id, claim.evidence)
        for node in results.nodes
        for claim in node.claims
        if not claim.verdict.holds
    ]
    assert failed == []
    assert results["A1"].verdict == "cited"
    assert all(results[name].verdict in ("certified", "symbolic", "enclosed", "tested") for name in CHECKED)


def test_the_steps_and_the_theorem_are_certified_given_what_stays_assumed(results):
    assert [results[name].verdict for name in STEPS] == ["certified"] * len(STEPS)
    last = results.nodes[-1]
    facts = [name for name in last.rests_on if NODES[name].kind not in ("hypothesis", "definition")]
    assert (last.id, sorted(facts)) == ("theorem", [*ASSUMED, "measurability"])
    assert "F6" not in results["3.1"].rests_on


def test_every_claim_that_is_not_assumed_is_certified_by_its_shipped_proof(results):
    shipped = [claim.evidence for claim in claims_of(decode(DOCUMENT.certificate.read_bytes()))]
    for node in results.nodes:
        for claim in (claim for claim in node.claims if claim.latex and node.kind not in ASSUMED_KINDS):
            assert claim.verdict == "certified" and claim.certificate in shipped, (node.id, claim.evidence)


@pytest.mark.parametrize(
    ("step", "cited"),
    [("2.1", "F4"), ("3.1", "2.1"), ("3.1", "2.2"), ("4.1", "F6"), ("4.1", "3.1"), ("1.1", "F9")],
)
def test_a_citation_bears_weight(results, argument, step, cited):
    link, result = argument.links[step].claims[0], results[step].claims[0]
    others = [used for used in argument.premises(step) if used != cited]
    assert cited in result.needs and replays(argument.obligation(step, link), result)
    assert not replays(argument.obligation(step, link, others), result)


@pytest.mark.parametrize("name", FORMAL_SLIPS)
def test_a_slip_in_a_formal_statement_breaks_its_proof(results, argument, name):
    node, slip = FORMAL_SLIPS[name]
    links = argument.reader.node(with_slip(node, slip)).claims
    pairs = zip(links, argument.links[node.id].claims, results[node.id].claims, strict=True)
    changed = [(link, result) for link, before, result in pairs if link != before]
    assert changed and not all(
        replays(argument.obligation(node.id, link), result) for link, result in changed
    )


@pytest.mark.thorough
@pytest.mark.parametrize("name", FORMAL_SLIPS)
def test_no_other_proof_is_found_for_it(name):
    node, slip = FORMAL_SLIPS[name]
    nodes = [with_slip(one, slip) if one is node else one for one in DOCUMENT.nodes]
    nodes = [replace(one, claims=formal_claims(one), notes=()) for one in nodes]
    results = proofkit.verify(replace(DOCUMENT, nodes=nodes), only=node.id, jobs=1)
    assert results[node.id].verdict in ("undecided", "refuted")


def reordered(part, place):
    """A claim of 3.1b or its proof, at the widths `order(n)`, of which the layer's own is `n[place]`."""
    if isinstance(part, list):
        return [reordered(value, place) for value in part]
    if isinstance(part, dict):
        if part.get("rule") in ("lemma", "fix"):
            return part
        return {key: place if key == "l" else reordered(value, place) for key, value in part.items()}
    # The proof calls the sizes n, and j_3 where it quotes the hypothesis.
    sizes = "j_3" if "error(j_1, j_2, j_3)" in part else "n"
    return re.sub(rf"\b{sizes}\b(?=\)|, layer, )", f"order({sizes})", part).replace("n[layer]", f"n[{place}]")


def replay_reordered(argument, proof, place):
    (old,) = NODES["3.1b"].claims
    own_width = f"All(width(order(m))[layer] == m[{place}], (m, 'sizes'))"
    claim, *given = reordered([old.claim, *old.given], place)
    variables = {**old.variables, "order": "map(sizes, sizes)"}
    new = replace(old, claim=claim, given=[*given, own_width], variables=variables)
    (link,) = argument.reader.node(replace(NODES["3.1b"], claims=[new])).claims
    steps = reordered(proof, place)
    at = next(k for k, step in enumerate(steps) if step["rule"] == "replace")
    steps.insert(at, {"rule": "instance", "fact": own_width, "at": ["n"]})
    check_proof(argument.obligation("3.1b", link).claim, steps)


def test_the_proof_of_3_1b_holds_in_any_order_unless_the_own_width_grows_early(results, argument):
    proof = results["3.1b"].claims[0].certificate["proof"]
    replay_reordered(argument, proof, "layer")
    replay_reordered(argument, proof, "layer + 1")
    with pytest.raises(Rejected, match=re.escape("1 >= (layer - 1) + 1 is not evident")):
        replay_reordered(argument, proof, "1")


def test_the_erratum_is_refuted_as_printed_and_certified_as_corrected(results):
    errata = [node for node in results.nodes if node.kind == "erratum"]
    assert [(node.printed.verdict, node.verdict) for node in errata] == [("refuted", "certified")]
    assert results["F4-erratum"].printed.witness == {"q": "0"}


def test_the_evidence_for_the_notes_holds(results):
    evidence = [claim for node in results.nodes for note in node.notes for claim in note.evidence]
    assert len(evidence) == 4
    assert all(claim.verdict.holds for claim in evidence)


def test_the_plots_reach_the_results(results):
    assert {node.id for node in results.nodes for claim in node.claims if claim.plots} == {
        "F4",
        "F6",
        "3.1",
        "rate",
        "theorem",
    }


def test_every_fact_and_step_names_a_slip():
    assert all(NODES[name].slips for name in CHECKED)


@pytest.mark.parametrize("name", SLIPS)
def test_a_planted_slip_stops_its_node_passing(slipped, name):
    node = slipped[name]
    rejected = any(re.search(r"found .*, expected|sides differ", claim.evidence) for claim in node.claims)
    assert node.verdict == "refuted" or (node.verdict == "undecided" and rejected), node.claims


@pytest.mark.parametrize(
    "experiment", sampled(DOCUMENT.experiments, 4), ids=lambda experiment: experiment.hypothesis
)
def test_dropping_a_hypothesis_has_the_stated_effect(experiment):
    necessity = run_experiment(experiment, 0, false_alarm_share(DOCUMENT))
    assert necessity.outcome == experiment.outcome, necessity.evidence


def test_reading_the_document_loads_no_large_library():
    code = "import sys, theorem.ntk_limit; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"sympy", "scipy.special", "scipy.integrate"}.isdisjoint(loaded.split())
