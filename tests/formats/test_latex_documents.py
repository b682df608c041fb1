import re
import tomllib

import pytest
from click.testing import CliRunner

import proofkit
from proofkit.cli.import_paper import command
from proofkit.formats.documents import load_document
from proofkit.language import InputError

PAPER = r"""\title{Squares}
\begin{lemma}\label{sq} \[ x^2 \ge 0 \] We need it for \ref{sum}. \end{lemma}
\begin{lemma}\label{sum} $(a+b)^2 \le 2a^2 + 2b^2$. \end{lemma}
\begin{proof} By \ref{sq},
\begin{align}
  (a+b)^2 &= a^2 + 2ab + b^2 \\
          &\le a^2 + 2b^2.
\end{align}
\end{proof}
"""


class Project:
    def __init__(self, paper):
        self.paper, self.toml = paper, paper.with_suffix(".toml")
        self.reimport()

    def reimport(self):
        CliRunner().invoke(command, [str(self.paper), "--out", str(self.toml)], catch_exceptions=False)
        return self.toml.read_text()

    def edit(self, path, old, new):
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))

    def add(self, name, text):
        self.edit(self.toml, f'id = "{name}"\n', f'id = "{name}"\n{text}\n')

    def confirm_suggestions(self):
        self.toml.write_text(re.sub(r"(?m)^# (claim|for|uses) =", r"\1 =", self.toml.read_text()))

    @property
    def nodes(self):
        return {node.id: node for node in load_document(str(self.toml)).nodes}


@pytest.fixture
def project(write):
    return Project(write(PAPER))


def test_a_fresh_document_checks_nothing_and_reads_the_paper(project):
    assert tomllib.loads(project.toml.read_text())["source"] == "paper.tex"
    nodes = project.nodes
    assert [(node.id, node.place, list(node.mentions)) for node in nodes.values()] == [
        ("sq", "paper.tex:4", ["sum"]),
        ("sum", "paper.tex:5", ["sq"]),
    ]
    assert not any(node.claims or node.uses or node.warnings for node in nodes.values())
    assert project.toml.read_text() == project.reimport()


def test_confirmed_suggestions_find_the_false_line(project):
    project.confirm_suggestions()
    results = proofkit.verify(str(project.toml), jobs=1)
    verdicts = {node.id: node.verdict for node in results.nodes}
    assert verdicts == {"sq": "certified", "sum/1.1": "certified", "sum/1.2": "refuted", "sum": "cited"}
    assert results["sum/1.2"].place == "paper.tex:9"
    assert "sum/1.2" in results["sum"].rests_on


def test_a_false_line_does_not_certify_a_false_statement(project):
    project.add("sum", 'claim = "(a + b)**2 <= a**2 + 2*b**2"')
    project.add("1.2", 'claim = "a**2 + 2*a*b + b**2 <= a**2 + 2*b**2"')
    project.toml.write_text(project.toml.read_text() + '[vars]\na = "real"\nb = "real"')
    results = proofkit.verify(str(project.toml), jobs=1)
    assert (results["sum/1.2"].verdict, results["sum"].verdict) == ("refuted", "refuted")


def test_a_line_inherits_variables_and_continues_a_chain(project):
    project.add("sum", 'for = { a = "real", b = "real" }\ngiven = "a > 0"')
    project.add("1.1", 'claim = "(a+b)**2 == Max(a**2 + 2*a*b + b**2, 0)"')
    project.add("1.2", 'claim = "... <= 2*a**2 + 2*b**2"')
    line = project.nodes["sum/1.2"]
    assert list(line.claims) == ["Max(a**2 + 2*a*b + b**2, 0) <= 2*a**2 + 2*b**2"]
    assert (list(line.variables), list(line.given)) == (["a", "b"], ["a > 0"])


def test_importing_again_keeps_every_line_that_the_user_wrote(project):
    project.add("sq", "claim = '1 > 0'  # trivial\ntext = '''\n[[node]]\n'''")
    project.add("1.1", "# ask the author")
    project.edit(project.toml, '# claim = "a**2 + 2*a*b + b**2 <=', '# claim = "edited <=')
    project.edit(project.toml, '[[node]]\nid = "sum"', '# above the header\n[[node]]\nid = "sum"')
    own = '\n[vars]\nc = "real" # late\n\n[[node]]\nid = "mine"\nkind = "fact"\n# the end\n'
    project.toml.write_text(project.toml.read_text() + own)
    before = project.toml.read_text()
    assert project.reimport() == before
    project.paper.write_text(r"\newtheorem{lemma}{Lemma}\begin{lemma}\label{new}\end{lemma}")
    after = project.reimport()
    assert set(before.splitlines()) <= set(after.splitlines())
    assert [node["id"] for node in tomllib.loads(after)["node"]] == ["new", "sq", "sum", "mine"]
    assert "no longer has a result" in project.nodes["sq"].warnings[0]


def test_suggestions_do_not_hide_shared_variables(project):
    project.edit(project.toml, "[[node]]\nid", '[vars]\na = "(0, 1)"\n\n[[node]]\nid')
    before = project.toml.read_text()
    assert '# for = { b = "real" }' in project.reimport()
    project.toml.write_text(before)
    project.confirm_suggestions()
    assert "hides the shared a" in project.nodes["sum/1.1"].warnings[0]


def test_a_step_made_in_prose_can_have_a_line_of_its_own(project):
    own = '\n[[node.line]]\nid = "constant"\ntext = "Two is positive."\nclaim = "2 > 0"\n'
    project.toml.write_text(project.toml.read_text() + own)
    assert own in project.reimport()
    line = project.nodes["sum/constant"]
    assert (line.text, line.part_of, list(line.warnings)) == ("Two is positive.", "sum", [])


def test_untouched_tables_follow_the_paper(project):
    project.edit(project.paper, r"\label{sq}", r"\label{square}")
    project.edit(project.paper, r"\le a^2", r"\le 2a^2")
    updated = project.reimport()
    project.toml.unlink()
    assert updated == project.reimport()


def test_a_changed_statement_is_flagged_until_the_user_accepts_it(project):
    project.add("sq", 'claim = "1 > 0"')
    project.edit(project.paper, r"x^2 \ge 0 \]", "x^2\n  \\ge 0 % rewrapped\n\\] \\leanok")
    assert not project.nodes["sq"].warnings
    project.edit(project.paper, r"\ge 0", r"\ge 1")
    project.edit(project.paper, "2b^2$", "3b^2$")
    project.reimport()
    (warning,) = project.nodes["sq"].warnings
    assert "changed" in warning
    assert r"\ge 1" in project.nodes["sq"].text
    assert not project.nodes["sum"].warnings
    accepted = re.search(r'stamp = "\w+"', warning)[0]
    project.toml.write_text(re.sub(r'stamp = ".*"', accepted, project.toml.read_text(), count=1))
    assert not project.nodes["sq"].warnings


def test_a_changed_macro_changes_the_statement(write):
    project = Project(write(r"\def\c{2}\begin{lemma}\label{a} $\c > 1$ \end{lemma}"))
    project.add("a", 'claim = "2 > 1"')
    project.edit(project.paper, r"\c{2}", r"\c{0}")
    assert project.nodes["a"].warnings


def test_a_claim_follows_its_line_when_the_line_moves(project):
    project.confirm_suggestions()
    project.edit(project.paper, r"By \ref{sq},", r"\[ 0 < 1 \]")
    lines = tomllib.loads(project.reimport())["node"][1]["line"]
    assert [(line["id"], "claim" in line) for line in lines] == [
        ("1.1'", False),
        ("1.1", True),
        ("1.2", True),
    ]
    assert "(a+b)^2" in project.nodes["sum/1.1"].text
    assert not project.nodes["sum/1.1"].warnings


def test_a_changed_line_is_flagged(project):
    project.confirm_suggestions()
    project.edit(project.paper, r"\le a^2", r"\le 2a^2")
    assert [name for name, node in project.nodes.items() if node.warnings] == ["sum/1.2"]


def test_a_misspelt_label_is_an_error(project):
    project.toml.write_text('source = "paper.tex"\n[[node]]\nid = "sqq"\nclaim = "1 > 0"')
    with pytest.raises(InputError, match="no result labelled sqq"):
        load_document(str(project.toml))


@pytest.mark.parametrize("text", ["claim = ", 'node = [{ id = "sq" }]', 'source = "other.tex"', "node = 3"])
def test_a_document_that_cannot_be_updated_is_left_alone(project, text):
    project.paper.with_name("other.tex").touch()
    project.toml.write_text(text)
    with pytest.raises(InputError, match="left as it is"):
        project.reimport()
    assert project.toml.read_text() == text


def test_the_user_may_keep_the_document_outside_the_project(project, tmp_path):
    project.toml = tmp_path / "elsewhere" / "notes.toml"
    project.reimport()
    assert list(project.nodes) == ["sq", "sum"]


def test_odd_labels_and_statements_stay_text(write):
    project = Project(write('\\begin{lemma}\\label{∃ "a"]]} x\n\nclaim = "1 > 2" \x0c\x1b \\end{lemma}'))
    assert [(name, list(node.claims)) for name, node in project.nodes.items()] == [('∃ "a"]]', [])]
