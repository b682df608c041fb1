"""A paper as its report prints it: its numbers, its references and the row of each step."""

import pytest

import proofkit
from proofkit.formats.latex.manuscript import read_manuscript
from proofkit.formats.latex.printing import Printer
from proofkit.model.printed import DisplayRow, Paragraph
from proofkit.report.page import report_html
from proofkit.report.printed_words import words_text
from proofkit.report.typeset import typesets
from proofkit.review.passages import passages

LEMMA = r"\begin{lemma}\label{x}\end{lemma}"
EQUATION = r"\begin{equation} a \end{equation}"


@pytest.fixture
def printed(tmp_path):
    def last_proof(before, proof, preamble=r"\newtheorem{lemma}{Lemma}"):
        (tmp_path / "a.tex").write_text(rf"{preamble}{before}\begin{{proof}}{proof}\end{{proof}}")
        return passages(read_manuscript(tmp_path / "a.tex"), {})[-1]

    return last_proof


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\section{A}\section*{B}\section{C}\subsection{D}\label{x}", "Section 2.1"),
        (r"\section{A}\appendix\section{B}\section{C}\label{x}", "Appendix B"),
        (r"\chapter{Preface}\mainmatter\chapter{A}\begin{equation}a\label{x}\end{equation}", "(1.1)"),
        (
            r"\newtheorem{a}{A}[section]\newtheorem{lemma}[a]{Lemma}\section{}\begin{a}\end{a}" + LEMMA,
            "Lemma 1.2",
        ),
        (r"\declaretheorem[numberwithin=section]{lemma}\section{}\section{}" + LEMMA, "Lemma 2.1"),
        (r"\newtheorem*{lemma}{Lemma}" + LEMMA, "Lemma"),
        (r"\documentclass{colt2020}\begin{theorem}\end{theorem}" + LEMMA, "Lemma 2"),
        (
            r"\newtheorem{lemma}{Lemma}\setcounter{lemma}{3}\renewcommand{\thelemma}{S\Roman{lemma}}" + LEMMA,
            "Lemma SIV",
        ),
        (r"\begin{align}a\\b\nonumber\\c\tag{T}\\d\label{x}\end{align}", "(2)"),
        (r"\[a\]\begin{align*}a\end{align*}\begin{multline}a\label{x}\\b\end{multline}", "(1)"),
        (
            r"\numberwithin{equation}{section}"
            + EQUATION
            + r"\section{}\begin{gather}a\label{x}\end{gather}",
            "(1.1)",
        ),
        (EQUATION + r"\begin{subequations}\begin{align}a\\b\label{x}\end{align}\end{subequations}", "(2b)"),
        (r"\mathtoolsset{showonlyrefs}" + EQUATION + r"\begin{equation}a\label{x}\end{equation}", "(1)"),
        (EQUATION + r"\begin{align*}a\stepcounter{equation}\tag{\theequation}\label{x}\end{align*}", "(2)"),
        (r"\begin{figure}\caption{A}\end{figure}\begin{figure}\caption{B}\label{x}\end{figure}", "Figure 2"),
        (r"\begin{enumerate}\item a\item\label{x} b\end{enumerate}", "item 2"),
        ("", "(x)"),
    ],
)
def test_a_reference_prints_the_papers_number(printed, text, expected):
    assert [reference.text for reference in printed(text, r"\cref{x}", "").references] == [expected]


def test_no_command_is_left_in_the_words(printed):
    proof = printed("", r"A \gls{bandit} \vskip 2pt \break costs \$5, by \unknown\ and \'etude.\qed")
    assert " ".join(words_text(proof.blocks[0].words).split()) == "A bandit costs $5, by unknown and étude."


def test_words_between_rows_split_a_display(printed):
    proof = printed(
        "", r"\begin{align} a &= b \intertext{and so} &= c && \text{by \eqref{y}} \label{y}\end{align}"
    )
    first, words, second = proof.parts
    assert (first.left, first.right, first.number) == ("a", "= b", "(1)")
    assert isinstance(words, Paragraph) and second.number == "(2)" and "(2)" in second.right


@pytest.mark.parametrize(
    "latex", [r"\ensuremath{\widehat}{U}", r"a \hiderel{=} b \condition{so}", r"\text{so\footnotemark}"]
)
def test_commands_of_common_packages_typeset(printed, latex):
    assert typesets(printed("", f"${latex}$").blocks[0].words[0].latex)


def test_each_step_stands_in_its_own_row_and_unneeded_text_is_left_out(reviewed):
    parts = [part for passage in reviewed.passages for part in passage.parts]
    assert [(part.number, list(part.steps)) for part in parts if isinstance(part, DisplayRow)][1:] == [
        ("", ["lem:step/1"]),
        ("(2)", ["lem:step/2"]),
        ("(3)", ["lem:step/3"]),
        ("(4)", ["lem:step/4"]),  # on the same line of the source as the row above
        (r"($\star$)", ["thm:main/1", "thm:main/2"]),
        ("", ["thm:main/3"]),
    ]
    words = " ".join(words_text(part.words) for part in parts if isinstance(part, Paragraph))
    assert "one step of size" in words and "introduction" not in words


def test_the_report_of_an_imported_paper_has_its_numbers_and_links(tmp_path):
    (tmp_path / "a.tex").write_text(
        r"\newtheorem{lemma}{Lemma}[section]\section{First}"
        + LEMMA
        + r"\begin{proof}\begin{equation}a\label{e}\end{equation}\end{proof}"
        + r"\section{Second}\begin{lemma}\label{y}By Lemma~\ref{x} and \eqref{e}.\end{lemma}"
    )
    (tmp_path / "a.toml").write_text('source = "a.tex"')
    page = report_html(proofkit.verify(tmp_path / "a.toml", jobs=1))
    assert 'By Lemma <a href="#node-x">1.1</a> and <a href="#node-x">(1)</a>.' in page
    assert '<span class="id">Lemma 2.1</span>' in page and "Second</h3>" in page


def test_the_title_and_the_authors_are_not_printed_as_running_text(tmp_path):
    front = r"\title[Short]{A title}\author{A. Writer}\date{May}\begin{document}\maketitle"
    (tmp_path / "a.tex").write_text(front + r" Let $h > 0$. \end{document}")
    layout = read_manuscript(tmp_path / "a.tex").layout
    printer = Printer(layout.expander, layout.blocks)
    assert words_text(printer.words(printer.tokens)).strip().startswith("Let")
