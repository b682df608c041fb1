"""What the audit says of each way in which an assumption was tried."""

import pytest

import proofkit
from proofkit import Document, InputError, axiom, definition, hypothesis, step
from proofkit.audit.named_examples import sized
from proofkit.audit.sampling.trials import at_named
from proofkit.audit.sightings import SightingKind
from proofkit.language import parse
from proofkit.language.claim import parse_claim
from proofkit.report.terminal import document_text


def audited(*nodes, variables=None):
    return proofkit.audit(Document("", nodes, variables or {}), only=nodes[-1].id, timeout=0.5)


def faults(results):
    return [f for f in results.findings if f.kind in ("false-assumption", "doubted-assumption")]


def test_a_named_example_refutes_what_no_search_finds():
    rare = "Indicator(g(1) == 7919)*Indicator(g(2) == 104729*pi) == 0"
    example = {"g": "Map(If(u < 2, 7919, 104729*pi), (u, 'real'))"}
    node = axiom("a", "", rare, variables={"g": "map(real, real)"}, examples=[example])
    (finding,) = faults(audited(node))
    assert finding.kind == "false-assumption" and "7919" in finding.message


def test_the_evidence_counts_each_way():
    claim = "sin(x)**4 + x**6 >= gamma(2 + x**2)*erf(x)**8/10**6"
    examples = [{"x": "0"}, {"x": "5"}]
    results = audited(axiom("a", "", claim, variables={"x": "[-1, 1]"}, examples=examples))
    evidence = results["a"].claims[0].evidence
    assert not faults(results) and "proved at 1 named example, decided exactly at" in evidence
    assert (
        "seen by sampling at" in evidence and "example 2 does not count, as `x in [-1, 1]` fails" in evidence
    )


def test_a_failure_in_sampling_is_called_no_refutation():
    node = axiom("a", "", "Vanishes(X + 1/n[1], (n, 1))", variables={"X": "random(Normal(0, 1))"})
    results = audited(node)
    (finding,) = faults(results)
    assert finding.kind == "doubted-assumption" and "Sampling refutes nothing" in finding.message
    assert results["a"].verdict == "cited" and "seemed to fail" in results["a"].claims[0].evidence
    assert results.findings[0] is finding
    assert f"doubted-assumption  a: {finding.message}" in document_text(results)


@pytest.mark.parametrize(("claim", "is_false"), [("y >= x", False), ("y >= 2*x", True)])
def test_an_axiom_on_shared_variables_is_tried_under_its_setting(claim, is_false):
    large, square = hypothesis("large", "", "x >= 1"), definition("square", "", "y == x**2")
    results = audited(
        large, square, axiom("a", "", claim, uses=[large, square]), variables=dict.fromkeys("xy", "real")
    )
    assert [f.kind for f in faults(results)] == ["false-assumption"] * is_false


def test_an_axiom_may_lean_on_the_hypotheses_of_the_step_that_cites_it():
    nodes = [hypothesis("large", "", "x >= 1"), axiom("a", "", "x**2 >= x")]
    document = Document("", [*nodes, step("s", "", "x**2 >= 1", uses=nodes)], {"x": "real"})
    assert not faults(proofkit.audit(document, only="a", timeout=0.5))


def test_a_hypothesis_is_at_fault_only_if_nothing_meets_it():
    met = audited(hypothesis("h", "", "x**2 < 1"), variables={"x": "real"})
    assert not faults(met) and "an exact point that meets it" in met["h"].claims[0].evidence
    (finding,) = faults(audited(hypothesis("h", "", "x**2 < 0"), variables={"x": "real"}))
    assert finding.kind == "false-assumption"


@pytest.mark.parametrize(
    ("kind", "example", "complaint"),
    [
        (axiom, {"z": "1"}, "`z` is not a variable"),
        (axiom, {"x": 1}, "as text"),
        (axiom, {"x": "1 +"}, "for x"),
        (axiom, {"g": "1"}, "example 1"),
        (axiom, {"x": "g(1)", "g": "Map(x, (u, 'real'))"}, "circle"),
        (hypothesis, {"x": "1"}, "only an axiom"),
    ],
)
def test_a_bad_example_is_refused(kind, example, complaint):
    node = kind("a", "", "g(x) <= 1", variables={"x": "real", "g": "map(real, [0, 1])"}, examples=[example])
    with pytest.raises(InputError, match=complaint):
        audited(node)


def test_a_random_term_cannot_stand_for_a_constant():
    variables = {"c": "real", "X": "random([0, 1])"}
    node = axiom("a", "", "Expect(c*X) == c*Expect(X)", variables=variables, examples=[{"c": "X"}])
    with pytest.raises(InputError, match="random"):
        audited(node)


@pytest.mark.parametrize(("size", "status"), [(2, SightingKind.HOLDS), (3, SightingKind.MISSES)])
def test_a_term_of_another_size_misses_its_domain(size, status):
    claim = parse_claim("dim(x) == n", {"n": "int [1, oo)", "x": "vector(n)"})
    example = {"n": parse(str(size)), "x": parse("ones(2)")}
    assert at_named(sized(claim, example), example, 1, 0).status is status
