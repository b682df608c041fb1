"""Steps that inherit many hypotheses share one point, and that changes no verdict."""

import json

import pytest

import proofkit
from proofkit import Document, Statement, hypothesis, step
from proofkit.runner.checker import MANY_INHERITED

LAST = MANY_INHERITED + 4
CHAINS = {
    "one variable": ("x0 >= {k}", "x0**2 >= {k}**2", "real"),
    "a variable each": ("x{k} >= x{j} + 1", "x{k} >= x0 + {k}", "real"),
    "equations": ("x{k} == 2*x{j} + 1", "x{k} + 1 == 2**{k}*(x0 + 1)", "real"),
    "vectors": ("norm(x{k}) <= norm(x{j})", "norm(x{k}) <= norm(x0)", "vector(3)"),
}


def chain(kind="a variable each", last=LAST, **replaced):
    """Step k cites the step before it and a hypothesis of its own."""
    assumed, shown, domain = CHAINS[kind]
    nodes = []
    for k in range(1, last + 1):
        uses = [f"h{k}", f"s{k - 1}"][: 1 + (k > 1)]
        nodes.append(hypothesis(f"h{k}", "", replaced.get(f"h{k}", assumed.format(k=k, j=k - 1))))
        nodes.append(step(f"s{k}", "", replaced.get(f"s{k}", shown.format(k=k)), uses=uses))
    return Document("", nodes, {f"x{k}": domain for k in range(last + 1)})


def rechecked(document, folder):
    results = proofkit.verify(document, out=folder, jobs=1, timeout=2)
    replayed = proofkit.recheck(folder / "certificate.json", document)
    assert replayed.rejected == []
    assert [node.verdict for node in replayed.results] == [node.verdict for node in results]
    return results


@pytest.mark.parametrize("kind", CHAINS)
def test_a_late_step_stores_no_point_and_few_premises(kind, tmp_path):
    results = rechecked(chain(kind), tmp_path)
    assert {node.verdict for node in results if node.kind == "step"} == {"certified"}
    [last] = results[f"s{LAST}"].claims
    assert last.certificate["common_point"] and "point" not in last.certificate
    assert len(last.premises) <= 8
    assert len(results[f"s{LAST}"].rests_on) == LAST


def test_each_further_step_adds_as_much_to_the_certificate(tmp_path):
    def size(last):
        proofkit.verify(chain(last=last), out=tmp_path / str(last), jobs=1)
        return (tmp_path / str(last) / "certificate.json").stat().st_size

    small, middle, large = map(size, (16, 26, 36))
    assert large - middle < 1.05 * (middle - small)


@pytest.mark.parametrize("first", ["x1**2 + x0**2 < 0", "1 > 2"])
def test_an_inherited_hypothesis_that_nothing_meets_costs_the_verdict(first):
    nodes = [hypothesis("h0", "", first)]
    nodes += [hypothesis(f"h{k}", "", f"x0 >= {k}", uses=[f"h{k - 1}"]) for k in range(1, LAST + 1)]
    document = Document("", [*nodes, step("s", "", "x0 > 0", uses=[f"h{LAST}"])], chain().variables)
    assert proofkit.verify(document, jobs=1, timeout=1)["s"].verdict == "undecided"


def test_a_contradiction_between_distant_hypotheses_costs_the_verdict(tmp_path):
    results = rechecked(chain("one variable", **{f"h{LAST}": "x0 <= 0", f"s{LAST}": "x0 <= 1"}), tmp_path)
    assert [results[f"s{k}"].verdict for k in (LAST - 1, LAST)] == ["certified", "undecided"]


def test_a_false_late_step_is_refuted_at_a_point_that_meets_all_its_premises(tmp_path):
    results = rechecked(chain("one variable", **{f"s{LAST}": f"x0 > {LAST}"}), tmp_path)
    assert results[f"s{LAST}"].claims[0].witness == {"x0": str(LAST)}


def test_a_step_may_need_a_distant_hypothesis(tmp_path):
    results = rechecked(chain(**{f"s{LAST}": "x9 >= x7 + 2"}), tmp_path)
    assert list(results[f"s{LAST}"].claims[0].needs) == ["h8", "h9"]


@pytest.mark.parametrize(
    "claim",
    [Statement("x0 <= 0", given=["x0 <= 0"]), Statement("t <= 0", {"t": "[x0, 0]"})],
    ids=["given", "domain"],
)
def test_conditions_of_its_own_need_a_point_of_its_own(claim):
    results = proofkit.verify(chain("one variable", **{f"s{LAST}": claim}), jobs=1, timeout=1)
    assert results[f"s{LAST}"].verdict == "undecided"


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """With a hypothesis at the end that no step inherits."""
    document, folder = chain(), tmp_path_factory.mktemp("chain")
    nodes = [*document.nodes, hypothesis("other", "", "x0 >= 0")]
    proofkit.verify(Document("", nodes, document.variables), out=folder, jobs=1)
    return (folder / "certificate.json").read_text(encoding="utf-8")


def last_step(data):
    return data["nodes"][-2]


def with_given(data):
    last_step(data)["given"] = ["x0 > x0"]
    [claim] = last_step(data)["claims"]
    claim["given"].insert(0, "x0 > x0")
    claim["evidence"]["from"] = [position + 1 for position in claim["evidence"]["from"]]


UNSERVED = "the common point is not shown to meet all its premises"
FORGERIES = {
    "no point": (lambda data: data.pop("common_point"), UNSERVED),
    "a missed hypothesis": (
        lambda data: data["common_point"]["evidence"]["point"].update(x3="-100"),
        "the common point: `x3 >= x2 + 1` is false",
    ),
    "a variable left out": (
        lambda data: data["common_point"]["evidence"]["point"].pop("x3"),
        "one value to each variable",
    ),
    "an inherited hypothesis left out": (lambda data: data["common_point"]["meets"].remove("h2"), UNSERVED),
    "a cited step left out": (lambda data: data["common_point"]["meets"].remove(f"s{LAST - 1}"), UNSERVED),
    "an unknown node": (lambda data: data["common_point"]["meets"].append("nobody"), "the common point: "),
    "a hypothesis of its own": (with_given, UNSERVED),
    **{
        f"assumes {name}": (
            lambda data, name=name: last_step(data)["claims"][0]["premises"].append(name),
            f"{name} is not among its premises",
        )
        for name in ("other", "s3", f"s{LAST}", "nobody")
    },
}


@pytest.mark.parametrize(("forge", "reason"), FORGERIES.values(), ids=FORGERIES)
def test_a_forged_common_point_is_rejected(stored, forge, reason, tmp_path):
    forge(data := json.loads(stored))
    (tmp_path / "certificate.json").write_text(json.dumps(data))
    replayed = proofkit.recheck(tmp_path / "certificate.json")
    assert any(reason in fault for fault in replayed.rejected), replayed.rejected
    assert replayed[f"s{LAST}"].verdict == "error"


def test_a_second_run_replays_a_stored_proof_and_replaces_a_wrong_one(stored, tmp_path):
    data = json.loads(stored)
    last_step(data)["claims"][0]["evidence"]["proof"] = [{"rule": "evident"}]
    kept = data["nodes"][-4]["claims"][0]
    kept["evidence"]["from"] = list(range(len(kept["given"])))
    (tmp_path / "certificate.json").write_text(json.dumps(data))
    results = rechecked(chain(), tmp_path)
    assert results[f"s{LAST}"].verdict == "certified"
    assert list(results[f"s{LAST - 1}"].claims[0].needs) == kept["premises"]
