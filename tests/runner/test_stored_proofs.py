"""A second run replays the evidence of the first, and believes none of it."""

import json
from pathlib import Path

import pytest

from proofkit.runner.checker import Checker

DOCUMENT = """
[vars]
x = "real"
[[node]]
id = "H"
kind = "hypothesis"
claim = "x >= 1"
[[node]]
id = "cube"
kind = "step"
uses = "H"
claim = "x**3 >= x"
[[node]]
id = "by-lemma"
kind = "erratum"
printed = "sin(x) <= 1/2"
claim = "sin(x) <= 1"
[[node]]
id = "general"
kind = "fact"
for = { u = "real", idle = "(0, 1)" }
claim = "u**4 + 1 >= 2*u**2"
[[node]]
id = "cites"
kind = "step"
uses = "general"
claim = "x**4 + 2 >= 2*x**2"
"""
CERTIFICATE = Path("proof-report/certificate.json")


@pytest.fixture
def verify(cli, monkeypatch):
    """Gives each node's JSON, and how many searches were started."""
    searched, search = [], Checker._search
    monkeypatch.setattr(Checker, "_search", lambda *args: searched.append(args) or search(*args))

    def run(text=DOCUMENT):
        searched.clear()
        Path("a.toml").write_text(text)
        nodes = json.loads(cli("verify", "a.toml", "--json", "--jobs", 1).stdout)["nodes"]
        return {node["id"]: node for node in nodes}, len(searched)

    return run


def test_an_unchanged_document_is_not_searched_again(verify):
    first, _ = verify()
    written = CERTIFICATE.read_bytes()
    assert verify() == (first, 0)
    assert CERTIFICATE.read_bytes() == written


def test_only_a_changed_claim_is_searched(verify):
    verify()
    nodes, searches = verify(DOCUMENT.replace("x**3 >= x", "x**3 >= 2*x"))
    assert (nodes["cube"]["verdict"], searches) == ("refuted", 1)


@pytest.mark.parametrize(("old", "new"), [("x >= 1", "x >= 0"), ('uses = "H"', "")])
def test_a_proof_does_not_outlive_its_premise(verify, old, new):
    verify()
    assert verify(DOCUMENT.replace(old, new))[0]["cube"]["verdict"] != "certified"


def test_a_forged_certificate_changes_no_verdict(verify):
    false = DOCUMENT.replace("x**3 >= x", "x**3 >= 2*x")
    verify()
    CERTIFICATE.write_text(CERTIFICATE.read_text().replace("x**3 >= x", "x**3 >= 2*x"))
    assert verify(false)[0]["cube"]["verdict"] == "refuted"


@pytest.mark.parametrize("instead", [{"example": None}, {"example": ""}, {"common_point": True}])
def test_a_stored_proof_without_its_point_is_searched_again(verify, instead):
    verify()
    data = json.loads(written := CERTIFICATE.read_text())
    evidence = data["nodes"][1]["claims"][0]["evidence"]
    del evidence["point"]
    evidence |= instead
    CERTIFICATE.write_text(json.dumps(data))
    verify()
    assert CERTIFICATE.read_text() == written


@pytest.mark.parametrize(
    "damage",
    [lambda text: text[:200], lambda text: text.replace('"u**4 + 1', '"u**4 + + ', 1)],
    ids=["cut", "garbled"],
)
def test_a_damaged_certificate_only_means_a_new_search(verify, damage):
    first, _ = verify()
    CERTIFICATE.write_text(damage(CERTIFICATE.read_text()))
    assert verify()[0] == first
