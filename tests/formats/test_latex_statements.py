import pytest

from proofkit.report.typeset import prose


@pytest.fixture
def stated(read):
    return lambda text, macros="": (
        read(rf"{macros}\begin{{lemma}}\label{{a}}{text}\end{{lemma}}").results[0].text
    )


@pytest.mark.parametrize(
    ("macros", "use", "expanded"),
    [
        (r"\newcommand*{\p}[2][2]{|#2|_#1}", r"\p x \p[3]{yz}", r"|x|_2 |yz|_3"),
        (r"\def\b#1{\csdef{b#1}{\symbb{#1}}}\forcsvlist{\b}{P, Q}", r"\bP\bQ", r"\mathbb{P}\mathbb{Q}"),
        (r"\def\do#1{\csdef{v#1}{\vec#1}}\docsvlist{x,y}", r"\vy", r"\vec y"),
        (r"\foreach \x in {A,...,Z}{\expandafter\xdef\csname c\x\endcsname{\hat\x}}", r"\cK", r"\hat K"),
        (r"\def\n{b}\def\ab{c}", r"\csname a\csname n\endcsname\endcsname", "c"),
        (r"\def\ip<#1,#2>{#1\cdot #2}", r"\ip<a,{b,c}>", r"a\cdot{b,c}"),
        (r"\let\old\phi\let\phi\varphi\let\varphi\old", r"\phi\varphi", r"\varphi\phi"),
        (r"\let\old\sqrt\renewcommand\sqrt[1]{\old{#1}!}", r"\sqrt x", r"\sqrt{x}!"),
        (r"\DeclareMathOperator*\am{arg\,max}", r"\am_x", r"\operatorname*{arg\,max}_x"),
        (r"\DeclarePairedDelimiter\n\|\|", r"\n*{x}\n[\big]{y}", r"\left\|x\right\|\left\|y\right\|"),
        (r"\NewDocumentCommand\E{o m}{E\IfValueT{#1}{_#1}#2}", r"\E[p]x\E y", r"E_pxEy"),
        (r"\newcommand\E[1][]{\ifthenelse{\equal{#1}{}}{E}{E_#1}}", r"\E\E[p]", r"EE_p"),
        (r"\newcommand\E[1][]{\ifx\relax#1\relax E\else E_#1\fi}", r"\E\E[\mu]", r"EE_\mu"),
        (r"\def\n{\@ifstar\@a\@b}\def\@a{A}\def\@b{B}", r"\n*\n", "AB"),
        (
            r"\def\all#1{\ifx\all#1\else\one{#1}\expandafter\all\fi}"
            r"\def\one#1{\expandafter\def\csname c#1\endcsname{\mathcal{#1}}}\all ABC\all",
            r"\cA\cC",
            r"\mathcal{A}\mathcal{C}",
        ),
        (r"\def\x{1}\begin{document}{\def\x{2}}\providecommand\x{3}", r"\x", "1"),
        (r"\newcommand\proves{\vdash}", r"a\proves b", r"a\vdash b"),
    ],
)
def test_macros_are_expanded(stated, macros, use, expanded):
    assert stated(f"${use}$", macros) == f"${expanded}$"


def test_prose_is_plain_text(stated):
    text = r"""\leanok\lean{X.y} H\"older's \emph{bound}~\cite[p.~2]{h} costs \$5, 10\% --- see \eqref{e}.
    \begin{enumerate}[(i)] \item $x$; \item[b.] \(y\) \unknown \end{enumerate}"""
    assert stated(text).split("\n\n") == [
        r"Hölder's bound [h, p. 2] costs \$5, 10% — see (e).",
        "(1) $x$;",
        r"b. $y$ \unknown",
    ]


@pytest.mark.parametrize(
    "text",
    [
        r"\begin{align} a &= b \label{e} \nonumber \\ &\le c \tag{*} \qedhere \end{align}",
        r"\begin{eqnarray*} a &=& b \\ &<& c \end{eqnarray*}",
        r"\begin{equation}\begin{split} a &= b \end{split}\end{equation}",
        r"\begin{alignat}{2} a &= b \end{alignat} \begin{multline} a \\ + b \end{multline}",
        r"$\mathbbm{1}\{x\} \mbox{ if $x_1 > 0$, by \ref{lem_a}}\ $",
        r"$\sum_{\substack{i \\ j}} \left< x \right> \nicefrac12$",
        r"$\mathop{\rm argmin}\limits_x \operatorname{d_{C^0}}$",
        r"$a$$b$2 \ensuremath{\Tilde{x} \hspace{-2cm} \mkern-3mu y \rightsquigarrow *}",
    ],
)
def test_formulas_typeset(stated, text):
    html = prose(stated(text))
    assert "<math" in html
    assert not any(sign in html for sign in ("<merror", "<code", "$", "\\"))


def test_a_proof_in_running_text_gives_lines_but_no_mentions(read):
    paper = read(
        r"""\begin{lemma}\label{a}\end{lemma}\begin{lemma}\label{b}\end{lemma}
        \section{Proof of Lemma~\ref{a}} By \ref{b}, \[ 1 < 2 \] \subsection{Second half} \[ 2 < 3 \]
        \section{Experiments} \[ 3 < 4 \]"""
    )
    assert [line.latex for line in paper.results[0].lines] == ["1 < 2", "2 < 3"]
    assert not paper.results[0].mentions


def test_a_display_is_cut_into_relations(read):
    paper = read(
        r"""\begin{lemma}\label{a}\end{lemma}\begin{proof} $u = v$
        \begin{align*}
          &(a+b)^2 \\
          &= a^2 + 2ab \\ &\quad + b^2 && \text{(by expanding)} \\[2pt]
          &\overset{(i)}{\le} 2a^2 + 2b^2, \\
          c &= \begin{cases} 1 \\ 2 \end{cases}
        \end{align*} \[ P(X > t) \le 1 \] \end{proof}"""
    )
    lines = paper.results[0].lines
    assert [(line.id, line.place.line) for line in lines] == [("1.1", 5), ("1.2", 7), ("1.3", 8), ("2.1", 9)]
    assert [line.latex.replace(" ", "") for line in lines[:2]] == [
        r"(a+b)^2=a^2+2ab+b^2\quad\quad\text{(byexpanding)}",
        r"a^2+2ab+b^2\overset{(i)}{\le}2a^2+2b^2,",
    ]
