"""`verify`, `check` and `new`: their output, exit codes and messages."""

import errno
import json
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import proofkit

DOCUMENTS = Path(__file__).parents[1] / "documents"
EXPECTED = json.loads((DOCUMENTS / "expected.json").read_text())

pytestmark = pytest.mark.usefixtures("small_budget")


def python(*args, **options):
    return subprocess.run([sys.executable, *args], capture_output=True, text=True, **options)


@pytest.mark.parametrize(("name", "expected"), EXPECTED.items(), ids=EXPECTED)
def test_documents_with_known_answers(cli, name, expected):
    done = cli("verify", DOCUMENTS / name, "--json")
    assert done.exit_code == expected["exit"]
    if done.exit_code == 2:
        assert all(word in done.stderr for word in expected["message"])
        assert not done.stdout
        return
    nodes = {node["id"]: node for node in json.loads(done.stdout)["nodes"]}
    for key, field in (("verdicts", "verdict"), ("rests_on", "rests_on")):
        assert {node_id: nodes[node_id][field] for node_id in expected.get(key, ())} == expected.get(key, {})
    assert expected.get("report_lacks", "\0") not in Path("proof-report/report.html").read_text()
    assert proofkit.recheck("proof-report/certificate.json", DOCUMENTS / name).accepted


def test_jobs_change_nothing(cli):
    one, three = (cli("verify", DOCUMENTS / "downstream.toml", "--json", "--jobs", jobs) for jobs in (1, 3))
    assert one.stdout == three.stdout


def test_new_writes_a_certified_document_and_never_overwrites(cli):
    assert cli("new", "mine.toml").exit_code == 0
    assert cli("verify", "mine.toml", "--require", "certified").exit_code == 0
    Path("mine.toml").write_text(
        Path("mine.toml").read_text().replace("... >= eta*g**2/2", "... >= eta*g**2/1")
    )
    assert cli("new", "mine.toml").exit_code == 2
    assert cli("verify", "mine.toml").exit_code == 1


def test_a_short_assumption_is_shown_and_a_folder_stands_for_its_certificate(cli):
    cli("new", "mine.toml")
    assert "Hypothesis: eta*L <= 1 (carries 1 result)" in cli("verify", "mine.toml").stdout
    assert "Hypothesis: <math" in Path("proof-report/report.html").read_text(encoding="utf-8")
    assert "Accepted 2 claims" in cli("recheck", "proof-report").stdout


def test_require_skips_assumptions_but_not_prose_steps(cli):
    Path("doc.toml").write_text('[[node]]\nid = "A"\nkind = "axiom"\n[[node]]\nid = "S"\nkind = "step"\n')
    assert cli("verify", "doc.toml").exit_code == 0
    assert cli("verify", "doc.toml", "--require", "tested", "--only", "A").exit_code == 0
    done = cli("verify", "doc.toml", "--require", "tested")
    assert done.exit_code == 3
    assert "Weaker than the required tested: S" in done.stdout


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["verify", "nothing"], "unknown document nothing"),
        (["verify", "nothing.toml"], "cannot read nothing.toml"),
        (["verify", "paper.tex"], "proofkit import"),
        (["verify", "proof.md"], "proofkit review proof.md"),
        (["verify", DOCUMENTS / "descent.toml", "--only", "yung"], "did you mean young"),
        (["verify", DOCUMENTS / "descent.toml", "--out", DOCUMENTS / "descent.toml" / "out"], "not a folder"),
        (["verify", "--all", "barron"], "--all"),
        (["check"], "CLAIM"),
        (["check", "E[x] > 0"], "`x` is not declared"),
        (["check", "x > 0", "--for", "x"], "x in real"),
        (["check", "x > 0", "--for", "x in real", "--for", "x in int"], "twice"),
        (["check", "1 > 0", "--timeout", "nan"], "timeout"),
        (["check", "9**9**9**9 > 0"], "too large"),
    ],
)
def test_bad_input_gives_one_message(cli, args, message):
    done = cli(*args)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_a_full_disk_damages_neither_file(cli, monkeypatch):
    cli("verify", DOCUMENTS / "radius_corrected.toml")
    before = {path: path.read_bytes() for path in Path("proof-report").iterdir()}
    room = [None]

    def fsync(descriptor):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        room.pop()

    monkeypatch.setattr(os, "fsync", fsync)
    done = cli("verify", DOCUMENTS / "radius_as_printed.toml")
    assert done.exit_code == 2
    assert "No space left" in done.stderr
    assert {path: path.read_bytes() for path in Path("proof-report").iterdir()} == before


@pytest.mark.parametrize(
    ("claim", "code", "verdict"),
    [("-x**2 <= 0", 0, "certified"), ("0 <= x**2 <= 1", 1, "refuted"), ("x/x == 1", 3, "undecided")],
)
def test_check_and_its_certificate(cli, claim, code, verdict):
    done = cli("check", claim, "--for", "x, y in real", "--json", "--out", "out")
    answer = json.loads(done.stdout)
    assert (done.exit_code, answer["claim"], answer["verdict"]) == (code, claim, verdict)
    assert set(answer["witness"]) == (set() if verdict == "certified" else {"x", "y"})
    replayed = proofkit.recheck("out/certificate.json")
    assert (replayed.accepted, replayed["claim"].verdict) == (True, verdict)


def test_one_bad_line_loses_no_other(cli):
    good = {"id": "a", "claim": "x > 0", "for": {"x": "real"}, "given": "x > 1", "why": "mine"}
    lines = [
        json.dumps(good).encode(),
        b'{"id": "cut',
        b"",
        b'{"id": "latin", "claim": "\xe9 > 0"}',
        b'{"id": "typo", "claim": "x > 0", "for": {"x": "real"}, "givens": ["x > 1"]}',
        b'{"id": "syntax", "claim": "1/2x > 0", "for": ["x in real"]}',
        b'{"id": "a", "claim": "x > 0", "for": ["x in real"], "given": null}',
    ]
    Path("claims.jsonl").write_bytes(b"\xef\xbb\xbf" + b"\r\n".join(lines))
    done = cli("check", "--file", "claims.jsonl", "--json", "--out", "out")
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert [answer["verdict"] for answer in answers] == ["certified", *["error"] * 4, "refuted"]
    assert [answer["id"] for answer in answers] == ["a", None, None, "typo", "syntax", "a"]
    assert done.exit_code == 2
    assert "line 5: unknown key `givens`" in done.stderr
    assert [node.id for node in proofkit.recheck("out/certificate.json").results] == ["a", "a (line 7)"]


def test_a_python_document_imports_its_neighbours(cli):
    Path("neighbour_of_document.py").write_text("BOUND = 'x**2 >= 0'")
    Path("doc.py").write_text(
        "from proofkit import *\nfrom neighbour_of_document import BOUND\nprint('noise')\n"
        "proof = Document('', [fact('F', '', BOUND)], {'x': 'real'})"
    )
    assert json.loads(cli("verify", "doc.py", "--json").stdout)["nodes"][0]["verdict"] == "certified"
    Path("doc.py").write_text("\n1/0")
    assert "doc.py, line 2: ZeroDivisionError" in cli("verify", "doc.py").stderr


def test_files_in_the_working_folder_are_never_run(tmp_path):
    for name in ("theorem", "networkx", "click", "flint"):
        (tmp_path / f"{name}.py").write_text("open('ran', 'w')")
    done = python("-m", "proofkit", "verify", "--only", "A1", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert not (tmp_path / "ran").exists()


def test_help_has_examples_and_loads_nothing_heavy(cli):
    from proofkit.cli import commands

    for name in commands.list_commands(None):
        assert f"  proofkit {name}" in cli(name, "--help").stdout
    imported = {
        line.split()[-1] for line in python("-X", "importtime", "-m", "proofkit", "-h").stderr.splitlines()
    }
    assert "click" in imported
    assert not imported & {"numpy", "sympy", "flint", "networkx", "jinja2", "mpmath", "scipy"}


def test_all_writes_an_index_and_prints_a_list(cli, monkeypatch):
    claims = {"first": "1 < 2", "second": "2 < 1"}
    shipped = import_module("proofkit.formats.shipped")
    monkeypatch.setattr(shipped, "SHIPPED", claims)
    monkeypatch.setattr(
        shipped, "load", lambda name: proofkit.Document(name, [proofkit.fact("F", "", claims[name])])
    )
    done = cli("verify", "--all", "--json")
    assert [results["nodes"][0]["verdict"] for results in json.loads(done.stdout)] == ["certified", "refuted"]
    assert done.exit_code == 1
    for name in claims:
        assert f'href="{name}/report.html"' in Path("proof-report/index.html").read_text()
        assert Path("proof-report", name, "certificate.json").exists()
