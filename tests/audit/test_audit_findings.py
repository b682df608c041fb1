"""What the audit finds in documents of claims."""

import json
import re
import shlex
from dataclasses import replace
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest
from click.testing import CliRunner

import proofkit
from proofkit import Document, Slip, fact, hypothesis, step, theorem
from proofkit.cli import commands
from theorem import load

DOCUMENTS = Path(__file__).parents[1] / "documents"


@cache
def audited(name):
    return proofkit.audit(DOCUMENTS / name)


def audit(*nodes, **variables):
    return proofkit.audit(Document("A proof", nodes, variables))


def found(results):
    return {(finding.kind, finding.node, finding.about) for finding in results.findings}


def run(command):
    return CliRunner().invoke(commands, shlex.split(command)[1:])


def test_descent_has_exactly_its_three_faults():
    assert found(audited("descent.toml")) == {
        ("unneeded-hypothesis", "descent", "small"),
        ("unused-citation", "descent", "ratio"),
        ("slack", "descent", None),
    }


def test_a_needed_hypothesis_comes_with_a_counterexample():
    needs = {n.hypothesis: n for n in audited("descent.toml").necessities if n.node == "descent"}
    assert needs["rate"].outcome == needs["smooth"].outcome == "breaks the conclusion"
    point = {
        name: Fraction(value) for name, value in re.findall(r"(\w+) = ([-\d/]+)", needs["rate"].evidence)
    }
    assert point["eta"] * point["L"] > 1
    assert point["drop"] < point["eta"] * point["g"] ** 2 / 4


def test_slack_brackets_the_best_constant():
    (finding,) = (f for f in audited("descent.toml").findings if f.kind == "slack")
    holds, refuted = map(Fraction, re.search(r"between (\S+) and (\S+):", finding.message).groups())
    assert 1.8 < refuted < 2 <= holds < 2.2


def test_each_command_reproduces_its_finding(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for finding in audited("descent.toml").findings:
        verdicts = [run(line).output.split()[0] for line in finding.command.splitlines()]
        assert verdicts == (["certified", "refuted"] if finding.kind == "slack" else ["certified"])
    (finding,) = audited("missing_citation.toml").findings
    assert (finding.kind, finding.node, finding.about) == ("missing-citation", "square", "small")
    assert "holds with small" in run(finding.command).output


def test_no_constant_is_improved_on_the_strength_of_a_refuted_premise():
    assert found(audited("downstream.toml")) == {("unused-citation", "square", "mean")}


def test_a_sharp_argument_has_no_findings():
    assert found(audited("radius_corrected.toml")) == set()


def test_false_mutants_are_killed_and_true_ones_hold():
    slips = [Slip("a quarter for a half", {"/2": "/4"})]
    results = audit(
        fact("mean", "", "a*b <= (a**2 + b**2)/2", variables={"a": "real", "b": "real"}, slips=slips)
    )
    outcomes = {mutant.change: mutant.outcome for mutant in results["mean"].mutants}
    assert outcomes["strictness: a*b < (a**2 + b**2)/2"] == "killed"
    assert outcomes["slip: a quarter for a half"] == "killed"
    assert outcomes["constant: a*b <= 2*((a**2 + b**2)/2)"] == "holds"


def test_a_mutant_that_prose_may_excuse_is_not_killed():
    chance = hypothesis("chance", "$p$ is a probability.")
    results = audit(chance, step("square", "", "p**2 >= 0", uses=[chance]), p="real")
    assert {mutant.outcome for mutant in results["square"].mutants} <= {"inconclusive", "holds"}
    assert found(results) == set()


def test_a_hypothesis_that_enters_through_a_cited_step_is_not_called_unneeded():
    big = hypothesis("big", "", "x >= 1")
    square = step("square", "", "x**2 >= 1", uses=[big])
    results = audit(big, square, step("fourth", "", "x**4 >= 1", uses=[big, square]), x="real")
    assert "big" not in {about for _, _, about in found(results)}


def test_a_citation_that_brings_a_needed_hypothesis_is_not_called_unused():
    big = hypothesis("big", "", "x >= 1")
    square = step("square", "", "x**2 >= 1", uses=[big])
    assert found(audit(big, square, step("cube", "", "x**3 >= 1", uses=[square]), x="real")) == set()


def test_a_premise_may_serve_the_unchecked_part():
    big = hypothesis("big", "", "x >= 1")
    results = audit(big, step("part", "", "x**2 >= 0", uses=[big], unchecked="The limit."), x="real")
    assert found(results) == {("unchecked", "part", None)}


def test_local_hypotheses_are_dropped_too():
    node = fact("cube", "", "x**3 >= 0", variables={"x": "real"}, given=["x >= 0", "x <= 5"])
    results = audit(node)
    assert found(results) == {("unneeded-hypothesis", "cube", "x <= 5")}
    assert [n.outcome for n in results.necessities] == ["breaks the conclusion", "not needed"]


def test_unchecked_results_are_ranked_by_what_they_carry():
    results = audit(
        fact("spare", "Words."),
        fact("root", "Words."),
        step("middle", "Words.", uses=["root"]),
        theorem("main", "Words.", uses=["middle"]),
    )
    unchecked = [finding for finding in results.findings if finding.kind == "unchecked"]
    assert [finding.node for finding in unchecked] == ["root", "middle", "spare", "main"]
    assert "carries 2 results, including main" in unchecked[0].message
    assert {node for kind, node, _ in found(results) if kind == "unused-citation"} == {"spare"}


@pytest.mark.parametrize(
    ("name", "code"), [("descent.toml", 0), ("downstream.toml", 1), ("missing_citation.toml", 3)]
)
def test_verdicts_decide_the_exit_code_and_the_jobs_change_nothing(tmp_path, name, code):
    ran = run(
        shlex.join(
            ["proofkit", "audit", str(DOCUMENTS / name), "--out", str(tmp_path), "--json", "--jobs", "1"]
        )
    )
    assert ran.exit_code == code
    printed = json.loads(ran.output)
    assert [f["message"] for f in printed["findings"]] == [f.message for f in audited(name).findings]
    for node in printed["nodes"]:
        assert [m["outcome"] for m in node["mutants"]] == [
            m.outcome for m in audited(name)[node["id"]].mutants
        ]
    review = (tmp_path / "referee.md").read_text(encoding="utf-8")
    assert all(finding["command"] in review for finding in printed["findings"])


def test_only_attacks_one_node():
    results = proofkit.audit(DOCUMENTS / "descent.toml", only="ratio")
    assert [(node.id, bool(node.mutants)) for node in results] == [("convex", False), ("ratio", True)]


def test_a_dask_cluster_finds_the_same():
    distributed = pytest.importorskip("distributed")
    loopback = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=loopback
    ) as cluster:
        spread = proofkit.audit(DOCUMENTS / "descent.toml", scheduler=cluster.scheduler_address)
    alone = audited("descent.toml")
    assert spread.findings == alone.findings
    assert [node.mutants for node in spread] == [node.mutants for node in alone]


def test_a_line_of_a_proof_is_not_blamed_for_the_premises_that_it_inherits():
    big = hypothesis("big", "", "x >= 1")
    line = replace(step("main/1", "", "x**2 >= 0", uses=[big], given=["x <= 5"]), part_of="main")
    assert found(audit(big, line, theorem("main", "", "x**3 >= 1", uses=[big, line]), x="real")) == set()


def test_an_example_gets_no_generated_mutants():
    example = fact("example", "", "Exists(2*x < -1, (x, 'real'))")
    negative = hypothesis("negative", "", "2*x < -1", uses=["example"])
    assert audit(example)["example"].mutants
    results = audit(example, negative, step("small", "", "x < 0", uses=["negative"]), x="real")
    assert results["small"].verdict == "certified" and not results["example"].mutants


@pytest.mark.thorough
@pytest.mark.parametrize(("outlined", "outcome"), [(True, "killed"), (False, "inconclusive")])
def test_a_slip_beside_an_example_is_killed_only_if_the_search_proves_the_original(outlined, outcome):
    def altered(node):
        bare = node.id == "forward" and not outlined
        return replace(node, claims=[replace(node.claims[0], outline=())]) if bare else node

    document = load("ntk-limit")
    results = proofkit.audit(replace(document, nodes=[*map(altered, document.nodes)]), only="forward")
    assert results["forward"].verdict == "certified"
    assert [mutant.outcome for mutant in results["forward"].mutants] == [outcome]
