"""Claims, domains, points and proofs as mathematics."""

import json
import re
from pathlib import Path

import pytest
from markupsafe import Markup

from proofkit.library.entries import catalogue
from proofkit.model.results import ClaimResult
from proofkit.model.verdict import Verdict
from proofkit.report import points
from proofkit.report.notation import ReportNotation
from proofkit.report.proofs import proof_lines
from proofkit.trusted.proof import RULES
from tests.language.forms import VARIABLES

PROGRAM = re.compile(r'<code|class="unknown"|\b(?:seq|pd|psd|iid|map|function|vector|matrix)\b')


def signs(markup):
    return "".join(Markup(re.sub("<[^>]*>", "", markup)).unescape().replace("\u2061", "").split())


def test_every_form_and_domain_is_typeset():
    lines = (Path(__file__).parents[1] / "cases/form_pairs.jsonl").read_text().splitlines()
    for case in (*map(json.loads, lines), {"claim": "1 < 2", "for": VARIABLES, "given": []}):
        notation = ReportNotation(case["for"])
        for shown in (*map(notation, (case["claim"], *case["given"])), *notation.declarations(case["for"])):
            assert not PROGRAM.search(shown), case


@pytest.mark.parametrize(
    ("name", "domain", "expected"),
    [
        ("K_inf", "pd(n)", "positivedefiniteK∞∈ℝn×n"),
        ("x_star", "seq(1, n, random(real))", "randomx⋆i∈ℝ(1≤i≤n)"),
        ("X", "iid(n, Normal(0, 1))", "i.i.d.X1,...,Xn∼𝒩(0,1)"),
        ("X", "iid(n, D)", "i.i.d.X1,...,Xn∼D"),
        ("X", "iid(n, Z)", "i.i.d.X1,...,Xn∈Z"),
        ("f", "function(real, convex, smooth(n))", "f:ℝ→ℝ(convex,n-smooth)"),
    ],
)
def test_a_domain_is_said_as_a_paper_would(name, domain, expected):
    (shown,) = ReportNotation(["n", "D", "Z", name], laws=["D"]).declarations({name: domain})
    assert signs(shown).replace("\ufe00", "").replace("∶", ":") == expected


def test_a_point_is_typeset_and_said_once():
    witness = {"A": [["1", "0"], ["0", "1/2"]], "X": {"values": ["0", "2"], "probabilities": ["1/2", "1/2"]}}
    text = "false at A = [[1, 0], [0, 1/2]], X = [0, 2] with probabilities [1/2, 1/2]: both sides are -1"
    claim, notation = (
        ClaimResult("trace(A) < 1", Verdict.REFUTED, text, witness, "x"),
        ReportNotation(witness),
    )
    matrix, law = points.values(witness, notation)
    assert (
        matrix.count("<mtr>") == 2
        and signs(law) == "X=(0,2)withprobabilities(12,12)"
        and law.count("<mfrac>") == 2
    )
    assert points.evidence(claim, notation).startswith(
        "False at this point: both sides are −1. So it is the strict"
    )


def test_the_proofs_of_the_library_read_as_lines():
    entries = [entry for entry in catalogue().values() if entry.stored_proof]
    assert entries
    for entry in entries:
        claim = ClaimResult("", Verdict.CERTIFIED, certificate={"proof": entry.stored_proof})
        lines = proof_lines(claim, ReportNotation(entry.variables), {})
        assert lines and not any("<code" in line for line in lines), entry.name


@pytest.mark.parametrize("rule", sorted(RULES.keys() - {"lemma"}))
def test_every_rule_has_its_own_words(rule):
    step = {
        **dict.fromkeys(("lemma", "on", "fact", "name", "value", "term", "by", "relation"), "x"),
        **{
            "rule": rule,
            "at": {},
            "terms": [["x"]],
            "part": 0,
            "values": ["1"],
            "box": [["x", "0", "1"]],
            "parts": "a00",
        },
    }
    lines = proof_lines(
        ClaimResult("", Verdict.CERTIFIED, certificate={"proof": [step]}), ReportNotation(), {}
    )
    assert len(lines) == 1 and "the rule" not in lines[0]


def test_a_long_fact_is_not_printed_again_where_it_is_used():
    fact = "All(" + " + ".join(["x"] * 400) + " >= x, (x, '[0, 1]'))"
    proof = [{"rule": "instance", "fact": fact, "at": ["1"]}]
    [line] = proof_lines(
        ClaimResult("", Verdict.CERTIFIED, certificate={"proof": proof}), ReportNotation(), {}
    )
    assert line.striptags() == "Apply a long earlier fact (the certificate quotes it) at 1."
