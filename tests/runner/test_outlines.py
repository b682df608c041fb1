"""Outlines, residues, and what a proof says that it needs."""

import json
from pathlib import Path

import pytest

import proofkit
from proofkit import Document, InputError, hypothesis, step

# The one premise says nothing until it is used at a point that no term of the claim suggests.
HIDDEN = ("p <= 0", {"p": "real", "t": "real"}, "All(p <= sin(u - 3*t - 7), (u, 'real'))")
AT_THE_POINT = {"use": "given", "at": {"u": "3*t + 7"}}
DOCUMENT = """
[vars]
p = "real"
t = "real"
[[node]]
id = "H"
kind = "hypothesis"
claim = "All(p <= sin(u - 3*t - 7), (u, 'real'))"
[[node]]
id = "S"
kind = "step"
uses = "H"
claim = "p <= 0"
"""


def test_an_outline_certifies_what_the_search_alone_does_not():
    assert proofkit.check(*HIDDEN).verdict != "certified"
    assert proofkit.check(*HIDDEN, outline=[AT_THE_POINT]).verdict == "certified"


def test_an_outline_in_toml_gives_a_certificate_that_needs_no_outline(cli):
    Path("a.toml").write_text(DOCUMENT + 'outline = { use = "H", at = { u = "3*t + 7" } }')
    assert cli("verify", "a.toml", "--require", "certified").exit_code == 0
    Path("a.toml").write_text(DOCUMENT)
    assert cli("recheck", "proof-report/certificate.json", "a.toml").exit_code == 0


def test_the_first_gap_is_shown_in_the_terminal_and_in_json(cli):
    moves = '[{ cases = "t > 0", by = "p <= -1" }]'
    Path("a.toml").write_text(f"{DOCUMENT}outline = {moves}")
    assert "left to prove: p <= -1, given t > 0" in cli("verify", "a.toml").stdout
    (claim,) = json.loads(cli("verify", "a.toml", "--json").stdout)["nodes"][1]["claims"]
    assert claim["residue"] == {"claim": "p <= -1", "for": {}, "given": ["t > 0"]}


def test_a_move_that_does_not_fit_is_named():
    assert "this is no `Exists`" in proofkit.check(*HIDDEN, outline=[{"witness": "t"}]).residue.remark


@pytest.mark.parametrize("outline", [["x**2 >= x"], ["0 >= 1"], [{"replace": "x**2", "with": "x"}]])
def test_no_outline_makes_a_false_claim_pass(outline):
    assert proofkit.check("x**2 >= x", {"x": "real"}, outline=outline).verdict == "refuted"


@pytest.mark.parametrize(
    ("outline", "message"),
    [
        ([{"have": "x > 0", "bye": []}], "did you mean `by`"),
        ([{"hav": "x > 0"}], "a move is a relation"),
        (["y > 0"], "in move 1 of the outline"),
        ([{"use": "lib:markow"}], "did you mean lib:markov"),
        ([{"use": "lib:markov", "at": {"X": "x"}}], "has no variable X"),
        ([{"use": "markov"}], "a lemma is written lib:NAME"),
        ([{"induction": "x"}, "x > 0"], "an induction ends the outline"),
    ],
)
def test_a_bad_outline_is_refused(outline, message):
    with pytest.raises(InputError, match=message):
        proofkit.check("x**2 >= 0", {"x": "real"}, outline=outline)


def test_a_proof_needs_only_the_nodes_that_it_uses():
    nodes = [hypothesis("H", "", "x >= 1"), hypothesis("K", "", "y >= x")]
    nodes += [step(name, "", f"{name}**3 >= 1", uses=["H", "K"]) for name in "xy"]
    results = proofkit.verify(Document("", nodes, {"x": "real", "y": "real"}), jobs=1)
    assert [list(results[name].claims[0].needs) for name in "xy"] == [["H"], ["H", "K"]]
