"""Files that a release wrote must open, whole, in every later one. Never regenerate these."""

import json
import re
from functools import cache
from pathlib import Path

import pytest

import proofkit
from proofkit.trusted.axioms import AXIOMS
from proofkit.trusted.proof import RULES

HERE = Path(__file__).parent
CERTIFICATES = sorted(HERE.glob("certificate-*.json"))


@pytest.mark.parametrize("certificate", CERTIFICATES, ids=lambda path: path.stem)
def test_a_stored_certificate_replays_against_its_document(certificate):
    replayed = proofkit.recheck(
        certificate, HERE / certificate.with_suffix(".toml").name.replace("certificate", "format")
    )
    assert replayed.rejected == []
    assert {node.verdict for node in replayed.results if node.kind in ("fact", "step")} == {"certified"}


@cache
def used(key):
    text = "".join(path.read_text(encoding="utf-8") for path in CERTIFICATES)
    return set(re.findall(rf'"{key}": "(\w+)"', text))


def test_the_stored_proofs_use_every_rule():
    assert used("rule") >= RULES.keys()


def test_an_axiom_that_no_stored_proof_uses_keeps_its_statement():
    """Users' proofs rest on its variables and premises, in their order. Add a line for a new axiom."""
    stated = {
        name: [[*map(list, axiom.variables.items())], [*axiom.given], dict(axiom.exists), axiom.then]
        for name, axiom in AXIOMS.items()
        if name not in used("name")
    }
    assert json.loads((HERE / "axioms.json").read_text(encoding="utf-8")) == stated


def scrambled(data):
    if isinstance(data, dict):
        return {key: scrambled(data[key]) for key in sorted(data, reverse=True)}
    return [*map(scrambled, data)] if isinstance(data, list) else data


@pytest.mark.parametrize("keys", [lambda data: data, scrambled], ids=["as written", "keys reordered"])
def test_proofs_that_took_an_outcome_before_a_quantifier_are_migrated(keys, tmp_path):
    stored = json.loads((HERE / "quantifiers-certificate-1.json").read_text(encoding="utf-8"))
    (tmp_path / "certificate.json").write_text(json.dumps(keys(stored)))
    replayed = proofkit.recheck(tmp_path / "certificate.json", HERE / "quantifiers-1.toml")
    assert replayed.rejected == []
    assert [node.verdict for node in replayed.results] == [node["verdict"] for node in stored["nodes"]]


def test_the_keys_of_a_certificate_have_no_order(tmp_path):
    proofkit.verify(HERE / "quantifiers-1.toml", only="cites-two-letters", out=tmp_path)
    path = tmp_path / "certificate.json"
    path.write_text(json.dumps(json.loads(path.read_text(encoding="utf-8")), sort_keys=True))
    replayed = proofkit.recheck(path, HERE / "quantifiers-1.toml")
    assert replayed.accepted and replayed["cites-two-letters"].verdict == "certified"


def test_claims_that_were_checked_without_their_idle_variables_are_migrated():
    replayed = proofkit.recheck(HERE / "idle-certificate-1.json", HERE / "idle-1.toml")
    assert replayed.rejected == []
    assert [node.id for node in replayed.results if node.verdict != "certified"] == ["false"]
