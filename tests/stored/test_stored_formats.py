"""Files that a release wrote must open, whole, in every later one. Never regenerate these."""

import re
from pathlib import Path

import pytest

import proofkit
from proofkit.trusted.proof import RULES
from proofkit.trusted.theorems import THEOREMS

HERE = Path(__file__).parent
CERTIFICATES = sorted(HERE.glob("certificate-*.json"))


@pytest.mark.parametrize("certificate", CERTIFICATES, ids=lambda path: path.stem)
def test_a_stored_certificate_replays_against_its_document(certificate):
    replayed = proofkit.recheck(
        certificate, HERE / certificate.with_suffix(".toml").name.replace("certificate", "format")
    )
    assert replayed.rejected == []
    assert {node.verdict for node in replayed.results} == {"certified"}


def test_the_stored_proofs_use_every_rule_and_theorem():
    """A proof has one part for each premise, so a theorem that lost a premise would fail the test above."""
    text = "".join(path.read_text(encoding="utf-8") for path in CERTIFICATES)
    assert set(re.findall(r'"(?:rule|name)": "(\w+)"', text)) >= {*RULES, *THEOREMS}
