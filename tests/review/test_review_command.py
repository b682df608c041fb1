import json
import re
import sys
import tomllib

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner

import proofkit
from proofkit.cli import commands
from proofkit.review.batches import examine_batch

PAPER = r"""\title{<script>alert(1)</script>}
\begin{lemma}\label{a}\end{lemma}\begin{proof}
\begin{align} (a + b)^2 &= a^2 + 2ab + b^2 \\
  &= a^2 + 2b(a + b) + b^2 - 4b^2 && \text{<img src=x>} \end{align}
The step is small, so \[ \eta^2 L \le \eta. \]
\end{proof}"""


@pytest.fixture
def run(tmp_path):
    def invoke(paper, *options):
        done = CliRunner().invoke(
            commands, ["review", str(paper), "--jobs=1", f"--out={tmp_path / 'out'}", *options]
        )
        assert done.exception is None or isinstance(done.exception, SystemExit)
        return done

    return invoke


def statuses(done):
    return [step["status"] for step in json.loads(done.stdout)["steps"]]


def test_every_output(write, run, tmp_path):
    paper, out = write(PAPER), tmp_path / "out"
    done = run(paper, "--json")
    steps = json.loads(done.stdout)["steps"]
    assert done.exit_code == 3 and statuses(done) == ["certified", "suspect", "open"]
    assert [(step["id"], step["file"], step["line"]) for step in steps][1] == ("a/2", "paper.tex", 4)
    assert {"tex", "claim", "for", "given", "uses", "provided", "needs", "repair", "witness"} <= steps[
        0
    ].keys()
    assert run(paper).stdout.startswith("paper.tex:4: suspect")
    assert (out / "referee.md").read_text().split("\n")[2].startswith("## Suspect: `paper.tex:4`")
    page = BeautifulSoup((out / "report.html").read_text(), "html.parser")
    assert page.select(".step.suspect math") and len(page.select("script, img")) == 1
    assert "<script" not in (out / "referee.md").read_text()
    assert not any(str(tmp_path) in file.read_text() for file in out.iterdir())
    replayed = proofkit.recheck(out / "certificate.json")
    assert replayed.accepted and replayed["a/1"].verdict == "certified"
    assert replayed["a/2"].printed.verdict == "refuted" and replayed["a/2"].verdict == "certified"


def test_a_second_run_redoes_only_what_changed(write, tmp_path):
    first, second = (proofkit.review(write(PAPER), out=tmp_path, jobs=1) for _ in range(2))
    assert first.searches > second.searches == 0 and first.steps == second.steps
    third = proofkit.review(write(PAPER + r"\begin{proof}\[ 2z = z + z \]\end{proof}"), out=tmp_path, jobs=1)
    assert third.searches == 1


def test_a_remembered_verdict_is_replayed(write, tmp_path):
    proofkit.review(write(PAPER), out=tmp_path, jobs=1)
    memory = json.loads((tmp_path / "settled.json").read_text())
    proof = next(entry for entry in memory["claims"].values() if "proof" in entry)
    (tmp_path / "settled.json").write_text(
        json.dumps({**memory, "claims": dict.fromkeys(memory["claims"], proof)})
    )
    again = proofkit.review(write(PAPER), out=tmp_path, jobs=1)
    assert [step.status for step in again] == ["certified", "suspect", "open"]


def test_an_open_step_is_examined_again_when_its_facts_change(write, tmp_path):
    assert proofkit.review(write(PAPER), out=tmp_path, jobs=1).steps[-1].status == "open"
    mended = PAPER.replace(r"\end{lemma}", r"Suppose $\eta \le 1/L$.\end{lemma}")
    assert proofkit.review(write(mended), out=tmp_path, jobs=1).steps[-1].status == "certified"


def test_a_step_that_stops_its_worker_costs_no_other_its_result(write, monkeypatch):
    def fails_at_the_second(paper, positions, barred):
        for report in examine_batch(paper, positions, barred):
            yield report
            if positions[len(report.outcomes) :][:1] == [1]:
                raise MemoryError

    monkeypatch.setattr(sys.modules["proofkit.review.run"], "examine_batch", fails_at_the_second)
    review = proofkit.review(write(PAPER), jobs=1)
    assert [step.status for step in review] == ["certified", "unread", "open"]
    assert "paper.tex:4: this step was not checked" in review.warnings[0]


def test_the_notation_file_is_the_users(write, run, tmp_path):
    paper, file = write(PAPER), tmp_path / "out" / "notation.toml"
    run(paper)
    assert tomllib.loads(file.read_text())["symbols"][r"\eta"]["domain"] == "real"
    corrected = file.read_text().replace("facts = []", r"facts = ['\eta \le 1/L']").replace("false", "true")
    file.write_text(
        corrected.replace(r"""'\eta' = { domain = "real""", r"""'\eta' = { domain = "(0, oo)""").replace(
            """'L' = { domain = "real""", """'L' = { domain = "(0, oo)"""
        )
    )
    before = file.read_text()
    done = run(paper, "--json")
    assert done.exit_code == 1 and statuses(done) == ["certified", "refuted", "certified"]
    assert {use["file"] for use in json.loads(done.stdout)["steps"][2]["uses"]} == {"notation.toml"}
    assert file.read_text() == before


def test_the_corrections_for_one_paper_do_not_reach_another(write, run, tmp_path):
    file, other = tmp_path / "out" / "notation.toml", PAPER.replace("<script>alert(1)</script>", "Other's")
    run(write(PAPER))
    run(write(other))
    assert tomllib.loads(file.read_text())["paper"].startswith("Other")
    for edit in ("facts = [] # to ask the authors", r"facts = ['\eta^2 L \le \eta']"):
        file.write_text(edited := re.sub("facts = .*", lambda _, edit=edit: edit, file.read_text()))
        done = run(write(PAPER))
        assert done.exit_code == 2 and "corrections for “Other" in done.output and file.read_text() == edited
    assert statuses(run(write(PAPER), f"--notation={file}", "--json"))[2] == "certified"


def test_a_fact_for_one_result_is_read_as_that_result_uses_its_letters(write, run, tmp_path):
    # Alone, x^n would be taken for an iterate.
    powers = r"\begin{lemma}\label{a}\end{lemma}\begin{proof} So \[ 2 x^n + x \le 6 + x \] \end{proof}"
    (tmp_path / "mine.toml").write_text("format = 1\nfacts = [{ says = 'x^n \\le 3', in = 'a' }]")
    done = run(write(powers), f"--notation={tmp_path / 'mine.toml'}", "--json")
    assert statuses(done) == ["certified"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("format = 2", "its format is 2"),
        ("format = 1\n[symbols]\nx = { domain = 'big' }", "mine.toml:3: 'big' is not a domain"),
        ("format = 1\n[symbols]\n'x + y' = { domain = 'real' }", "mine.toml:3: x + y is not one symbol"),
        ("format = 1\nfacts = ['x + 1']", "mine.toml:2: x + 1 is not a relation"),
        ("format = 1\nfacts = [{ says = 'x = 1', in = 'b' }]", "no result with the id b"),
        ("format = 1\nfacts = [x < 1]\n[symbols]", "\n    facts = [x < 1]"),
        ("format = 1\nfacts = ['x < 1'\n", "\n    facts = ['x < 1'"),
        ("format = 1\nfact = []", "unknown field `fact`"),
    ],
)
def test_a_bad_notation_file_is_refused_with_its_place(write, run, tmp_path, text, complaint):
    (tmp_path / "mine.toml").write_text(text)
    done = run(write(PAPER), f"--notation={tmp_path / 'mine.toml'}")
    assert done.exit_code == 2 and complaint in done.stderr


def test_only_and_the_exit_codes(write, run):
    assert (
        statuses(done := run(write(PAPER), "--only=a/1", "--json")) == ["certified"] and done.exit_code == 0
    )
    assert run(write(PAPER), "--only=b").exit_code == 2
    assert run(write("No mathematics.")).exit_code == 3


def test_the_users_assumptions_crowd_out_no_fact(write, run, tmp_path):
    step = r"\begin{proof} Since $a \le c$, \[ a + b \le c + b \] \end{proof}"
    idle = [rf"'a + b \le c + b + {n}'" for n in range(1, 40)]
    (tmp_path / "mine.toml").write_text(f"format = 1\nfacts = [{', '.join(idle)}]")
    done = run(write(step), f"--notation={tmp_path / 'mine.toml'}", "--json")
    assert statuses(done) == ["certified"]


def test_a_stray_brace_is_a_warning(write, run):
    done = run(write(r"\begin{proof}" "\n" r"So} \[ x + x = 2x \]\end{proof}"), "--json")
    assert statuses(done) == ["certified"]
    assert json.loads(done.stdout)["warnings"] == ["paper.tex:2: unbalanced braces: this } closes nothing"]


@pytest.mark.parametrize("command", [r"\input{NAME}", r"\InputIfFileExists{NAME}{}{}"])
def test_an_input_from_outside_is_a_warning_and_is_not_read(write, run, tmp_path_factory, command):
    outside = tmp_path_factory.mktemp("elsewhere") / "more.tex"
    outside.write_text(r"\begin{proof}\[ y + y = 2y \]\end{proof}")
    text = r"\begin{proof}\[ x + x = 2x \]\end{proof}" + command.replace("NAME", outside.as_posix())
    done = run(write(text), "--json")
    assert statuses(done) == ["certified"]
    assert json.loads(done.stdout)["warnings"][0].startswith("paper.tex:1: more.tex is hidden or")


def test_a_result_may_begin_within_an_argument(write, run):
    done = run(write(r"\only<2>{\begin{proof} So} \[ x + x = 2x \]\end{proof}"), "--json")
    assert statuses(done) == ["certified"]
    assert len(json.loads(done.stdout)["warnings"]) == 1


def test_a_macro_with_several_optional_arguments(last_step):
    macro = r"\newcommandx\plus[3][usedefault, 1={a}, 3=d]{(#1 + #2 + #3)}"
    step = last_step(macro + r"We have \[ \plus[]{b} - \plus[c]{b}[a] = d - c \]")
    assert step.status == "certified"
