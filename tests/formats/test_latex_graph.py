import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from proofkit.cli.import_paper import command
from proofkit.formats.latex.paper import read_paper
from proofkit.language import InputError

CASES = Path(__file__).parents[1] / "cases" / "latex"
EXPECTED = json.loads((CASES / "expected.json").read_text())


def lemma(name, text="", kind="lemma"):
    return rf"\begin{{{kind}}}\label{{{name}}} {text} \end{{{kind}}}" + "\n"


def proof(text, title=""):
    return rf"\begin{{proof}}{f'[{title}]' if title else ''} {text} \end{{proof}}" + "\n"


def uses(paper):
    return {result.id: result.uses for result in paper.results if result.uses}


def ids(paper):
    return [result.id for result in paper.results]


@pytest.mark.parametrize("name", EXPECTED)
def test_known_answers(name):
    expected = EXPECTED[name]
    run = CliRunner().invoke(command, [str(CASES / name), "--json"])
    if "error" in expected:
        assert isinstance(run.exception, InputError)
        assert all(word in str(run.exception) for word in expected["error"].split())
        return
    found = json.loads(run.stdout)
    assert sorted(node["id"] for node in found["nodes"]) == expected["nodes"]
    for key in ("edges", "mentions", "unresolved"):
        assert sorted(found[key]) == expected.get(key, [])


def test_places_follow_inputs():
    places = {result.id: str(result.place) for result in read_paper(CASES / "input_subfolder.tex").results}
    assert places == {
        "fact:bernoulli": "parts/bernoulli.tex:1",
        "lem:double": "parts/growth.tex:2",
        "lem:vanish": "input_subfolder.tex:7",
    }


USE = r"\uses{z}"


@pytest.mark.parametrize(
    ("text", "owner"),
    [
        (lemma("a") + lemma("r", kind="rem") + proof(USE), "a"),
        (lemma("a") + lemma("b") + proof(r"\proves{a}" + USE, r"Proof of \ref{b}"), "a"),
        (proof(USE, r"Sketch of the proof of \Cref{a}") + lemma("a"), "a"),
        (lemma("a") + lemma("b") + proof(USE, r"Proof of the bound, using \ref{a}"), "b"),
        (lemma("a") + lemma("b") + r"\section{Proof of Lemma~\ref{a}}" + proof(USE), "a"),
        (lemma("a") + r"\section{Proof of Lemma~\ref{a}}" + lemma("b") + proof(USE), "b"),
        (lemma("a") + proof(lemma("c", kind="claim") + proof(USE)), "c"),
        (lemma("a") + proof(lemma("c", kind="claim") + proof("") + USE), "a"),
        (lemma("a") + proof(r"\begin{claim} x \end{claim}" + proof(USE)), "a"),
        (lemma("a", lemma("c", kind="claim")) + proof(USE), "a"),
        (lemma("a") + lemma("b") + proof(proof(USE), r"Proof of \ref{a}"), "a"),
        (lemma("a") + r"\begin{lemma} unlabelled \end{lemma}" + proof(USE), None),
        (lemma("a") + lemma("b") + r"\begin{lemma}[\ref{a}, restated]\end{lemma}" + proof(USE), "a"),
        (
            r"\begin{restatable}{lemma}{again}\label{a}\end{restatable}"
            + lemma("b")
            + r"\again*"
            + proof(USE),
            "a",
        ),
        (
            r"\newenvironment{pf}[1]{{\bf Proof of #1.}}{\qed}"
            + lemma("a")
            + lemma("b")
            + r"\begin{pf}{Lemma \ref{a}}\uses{z}\end{pf}",
            "a",
        ),
        (r"\def\pf{\it Proof.}\def\endpf{}" + lemma("a") + r"\begin{pf}\uses{z}\end{pf}", "a"),
        (r"\renewenvironment{proof}{\trivlist}{\endtrivlist}" + lemma("a") + proof(USE), "a"),
    ],
)
def test_whose_proof_it_is(read, text, owner):
    assert uses(read(lemma("z") + text)) == ({owner: ["z"]} if owner else {})


@pytest.mark.parametrize(
    "text",
    [
        r"\begin{lemma}\begin{equation}\label{e}\end{equation}\label{a}\label{alias}\end{lemma}",
        r"\begin{lemma}\[\label{e}\] $$x\label{f}$$ $x$$y$\label{a}\end{lemma}",
        r"\begin{lemma}\begin{enumerate}\item\label{i}\end{enumerate}\label[lemma]{ a }\end{lemma}",
        r"\begin{lemma}[name=Title, label=a]\end{lemma}",
        r"\begin {lemma}[Title\label{a}]\end {lemma}",
        r"\newcommand\lem[2]{\begin{lemma}\label{#1}#2\end{lemma}}\lem{a}{x}",
        r"\newenvironment{key}[1]{\begin{lemma}\label{#1}}{\end{lemma}}\begin{key}{a}\end{key}",
        r"\declaretheorem{one,two}[style=plain]" + lemma("a", kind="two"),
        r"\newif\iflong\longtrue\iflong" + lemma("a") + r"\else" + lemma("b") + r"\fi",
        r"\iffalse $p \iff q$ \ifx ab\else\fi\ifthenelse{}{}{}" + lemma("b") + r"\fi" + lemma("a"),
        r"\def\full{1}\ifnum\full=0 " + lemma("b") + r"\else" + lemma("a") + r"\fi",
        r"\if0 " + lemma("b") + r"\fi" + lemma("a"),
        r"\newtoggle{x}\toggletrue{x}\iftoggle{x}{" + lemma("a") + "}{" + lemma("b") + "}",
        r"\newcommand\hide[1]{}\hide{" + lemma("b") + "}" + lemma("a"),
        r"\excludecomment{old}\begin{old} { " + lemma("b") + r"\end{old}" + lemma("a"),
        r"\NewEnviron{old}{}\begin{old}" + lemma("b") + r"\end{old}" + lemma("a"),
        r"\url{a%20b} \ifoot{page}" + lemma("a"),
        r"\begin{document}" + lemma("a") + r"\end{document} {" + lemma("b"),
        lemma("a") + "\\endinput\n" + lemma("b"),
    ],
)
def test_only_result_is_a(read, text):
    assert ids(read(text)) == ["a"]


def test_boxed_theorems_make_their_labels(read):
    paper = read(r"\newtcbtheorem{box}{Theorem}{colback=red}{th}\begin{box}{Big}{one} x \end{box}")
    assert [(result.id, result.title) for result in paper.results] == [("th:one", "Theorem (Big)")]


def test_other_labels_resolve_to_their_result(read):
    paper = read(lemma("a", r"\label{alias}") + proof(r"\[\label{e}\]") + lemma("b", r"\uses{alias, e, b}"))
    assert uses(paper) == {"b": ["a"]}
    assert "b names itself" in paper.warnings[0]


def test_references_through_macros_are_mentions(read):
    macros = r"\def\lemref#1{Lemma~\ref{lem:#1}}\def\eqref#1{equation}"
    paper = read(macros + lemma("lem:a") + lemma("c", r"\[\label{e}\]") + lemma("b", r"\lemref{a} \eqref{e}"))
    assert paper.results[-1].mentions == ["lem:a", "c"]


def test_a_repeated_equation_label_is_an_error_only_in_an_edge(read):
    twice = lemma("a", r"\[\label{e}\]") + lemma("b", r"\[\label{e}\]")
    assert "occurs in a" in read(twice + lemma("c", r"\eqref{e}")).warnings[0]
    with pytest.raises(InputError, match=r"paper\.tex:5: the label e occurs"):
        read(twice + lemma("c", r"\uses{e}"))


def test_unlabelled_results_and_missing_files_are_warnings(read):
    paper = read(lemma("a") + "\\input{absent}\n" + r"\begin{lemma}x\end{lemma}" * 2)
    assert "paper.tex:4: the file absent is missing" in paper.warnings[0]
    assert "2 unlabelled results" in paper.warnings[1]


def test_files_of_every_kind_are_followed(read):
    files = {
        "own.sty": r"\newtheorem{prop}{Proposition}\def\head#1{\@head\head}\def\@head#1{#1x}" + lemma("no"),
        "a.tex": lemma("a", kind="prop"),
        "b.tex": lemma("b"),
        "left.tex": lemma("left"),
        "sub/c.tex": r"\documentclass{subfiles}\begin{document}\input{d}\end{document}",
        "sub/d.tex": lemma("d"),
    }
    text = r"\usepackage{own}\head{x}\includeonly{b}\begin{document}\input a \include{b}\include{left}"
    assert ids(read(text + r"\subfile{sub/c}" + lemma("e"), files)) == ["a", "b", "d", "e"]


def test_a_journal_class_declares_the_usual_theorems(read):
    journal = read("", {"paper.tex": r"\documentclass{llncs}" + lemma("a", kind="theorem")})
    assert [(result.id, result.kind) for result in journal.results] == [("a", "theorem")]
    assert "declares theorem" in read(lemma("a", kind="theorem")).warnings[0]


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_line_endings_and_byte_order_mark_change_nothing(tmp_path, ending):
    source = CASES / "multiline_uses.tex"
    saved = tmp_path / source.name
    saved.write_bytes(source.read_text().replace("\n", ending).encode("utf-8-sig"))
    first, second = (CliRunner().invoke(command, [str(path), "--json"]).stdout for path in (source, saved))
    assert json.loads(first) == json.loads(second)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32", "latin-1", "cp1252"])
def test_the_encoding_changes_nothing(write, encoding):
    path = write(r"\usepackage{own}\input{part}")
    (path.parent / "own.sty").write_bytes(r"\def\who{Hölder}".encode(encoding))
    (path.parent / "part.tex").write_bytes(("% révisé\n" + lemma("é", r"\who: $a×b$")).encode(encoding))
    (result,) = read_paper(path).results
    assert (result.id, result.text, str(result.place)) == ("é", "Hölder: $a×b$", "part.tex:2")
