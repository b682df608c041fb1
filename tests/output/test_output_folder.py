"""An output folder holds the results of one run, and all that the user wrote."""

import html
import re
import shlex
import threading
from pathlib import Path

import pytest
from click.testing import CliRunner

import proofkit
from proofkit.cli import commands
from proofkit.model.paths import portable, without_paths
from proofkit.output.folder import publish
from proofkit.output.seals import Author, author_of

DOCUMENT = '[define]\nr = "x/2"\n[[node]]\nid = "a"\nkind = "step"\nfor = {{ x = "(0, oo)" }}\nclaim = "{}"\n'


def run_files(name):
    return {
        "report.html": name,
        "certificate.json": f'{{"format": "proofkit-certificate", "title": "{name}"}}',
    }


def contents(folder):
    return {path.name: path.read_text().split("\n")[0] for path in folder.iterdir()}


def test_what_an_earlier_run_wrote_goes(tmp_path):
    publish(tmp_path, {**run_files("first"), "referee.md": "No check fails."})
    publish(tmp_path, run_files("second"))
    assert contents(tmp_path) == run_files("second")
    publish(tmp_path, {"index.html": "third"})
    assert contents(tmp_path) == {"index.html": "third"}


@pytest.mark.parametrize(
    "edit", [lambda text: f"Mine\n{text}", lambda text: f"{text}Mine", lambda _: "# Referee's notes: mine"]
)
def test_edited_notes_stay_as_they_are(tmp_path, edit):
    publish(tmp_path, {"referee.md": "first"})
    notes = tmp_path / "referee.md"
    notes.write_text(mine := edit(notes.read_text()))
    for name in ("second", "third"):
        publish(tmp_path, {"referee.md": name})
    assert contents(tmp_path)["referee-new.md"] == "third" and len(contents(tmp_path)) == 2
    publish(tmp_path, run_files("fourth"))
    assert notes.read_text() == mine and "referee-new.md" not in contents(tmp_path)


def test_what_may_be_the_users_is_set_aside_and_never_lost(tmp_path):
    (tmp_path / "referee.md").write_text("# Referee's notes: old\n\nSeed 0, proofkit 0.1.0, sympy 1.14.\n")
    (tmp_path / "index.html").write_text("my site")
    publish(tmp_path, {**run_files("first"), "referee.md": "first"}, {"notation.toml": "first"})
    assert contents(tmp_path)["index.html"] == "my site"
    (tmp_path / "report.html").write_text("mine\n" + (tmp_path / "report.html").read_text())
    publish(tmp_path, {**run_files("second"), "index.html": "second"}, {"notation.toml": "second"})
    assert contents(tmp_path) == {
        **run_files("second"),
        **{"index.html": "second", "index-old.html": "my site", "report-old.html": "mine"},
        **{"referee-old.md": "# Referee's notes: old", "notation.toml": "first"},
    }


def test_a_run_that_cannot_write_all_its_files_changes_none(tmp_path):
    publish(tmp_path, {"report.html": "first", "referee.md": "first"})
    (tmp_path / "certificate.json").mkdir()
    with pytest.raises(proofkit.InputError, match="it is a folder"):
        publish(tmp_path, run_files("second"))
    assert [author_of(tmp_path / name) for name in ("report.html", "referee.md")] == [Author.PROOFKIT] * 2


def test_two_runs_do_not_mix_their_files(tmp_path, monkeypatch):
    other, move = threading.Thread(target=publish, args=(tmp_path, run_files("second"))), Path.replace

    def interrupted(draft, path):
        move(draft, path)
        if other.ident is None:
            other.start()
            other.join(0.3)

    monkeypatch.setattr(Path, "replace", interrupted)
    publish(tmp_path, run_files("first"))
    other.join()
    assert contents(tmp_path) == run_files("second")


def test_a_failure_can_be_repeated_from_its_card_and_no_file_names_the_referee(tmp_path, monkeypatch):
    document, out = tmp_path / "jane-doe" / "proof.toml", tmp_path / "out"
    document.parent.mkdir()
    document.write_text(DOCUMENT.format("x**2 < 2*r") + '[[node]]\nid = "b"\nkind = "step"\nuses = ["a"]')
    out.mkdir()
    (out / "referee.md").write_text("Mine")
    monkeypatch.chdir(out)
    done = CliRunner().invoke(commands, ["audit", str(document), "--jobs=1", f"--out={out}"])
    assert done.exit_code == 1 and "you have edited" in done.stderr and "referee-new.md" in done.stdout
    assert not any("jane-doe" in path.read_text() for path in out.iterdir())
    notes = (out / "referee-new.md").read_text()
    assert "proofkit verify proof.toml --only a" in notes and "proof.toml --only b" in notes
    page = (out / "report.html").read_text()
    assert "both sides are" not in page  # the simplest point, 1, is a tie
    assert re.search(r"where</span> <math><mi>r</mi>", page)
    command = shlex.split(html.unescape(re.search('class="command">proofkit (.*?)</pre>', page)[1]))
    assert "--given" in command and CliRunner().invoke(commands, [*command, "--jobs=1"]).exit_code == 1


def test_paths_are_shown_from_here_or_from_the_document(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    assert portable(str(tmp_path / "work/a/b.toml"), str(tmp_path)) == ("a/b.toml", "..")
    assert portable(str(tmp_path / "jane/a/b.toml"), str(tmp_path / "jane")) == ("b.toml", "..")
    assert portable("b.toml", str(tmp_path / "jane")) == ("b.toml", "DIR")
    monkeypatch.setenv("HOME", str(tmp_path / "work/jane"))
    assert portable(str(tmp_path / "work/jane/b.toml"), "") == ("b.toml", "")
    message = r"No file '/home/jane doe/x.csv', nor C:\Users\jane\y.csv; see a/b/c and https://a.org/b/c"
    assert without_paths(message) == "No file 'x.csv', nor y.csv; see a/b/c and https://a.org/b/c"


def test_an_index_and_its_reports_link_to_each_other_and_replace_an_earlier_run(tmp_path, monkeypatch):
    document = proofkit.Document("A", [proofkit.fact("a", "Prose.")])
    monkeypatch.setattr("proofkit.formats.documents.shipped_names", lambda: ["small"])
    monkeypatch.setattr("proofkit.api.load_document", lambda *_: document)
    publish(tmp_path, run_files("first"))
    assert CliRunner().invoke(commands, ["verify", "--all", "--jobs=1", f"--out={tmp_path}"]).exit_code == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["index.html", "small"]
    assert 'href="small/report.html"' in (tmp_path / "index.html").read_text()
    assert 'href="../index.html"' in (tmp_path / "small/report.html").read_text()
