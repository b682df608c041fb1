"""What importing and verifying a paper may read, and what they do to the files that they write."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from proofkit.cli import commands

LEMMA = r"\begin{lemma}\label{a} $x^2 \ge 0$ \end{lemma}"
posix = pytest.mark.skipif(os.name != "posix", reason="uses modes and symbolic links")


@pytest.fixture(autouse=True)
def in_a_repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(".git").mkdir()


def save(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    return Path(name)


def run(*arguments, code=0):
    done = CliRunner().invoke(commands, arguments, catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done.output


def run_printed(output, code=0):
    return run(*shlex.split(re.findall(r"(?m)(?:: |^)proofkit (.*)", output)[-1]), code=code)


def test_every_command_needs_the_root_and_repeats_it():
    save("common/lemma.tex", LEMMA)
    save("my paper/main.tex", r"\input{../common/lemma}")
    document = "my paper/main.toml"
    assert "--root" in run("import", "my paper/main.tex", code=2)
    written = run_printed(run("import", "my paper/main.tex", "--root", "."))
    save(document, Path(document).read_text() + 'claim = "2 < 1"\n')
    assert "refuted" in run_printed(written, code=1)
    for command in (["verify"], ["audit"], ["recheck", "proof-report/certificate.json"]):
        assert "--root" in run(*command, document, code=2)
        assert "refuted" in run(*command, document, "--root", ".", code=1)
    assert "refuted" in run_printed(Path("proof-report/referee.md").read_text(), code=1)


def test_pytest_takes_a_root():
    save("paper/main.tex", LEMMA)
    save("claims/a.toml", 'source = "../paper/main.tex"\n[[node]]\nid = "a"\nclaim = "1 < 2"')
    command = [sys.executable, "-m", "pytest", "claims/a.toml"]
    assert "--root" in subprocess.run(command, capture_output=True, text=True).stdout
    assert (
        "1 passed" in subprocess.run([*command, "--proofkit-root=."], capture_output=True, text=True).stdout
    )


def test_a_document_written_elsewhere_reads_its_paper_and_no_other():
    save("paper/main.tex", LEMMA)
    save("paper/other.tex", LEMMA)
    run_printed(run("import", "paper/main.tex", "--out", "claims/a.toml"))
    save("claims/a.toml", Path("claims/a.toml").read_text().replace("main.tex", "other.tex"))
    assert "outside this document's folder" in run("verify", "claims/a.toml", code=2)


def test_a_paper_gains_nothing_from_the_folder_of_its_document():
    save("mine.tex", LEMMA)
    save("received/main.tex", r"\input{../mine}")
    save("a.toml", 'source = "received/main.tex"')
    assert "outside the paper's folder" in run("verify", "a.toml", code=2)


@pytest.mark.parametrize("name", ["my paper", "-draft", "it's; $HOME"])
def test_printed_commands_can_be_pasted(name):
    save(f"{name}.tex", LEMMA)
    assert "Report:" in run_printed(run_printed(run("import", f"./{name}.tex")))
    assert "Wrote" in run_printed(run("verify", f"./{name}.tex", code=2))
    assert "Report:" in run_printed(run("new", f"./{name} 2.toml"))


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_files_written_again_keep_their_mode(mode):
    save("a.tex", LEMMA)
    paths = [Path("a.toml"), Path("proof-report/report.html")]
    run_printed(run("import", "a.tex", "--out", "a.toml"))
    for path in paths:
        path.chmod(mode)
    run_printed(run("import", "a.tex", "--out", "a.toml"))
    assert [path.stat().st_mode & 0o777 for path in paths] == [mode, mode]


@posix
@pytest.mark.parametrize("paper", ["a.tex", "store/a.tex"])
def test_a_link_stays_and_its_target_is_updated(paper):
    target = save("store/a.toml", 'source = "a.tex"\r\n# mine\r\n')
    save(paper, LEMMA)
    Path("a.toml").symlink_to(target)
    run_printed(run("import", paper, "--out", "a.toml"))
    assert Path("a.toml").is_symlink()
    assert target.read_bytes().startswith(b'source = "a.tex"\r\n# mine\r\n\r\n[[node]]\r\nid = "a"\r\n')


@posix
def test_a_report_is_not_written_through_a_link_that_came_with_the_folder():
    mine = save("mine.txt", "mine")
    Path("proof-report").mkdir()
    Path("proof-report/report.html").symlink_to(mine.absolute())
    run_printed(run("new", "a.toml"))
    assert mine.read_text() == "mine"
