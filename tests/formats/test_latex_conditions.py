"""A condition is decided as TeX decides it, or else every branch is shown."""

import pytest

from proofkit.formats.latex.manuscript import read_manuscript
from proofkit.formats.latex.paper import read_paper
from proofkit.formats.latex.worksheet import worksheet
from proofkit.language import InputError
from proofkit.reader.alone import Suggestions
from proofkit.report.typeset import prose

BOTH = "⟦either yes or no⟧"


def lemma(text, name="a"):
    return rf"\begin{{lemma}}\label{{{name}}}{text}\end{{lemma}}"


@pytest.mark.parametrize(
    ("before", "condition", "shown"),
    [
        ("", r"\ifnum-2<1 ", "yes"),
        (r"\def\v{12}", r"\ifnum\v=12 ", "yes"),
        ("", r"\ifnum 0\iftrue 1\fi=0 ", "no"),
        ("", r"\ifodd3 ", "yes"),
        ("", r"\unless\ifodd3 ", "no"),
        (r"\def\full{}", r"\ifdefined\full ", "yes"),
        (r"\let\full\undefined", r"\ifdefined\full ", "no"),
        (r"\def\a{x}\def\b{x}", r"\ifx\a\b ", "yes"),
        ("", r"\ifx\relax\mathcal ", "no"),
        ("", r"\if\relax\detokenize{}\relax ", "yes"),
        ("", r"\if\relax\detokenize{\mu}\relax ", "no"),
        ("", r"\ifmmode ", "no"),
        (r"\newif\iflong{\longtrue}", r"\iflong ", "no"),
        (r"\newif\iflong\begingroup\longtrue\endgroup", r"\iflong ", "no"),
        (r"\newif\iflong\begin{center}\longtrue\end{center}", r"\iflong ", "no"),
        (r"\newif\iflong{\global\longtrue}", r"\iflong ", "yes"),
        (r"\newif\iflong\ifpdf\longtrue\else\longtrue\fi", r"\iflong ", "yes"),
        (r"\ifdefined\mode\else\def\mode{1}\fi", r"\ifnum\mode=1 ", "yes"),
        (r"\newcounter{v}\setcounter{v}{2}", r"\ifnum\value{v}>1 ", BOTH),
        ("", r"\ifnum 1<\numexpr\count0+1\relax ", BOTH),
        ("", r"\ifnum 0\ifxetex 1\fi=0 ", BOTH),
        ("", r"\ifdim\wd0>2.5pt ", BOTH),
        ("", r"\ifdim\textwidth<0.5\paperwidth ", BOTH),
        ("", r"\ifodd\value{page}", BOTH),
        ("", r"\ifpdf ", BOTH),
        ("", r"\unless\ifarxiv ", BOTH),
        ("", r"\ifdefined\chapter ", BOTH),
        ("", r"\ifx\pdfoutput\undefined ", BOTH),
        ("", r"\ifcsname chapter\endcsname ", BOTH),
        ("", r"\expandafter\ifx\csname mathbb\endcsname\relax ", BOTH),
        (r"\def\a{main}", r"\ifx\a\@currenvir ", BOTH),
        ("", r"\if1\thepage ", BOTH),
        (r"\newif\iflong\ifpdf\longtrue\fi", r"\iflong ", BOTH),
        (r"\newif\iflong\AtEndPreamble{\longtrue}", r"\iflong ", BOTH),
        (r"\newif\iflong\def\final{\@tempa\longtrue}\final", r"\iflong ", BOTH),
        (r"\newboolean{long}\setboolean{long}{\choice}", r"\iflong ", BOTH),
        (r"\ifpdf\def\v{1}\else\def\v{2}\fi", r"\ifnum\v=1 ", BOTH),
        (r"\ifpdf\def\full{}\fi", r"\ifdefined\full ", BOTH),
    ],
)
def test_conditions_that_end_in_fi(read, before, condition, shown):
    paper = read(before + lemma(rf"{condition}yes\else no\fi"))
    assert paper.results[0].text.replace("  ", " ") == shown
    assert any("cannot tell" in warning for warning in paper.warnings) == (shown == BOTH)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"\ifthenelse{2>1}{yes}{no}", "yes"),
        (r"\ifthenelse{\equal{\mu}{}}{yes}{no}", "no"),
        (r"\ifnum1=0\else yes\fi", "yes"),
        (r"\ifcase1 a\or b\or c\else d\fi", "b"),
        (r"\ifcase5 a\or b\else d\fi", "d"),
        (r"\ifcase5 a\or b\fi e", "e"),
        (r"$\ifmmode a\else b\fi\text{\ifmmode c\else d\fi}$", r"$a\text{d}$"),
        (r"$x$$\ifmmode a\else b\fi$ $$y$$\ifmmode c\else d\fi", "$x$ $a$ $$y$$ d"),
        (r"\ifpdf same\else same\fi", "same"),
        (r"\ifthenelse{\value{v}>1}{yes}{no}", BOTH),
        (r"\ifthenelse{\equal{\jobname}{long}}{yes}{no}", BOTH),
        (r"\@ifpackageloaded{hyperref}{yes}{no}", BOTH),
        (r"\IfFileExists{bbm.sty}{yes}{no}", BOTH),
        (r"\IfStrEq{\jobname}{long}{yes}{no}", BOTH),
        (r"\ifarxiv{yes}\else{no}\fi", BOTH),
        (r"\ifpdf\def\w{yes}\else\def\w{no}\fi\w", BOTH),
        (r"\ifpdf\def\w#1{#1}\else\def\w#1{no}\fi\w{yes}", BOTH),
        (r"\ifpdf\def\mu{m}\fi\mu", "⟦either m or μ⟧"),
        (r"\ifpdf\def\w{yes}\fi\w", "yes"),
        (r"\ifcase\month a\or b\fi", "⟦either a or b or nothing⟧"),
        (r"\ifpdf a\else\ifxetex b\else c\fi\fi", "⟦either a or ⟦either b or c⟧⟧"),
        (r"\ifpdf\expandafter\@firstoftwo\else\expandafter\@secondoftwo\fi{a}{b}", "⟦either nothing⟧ab"),
        (r"\def\w{\ifnum\n>0 a\w\fi}\w", "⟦either a⟦either … or nothing⟧ or nothing⟧"),
    ],
)
def test_other_forms(read, text, shown):
    assert read(lemma(text)).results[0].text == shown


@pytest.mark.parametrize(("option", "shown"), [("[final]", "yes"), ("", "no")])
def test_the_options_of_a_package_set_its_switches(read, option, shown):
    style = r"\newif\if@final\DeclareOption{final}{\@finaltrue}\ProcessOptions"
    style += r"\if@final\def\w{yes}\else\def\w{no}\fi"
    assert read(rf"\usepackage{option}{{own}}" + lemma(r"\w"), {"own.sty": style}).results[0].text == shown


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (r"\ifarxiv" + lemma("yes") + r"\else" + lemma("no") + r"\fi", BOTH),
        (r"\ifarxiv\else" + lemma("yes") + r"\fi", "⟦either yes or nothing⟧"),
        (r"\ifarxiv\endinput\fi" + lemma("yes"), "⟦either yes or nothing⟧"),
        (r"\begin{document}\ifarxiv\end{document}\fi" + lemma("yes"), "⟦either yes or nothing⟧"),
        (
            r"\ifarxiv\excludecomment{long}\else\includecomment{long}\fi\begin{long}"
            + lemma("yes")
            + r"\end{long}",
            "⟦either yes or nothing⟧",
        ),
    ],
)
def test_a_whole_result_may_be_in_doubt(read, text, shown):
    paper = read(text)
    assert [result.text for result in paper.results] == [shown]
    assert r"paper.tex:3: cannot tell whether \ifarxiv holds" in paper.warnings[0]


def test_a_doubt_that_touches_no_result_is_no_warning(read):
    assert not read(r"\ifpdf\usepackage{a}\pdfinfo{x}\else\usepackage{b}\fi" + lemma("x")).warnings


@pytest.mark.parametrize(
    ("text", "what"),
    [
        (lemma("", "b") + lemma(r"\ifpdf\uses{b}\fi"), r"the \\uses"),
        (lemma("", "b") + lemma("") + r"\ifpdf\begin{proof}\uses{b}\end{proof}\fi", "what a uses"),
        (lemma("", r"\ifpdf a\else b\fi"), "a label"),
        (r"\input{\ifpdf a\else b\fi}", "a name"),
        (r"\ifpdf\begin{lemma}\else\begin{claim}\fi", "where a result begins"),
    ],
)
def test_what_cannot_be_shown_both_ways_is_refused(read, text, what):
    with pytest.raises(InputError, match=rf"paper\.tex:3: cannot tell whether \\ifpdf holds, and {what}"):
        read(text)


@pytest.mark.parametrize(
    ("proof", "suggested"),
    [
        (r"\[ x \le \ifnum\value{v}>1 2\else 3\fi x^2 \]", False),
        (r"\ifpdf\[ x \le x^2 \]\fi", False),
        (r"\ifpdf Clearly\fi\[ x \le x^2 \]", True),
    ],
)
def test_no_claim_is_suggested_for_a_line_in_doubt(write, proof, suggested):
    path = write(lemma("") + rf"\begin{{proof}}{proof}\end{{proof}}")
    paper = read_paper(path)
    assert (
        "\n# claim =" in worksheet(paper, path, path.with_suffix(".toml"), Suggestions(read_manuscript(path)))
    ) == suggested
    assert "<math" in prose(f"$${paper.results[0].lines[0].latex}$$")
