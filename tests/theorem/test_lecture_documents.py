import json
import shutil
import subprocess
import sys
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest

import proofkit
import theorem
from proofkit.runner.measure import run_check
from proofkit.trusted.certificate import claims_of, decode

NAMES = ["lazy-training", "barron", "double-descent"]


@cache
def verified(name):
    return proofkit.verify(name, seed=3, jobs=1)


def checks_of(node):
    return [entry for entry in node.claims if isinstance(entry, proofkit.Check)]


def node_of(name, node_id):
    return next(node for node in theorem.load(name).nodes if node.id == node_id)


@pytest.mark.parametrize("name", NAMES)
def test_every_step_is_checked_and_holds(name):
    for node in verified(name).nodes:
        evidence = [claim for note in node.notes for claim in note.evidence]
        assert all(claim.verdict.holds for claim in (*node.claims, *evidence)), node.id
        assert node.verdict.holds, node.id
        assert node.verdict != "cited" or node.kind in ("hypothesis", "definition"), node.id


@pytest.mark.parametrize("name", NAMES)
def test_the_certificate_is_accepted(name, tmp_path):
    proofkit.write_report(verified(name), tmp_path)
    assert not proofkit.recheck(tmp_path / "certificate.json", name).rejected


def test_lazy_training_ships_the_proof_of_every_claim():
    shipped = decode(theorem.load("lazy-training").certificate.read_bytes())
    proofs = [claim.evidence for claim in claims_of(shipped)]
    for node in verified("lazy-training").nodes:
        assert all(claim.certificate in proofs for claim in node.claims if claim.verdict == "certified"), (
            node.id
        )


def test_lazy_training_rests_on_its_five_hypotheses_and_every_citation_is_used():
    results = {node.id: node for node in verified("lazy-training").nodes}
    needed, pending = set(), ["part-i", "part-ii"]
    while pending:
        if (node_id := pending.pop()) not in needed:
            needed.add(node_id)
            pending += [used for claim in results[node_id].claims for used in claim.needs]
    nodes = [node_of("lazy-training", node_id) for node_id in needed]
    assumed = {node.id for node in nodes if results[node.id].verdict != "certified" or node.unchecked}
    assert assumed == {"model", "smooth", "flow", "rank", "lazy"}
    idle = {used for node in nodes for used in node.uses} - needed
    assert idle == {"example", "transpose", "printed-radius", "strictness"}


@pytest.mark.parametrize(("name", "count"), [("lazy-training", 5), ("barron", 3), ("double-descent", 2)])
def test_each_printed_claim_is_refuted(name, count):
    errata = [node for node in verified(name).nodes if node.kind == "erratum"]
    assert [node.printed.verdict for node in errata] == ["refuted"] * count


@pytest.mark.parametrize("name", NAMES)
def test_every_claim_in_the_language_is_certified(name):
    nodes = [node for node in verified(name).nodes if node.kind not in ("hypothesis", "definition")]
    claims = [claim for node in nodes for claim in node.claims]
    claims += [claim for node in nodes for note in node.notes for claim in note.evidence]
    assert {claim.verdict for claim in claims if claim.latex} == {"certified"}


@pytest.mark.parametrize("name", NAMES)
def test_named_slips_in_formulas_are_rejected(name):
    tried = {
        (node.id, slip.name): {run_check(check.replacing(slip.replace)).status for check in checks}
        for node in theorem.load(name).nodes
        for slip in node.slips
        if (checks := [check for check in checks_of(node) if slip.replace.keys() & check.formulas.keys()])
    }
    assert tried
    assert [slip for slip, statuses in tried.items() if "rejected" not in statuses] == []


@pytest.mark.parametrize(
    ("node_id", "replacement", "status"),
    [
        ("part-i", {"bound": "R0*exp(-s**2*t/n)"}, "passed"),
        ("part-i", {"bound": "R0*exp(-5*s**2*t/(4*n))"}, "rejected"),
        ("part-i", {"share": "3/8"}, "passed"),
        ("part-i", {"share": "7/16"}, "rejected"),
        ("part-ii", {"share": "3/8"}, "passed"),
        ("part-ii", {"bound": "(4 - 2*sqrt(2))*E0/s"}, "passed"),
        ("part-ii", {"bound": "1.17*E0/s"}, "rejected"),
    ],
)
def test_the_flows_accept_the_sharp_constants_and_no_better(node_id, replacement, status):
    (check,) = checks_of(node_of("lazy-training", node_id))
    assert run_check(check.replacing(replacement)).status == status


def test_putting_the_printed_radius_back_is_refuted(tmp_path):
    shutil.copytree(Path(theorem.__file__).parent, tmp_path / "misprinted")
    source = tmp_path / "misprinted" / "lazy_training" / "notation.py"
    text = source.read_text(encoding="utf-8")
    assert text.count("s/(2*L)") == 1
    source.write_text(text.replace("s/(2*L)", "s**2/(2*L*n)"), encoding="utf-8")
    (tmp_path / "paper.py").write_text("from misprinted.lazy_training import document\n")
    command = [sys.executable, "-m", "proofkit", "verify", "paper.py", "--only", "radius", "--json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 1, done.stderr
    step = next(node for node in json.loads(done.stdout)["nodes"] if node["id"] == "radius")
    (witness,) = [claim["witness"] for claim in step["claims"] if claim["verdict"] == "refuted"]
    s, L, E0, n = (Fraction(witness[name]) for name in ("s", "L", "E0", "n"))
    assert s**2 / 4 >= L * E0
    assert 2 * E0 / s > s**2 / (2 * L * n)
