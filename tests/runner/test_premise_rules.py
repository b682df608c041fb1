"""What a step may assume, seen through the verdicts of small documents."""

import pytest

from proofkit import (
    Document,
    Exact,
    InputError,
    Note,
    Statement,
    axiom,
    definition,
    erratum,
    fact,
    hypothesis,
    measured,
    step,
    theorem,
    verify,
)

REAL = {"x": "real", "y": "real"}


def run(*nodes, variables=REAL, define=None, **options):
    return verify(Document("A proof", nodes, variables, define or {}), **options)


def last(*nodes, **options):
    return run(*nodes, **options)[nodes[-1].id]


@measured("Two is two")
def passes(run):
    yield Exact("two", 2, "==", 2)


@measured("Two is three")
def fails(run):
    yield Exact("two", 2, "==", 3)


def test_hypotheses_are_inherited_but_the_claims_of_distant_steps_are_not():
    results = run(
        hypothesis("H", "", "x >= 1"),
        step("far", "", "y >= 1", uses="H"),
        step("near", "", "x >= 0", uses="far"),
        step("inherits", "", "x >= 1/2", uses="near"),
        step("does not", "", "y >= 0", uses="near"),
    )
    assert results["inherits"].verdict == "certified"
    assert results["does not"].verdict == "refuted"
    assert results["inherits"].rests_on == ["H", "far"]
    assert repr(results["inherits"]) == "inherits: certified given H, far (REFUTED: far)"


def test_a_local_variable_is_not_the_shared_one_that_it_hides():
    node = last(hypothesis("H", "", "x > 0"), step("S", "", "x > 0", variables={"x": "real"}, uses="H"))
    assert node.verdict == "refuted"


def test_a_hidden_shared_variable_still_links_premises():
    premises = hypothesis("H", "", "y >= x", "x >= 1")
    assert last(premises, step("S", "", "y >= x", variables={"x": "[0, 1]"}, uses="H")).verdict == "certified"
    assert last(premises, step("S", "", "y >= x", variables={"x": "[0, 2]"}, uses="H")).verdict == "refuted"


def test_a_node_passes_on_its_claim_only_under_its_given():
    conditional = step("A", "", "x**3 >= 0", given="x >= 0")
    assert last(conditional, step("B", "", "x >= 0", uses="A")).verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "given"), [("x > 1", "log(x) > 0"), ("log(x) <= x", "x > 0"), ("sqrt(x) >= 0", "sqrt(x) >= 1")]
)
def test_a_conditional_premise_does_not_make_its_parts_defined(claim, given):
    node = last(step("A", "", claim, given=given), step("B", "", "x >= 0", uses="A"))
    assert not node.verdict.holds


def test_a_given_on_a_random_variable_is_about_its_law():
    conditional = step("A", "", "Expect(X) >= 0", given="X >= 0")
    user = step("B", "", "Prob(X >= 0) == 0 or Expect(X) >= 0", uses="A")
    assert last(conditional, user, variables={"X": "random([-1, 1])"}).verdict != "certified"


def test_a_domain_that_may_be_empty_constrains_its_ends():
    node = last(step("S", "", "b > 0"), variables={"b": "real", "t": "(0, b)"})
    assert node.verdict != "refuted"


def test_a_premise_constrains_the_variables_in_its_domains():
    variables = {"n": "real", "y": "[n, oo)"}
    node = last(hypothesis("H", "", "y <= 5"), step("S", "", "n <= 5", uses="H"), variables=variables)
    assert node.verdict == "certified"


def test_a_counterexample_also_meets_unrelated_premises():
    node = last(hypothesis("H", "", "y == 7"), step("S", "", "x > 0", uses="H"))
    assert node.verdict == "refuted"
    assert node.claims[0].witness["y"] == "7"


@pytest.mark.parametrize("claim", ["x**2 >= 0", "x > 0"])
def test_unrelated_premises_that_nothing_meets_leave_a_step_undecided(claim):
    assert last(hypothesis("H", "", "y > 2", "y < 1"), step("S", "", claim, uses="H")).verdict == "undecided"


def test_a_false_general_assumption_gives_no_pass():
    false = axiom("A", "", "u**2 < 0", variables={"u": "real"})
    node = last(false, step("S", "", "x**2 >= 0", uses="A"))
    assert node.verdict == "undecided"
    assert "A is false" in node.claims[0].evidence


def test_a_cited_fact_is_used_at_a_hinted_point():
    bound = hypothesis("H", "", "y <= (u - x)**2", variables={"u": "real"})
    assert last(bound, step("S", "", "y <= 0", uses="H", at={"u": "x"})).verdict == "certified"


@pytest.mark.parametrize(
    ("premise", "verdict"),
    [
        (hypothesis("P", "Prose."), "undecided"),
        (hypothesis("P", "Prose.", constrains=["x"]), "undecided"),
        (hypothesis("P", "Prose.", constrains=["y"]), "refuted"),
        (hypothesis("P", "Prose.", constrains=[]), "refuted"),
        (hypothesis("P", "", "x <= 5", unchecked="It is also positive."), "undecided"),
        (fact("P", "", passes), "undecided"),
        (hypothesis("P", "", "x <= 5"), "refuted"),
    ],
)
def test_premises_that_cannot_be_evaluated_block_a_counterexample(premise, verdict):
    node = last(premise, step("S", "", "x > 0", uses="P"))
    assert node.verdict == verdict
    assert "x" in node.claims[0].witness


def test_prose_blocks_through_a_linking_premise():
    premises = hypothesis("P", "Prose.", constrains=["y"]), hypothesis("H", "", "x >= y")
    assert last(*premises, step("S", "", "x > 0", uses=["P", "H"])).verdict == "undecided"


def test_a_claim_on_local_variables_is_never_blocked():
    local = step("S", "", "u > 0", variables={"u": "real"}, uses="P")
    assert last(hypothesis("P", "Prose."), local).verdict == "refuted"


def test_missing_citations_are_named_and_irrelevant_ones_are_not():
    assumptions = (
        hypothesis("low", "", "x >= 0"),
        definition("high", "", "x <= 1"),
        hypothesis("other", "", "x <= 9"),
    )
    node = last(*assumptions, step("S", "", "x**2 <= x"))
    assert (node.verdict, list(node.claims[0].missing)) == ("undecided", ["low", "high"])


def test_a_hypothesis_that_only_makes_the_step_vacuous_is_no_repair():
    nodes = hypothesis("H", "", "x > 2"), hypothesis("other", "", "x < 1"), step("S", "", "x > 3", uses="H")
    assert last(*nodes).verdict == "refuted"


def test_each_link_of_a_chain_has_its_own_verdict():
    node = last(step("S", "", "0 <= r <= r + 1", "... <= 2"), define={"r": "x**2"})
    assert [(claim.claim, claim.verdict, claim.continues) for claim in node.claims] == [
        ("0 <= r", "certified", False),
        ("r <= r + 1", "certified", True),
        ("r + 1 <= 2", "refuted", True),
    ]
    assert node.verdict == "refuted"


@pytest.mark.parametrize(
    ("printed", "corrected", "verdict"),
    [
        ("x**2 > 0", "x**2 >= 0", "certified"),
        ("x**2 >= -1", "x**2 >= 0", "undecided"),
        ("x**2 > 0", "x**2 > 1", "refuted"),
    ],
)
def test_an_erratum_needs_the_printed_claim_refuted(printed, corrected, verdict):
    assert last(erratum("E", "", corrected, printed=printed)).verdict == verdict


def test_an_erratum_passes_on_only_the_corrected_claim():
    repaired = erratum("E", "", "x**2 >= 0", printed="x**2 > 0")
    assert last(repaired, step("S", "", "x != 0", uses="E")).verdict == "refuted"


def test_failing_evidence_of_a_note_is_not_silent():
    node = last(step("S", "", "x**2 >= 0", notes=[Note("A remark.", [passes, fails])]))
    assert (node.verdict, node.holds) == ("certified", False)
    assert "Two is three" in node.warnings[0]


def test_what_is_partly_unchecked_stays_in_rests_on():
    results = run(
        fact("whole", "", "x**2 >= 0"),
        fact("part", "", "y**2 >= 0", unchecked="The converse."),
        theorem("T", "Only prose.", uses=["whole", "part"]),
    )
    assert (results["T"].verdict, results["T"].rests_on) == ("cited", ["part"])


def test_only_runs_the_ancestors_yet_sees_every_hypothesis():
    nodes = hypothesis("H", "", "x > 1"), fact("F", "", "y**2 >= 0"), step("S", "", "x > 0", uses="F")
    results = run(*nodes, only="S")
    assert [(node.id, node.verdict) for node in results] == [("F", "certified"), ("S", "undecided")]


def test_a_long_chain_keeps_its_ancestors():
    nodes = [step(f"n{k}", "Prose.", uses=[f"n{k - 1}"] if k else []) for k in range(3000)]
    rests_on = run(*reversed(nodes))["n2999"].rests_on
    assert (len(rests_on), rests_on[:2], rests_on[-1]) == (2999, ["n0", "n1"], "n2998")
    assert list(rests_on) == [node.id for node in nodes[:-1]]


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ([], "needs from 1"),
        ([step("S"), step("S")], "two nodes have the id S"),
        ([step("S", uses="S")], "S uses S"),
        ([step("S", printed="x > 0")], "erratum"),
        ([step("S", constrains=["z"])], "`z`"),
        ([step("S", "", "... <= 1")], "node S"),
        ([step("S", "", "x > 0", "x > 1", at={"u": "z"})], "`at`"),
        ([step("S", "", "u > 0", variables={"u": (0, 1)})], "domain of u is written as text"),
        ([step("S", "", "x > 0", given=[True])], "written as text"),
        (
            [step("S", "", Statement("u > 0", {"x": "real"}), variables={"u": "(0, x)"})],
            "declare that before u",
        ),
        ([step("S", "", Statement("u > 0", {"u": "(0, v)", "v": "(0, u)"}))], "circular: u → v → u"),
        ([step("S", "", print)], "a claim is text"),
    ],
)
def test_bad_documents_are_refused(nodes, message):
    with pytest.raises(InputError, match=message):
        run(*nodes)


def test_a_hint_does_not_hide_that_a_closed_hypothesis_is_false():
    false = hypothesis("false", "", Statement("u > u", {"u": "real"}), at={"u": "x"})
    assert last(false, step("square", "", "x**2 >= 0", uses="false")).verdict == "undecided"
