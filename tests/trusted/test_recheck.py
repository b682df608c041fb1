"""A certificate is accepted as it was written, and rejected after any edit that matters."""

import copy
import json
import random
import subprocess
import sys

import pytest

from proofkit import (
    Document,
    Exact,
    InputError,
    Note,
    erratum,
    fact,
    hypothesis,
    measured,
    recheck,
    step,
    verify,
)

pytestmark = pytest.mark.usefixtures("small_budget")


@measured("Two is two")
def two(run):
    yield Exact("two", 2, "==", 2)


NODES = [
    hypothesis("H", "", "0 <= x <= 1"),
    hypothesis("aside", "", "y > 3"),
    hypothesis("prose", "Words."),
    step("square", "", "x**2 <= x", uses="H", notes=[Note("Also.", ["x <= 2"])]),
    erratum("E", "", "r <= 1", printed="r < 1", uses=["square", "aside"]),
    fact("python", "", two),
]
DOCUMENT = Document("A proof", NODES, {"x": "real", "y": "real"}, {"r": "x**2"})


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    verify(DOCUMENT, out=folder)
    return folder / "certificate.json"


@pytest.fixture
def replay(path, tmp_path):
    """Recheck the certificate after an edit of its data, or of its text wherever that occurs."""

    def after(edit, document=None):
        text = path.read_text()
        if callable(edit):
            data = json.loads(text)
            edit({node["id"]: node for node in data["nodes"]} | {"": data})
            edited = json.dumps(data)
        else:
            assert edit[0] in text
            edited = text.replace(*edit)
        (tmp_path / "edited.json").write_text(edited)
        return recheck(tmp_path / "edited.json", document)

    return after


def test_a_certificate_is_accepted_with_what_it_rests_on(path):
    replayed = recheck(path, DOCUMENT)
    assert replayed.accepted
    assert (replayed["E"].verdict, replayed["E"].rests_on) == ("certified", ["H", "aside"])
    assert replayed["E"].printed.witness["x"] == "1"


def test_the_command_says_what_is_given_and_what_it_did_not_replay(cli, path):
    done = cli("recheck", path)
    assert done.exit_code == 0
    assert "given H" in done.stdout
    assert "python: Two is two" in done.stdout
    assert [entry["node"] for entry in json.loads(cli("recheck", path, "--json").stdout)["not_replayed"]] == [
        "python"
    ]


def test_recheck_loads_no_solver(path):
    # The second replay loads in this process what the first one loads in its worker.
    script = (
        "import sys, proofkit; assert proofkit.recheck(sys.argv[1]).accepted; "
        "from proofkit.trusted import certificate, recheck; "
        "assert recheck.recheck(certificate.decode(open(sys.argv[1], 'rb').read())).accepted; "
        "print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True, check=True)
    heavy = {"sympy", "numpy", "scipy", "z3", "highspy", "networkx", "proofkit.search", "proofkit.runner"}
    assert not heavy & set(loaded.stdout.split())


def blocked_by_prose(nodes):
    nodes["E"]["uses"].append("prose")
    for claim in (*nodes["E"]["claims"], *nodes["E"]["printed"]["claims"]):
        claim["premises"].insert(2, "prose")


def certified_in_python(nodes):
    nodes["python"]["verdict"] = nodes["python"]["claims"][0]["verdict"] = "certified"


def step_called_cited(nodes):
    nodes["square"]["verdict"] = nodes["square"]["claims"][0]["verdict"] = "cited"


@pytest.mark.parametrize(
    "edit",
    [
        ("x**2 <= x", "x**2 >= x"),
        ("x**2 <= x", "x**2 < x"),
        ("x <= 1", "x <= 3"),
        ("x <= 2", "x <= 0"),
        ("r < 1", "r < 2"),
        ("y > 3", "y < 3"),
        ('"r": "x**2"', '"r": "2*x**2"'),
        ("x**2 <= x", "__import__('os')"),
        lambda nodes: nodes["square"]["claims"][0].update(claim="x**2 <= x/2"),
        lambda nodes: nodes["square"]["claims"][0].update(given=[]),
        lambda nodes: nodes["square"]["claims"][0].update({"for": {"x": "int"}}),
        lambda nodes: nodes["square"]["claims"][0].update(premises=[]),
        lambda nodes: nodes["square"]["claims"][0]["evidence"].pop("point"),
        lambda nodes: nodes["square"]["claims"][0]["evidence"].update(proof=None),
        lambda nodes: nodes["square"].update(claims=[]),
        lambda nodes: nodes["square"].update(uses=[]),
        lambda nodes: nodes["square"].update(uses=["H", "E"]),
        lambda nodes: nodes["square"].update(kind="lemma"),
        lambda nodes: nodes["square"].update(kind="axiom"),
        lambda nodes: nodes["prose"].update(id="H"),
        lambda nodes: nodes["prose"].update(verdict="certified"),
        lambda nodes: nodes["E"].update(printed=None),
        lambda nodes: nodes["E"]["printed"]["claims"][0]["evidence"].pop("aside"),
        lambda nodes: nodes[""].update(nodes=[]),
        blocked_by_prose,
        certified_in_python,
        step_called_cited,
    ],
)
def test_an_edit_is_rejected(replay, edit):
    assert not replay(edit).accepted


def test_a_proof_from_premises_that_nothing_meets_is_rejected(tmp_path):
    nodes = [hypothesis("H", "", "x >= 0"), step("S", "", "x**2 >= 0", uses="H")]
    verify(Document("", nodes, {"x": "[0, 1]"}), out=tmp_path)
    path = tmp_path / "certificate.json"
    path.write_text(path.read_text().replace('"x >= 0"', '"x >= 2"'))
    assert not recheck(path).accepted


@pytest.mark.parametrize(
    "edit",
    [
        lambda nodes: nodes[""]["nodes"].pop(),
        lambda nodes: nodes[""].update(only="nothing", nodes=nodes[""]["nodes"][:-1]),
        lambda nodes: nodes["python"].update(id="renamed"),
        lambda nodes: nodes["prose"].update(text="Other words."),
        lambda nodes: nodes[""]["vars"].update(z="real"),
        lambda nodes: nodes[""]["define"].update(z="1"),
    ],
)
def test_a_sound_certificate_of_another_document_is_told_apart(replay, edit):
    assert replay(edit).accepted
    assert not replay(edit, DOCUMENT).accepted


def test_a_run_of_one_node_is_accepted_as_that(tmp_path):
    verify(DOCUMENT, only="square", out=tmp_path)
    replayed = recheck(tmp_path / "certificate.json", DOCUMENT)
    assert (replayed.accepted, replayed.results.only) == (True, "square")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "well-formed"),
        ("[]", "not a proofkit certificate"),
        ("[" * 100_000, "well-formed"),
        ('{"format": "proofkit-certificate", "version": 3}', "version is 3"),
        (" " * (64 * 2**20 + 1), "larger than the limit"),
    ],
    ids=["cut", "other", "deep", "newer", "huge"],
)
def test_what_is_no_certificate_is_bad_input(tmp_path, text, message):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(InputError, match=message):
        recheck(tmp_path / "bad.json")


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def test_damage_never_crashes_the_reader_or_changes_what_is_accepted(path, tmp_path):
    rng, original = random.Random(0), json.loads(path.read_text())
    junk = [None, True, -1, 10**30, 1.5, "", "x", "1/0", "certified", [], [[]], {}, {"x": None}]
    outcomes = set()
    for _ in range(400):
        data = copy.deepcopy(original)
        holder, key = rng.choice(list(places(data)))
        donor, other = rng.choice(list(places(original)))
        if rng.random() < 0.2:
            del holder[key]
        else:
            holder[key] = rng.choice([rng.choice(junk), donor[other]])
        (tmp_path / "fuzzed.json").write_text(json.dumps(data))
        try:
            replayed = recheck(tmp_path / "fuzzed.json", DOCUMENT)
        except InputError:
            outcomes.add("refused")
            continue
        outcomes.add(replayed.accepted)
        if replayed.accepted:
            certified = {node.id for node in replayed.results if node.verdict == "certified"}
            assert certified == {"square", "E"}
    assert {"refused", False} <= outcomes


def test_a_claim_that_is_slow_to_replay_is_refused(cli, tmp_path):
    cli("check", "x**2 < 0", "--for", "x in real", "--out", ".")
    path, slow = tmp_path / "certificate.json", "Sum(Sum(sin(j*k), (j, 1, 900)), (k, 1, 900)) < x"
    path.write_text(path.read_text().replace("x**2 < 0", slow))
    done = cli("recheck", path, "--timeout", 0.1)
    assert (done.exit_code, done.stdout) == (2, "")
    assert "passed the limit of 0.1 s" in done.stderr


def test_a_rejected_claim_is_not_listed_as_not_replayed(cli, tmp_path):
    cli("check", "x**2 >= 0", "--for", "x in real", "--out", ".")
    path = tmp_path / "certificate.json"
    path.write_text(path.read_text().replace("x**2", "x**3"))
    answer = json.loads(cli("recheck", path, "--json").stdout)
    assert (answer["accepted"], answer["not_replayed"]) == (False, [])
