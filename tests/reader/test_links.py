"""Where each relation stands, and what the words around it make of it."""

import pytest

from proofkit.review.steps import listed

PAPER = r"""\newtheorem{lemma}{Lemma}
\begin{lemma}\label{first} A. \end{lemma}
\begin{lemma} B. \end{lemma}
\begin{proof} \begin{align} a &= b
  \intertext{and since $b \le c$,}
  &\overset{(i)}{\le} c \end{align} \end{proof}
\begin{proof}[Proof of Lemma~\ref{first}] \[ d = e \] \end{proof}
\section{Proof of Lemma~\ref{first}}
\[ f = g \]
\section{More}
\textbf{Lemma 3.} C.

\noindent{\bf Proof.} \[ h = i \] \qed

Hence \[ j = k \]
\begin{lemma}\label{twice}\end{lemma}
\begin{lemma}\label{twice}\end{lemma}
"""


def test_every_kind_of_proof_is_found(paper):
    found = paper(PAPER)
    assert [(name, link.place.line, link.tex) for name, link in listed(found.links)] == [
        ("lemma@paper.tex:3/1", 4, "a = b"),
        ("lemma@paper.tex:3/2", 6, r"b \le c"),
        ("first/1", 7, "d = e"),
        ("first/2", 9, "f = g"),
        ("result@paper.tex:11/1", 13, "h = i"),
        ("text@paper.tex:10/1", 15, "j = k"),
    ]
    assert (
        "paper.tex:17: the label twice already names the result at paper.tex:16" in found.manuscript.warnings
    )


@pytest.mark.parametrize(("trunk", "start"), [("a &= b", "b"), ("", "a")])
def test_each_case_goes_on_from_where_the_chain_parted(paper, trunk, start):
    first = "" if trunk else "a"
    rows = rf"{trunk} \intertext{{Case 1.}} {first} &= c \\ &= d \intertext{{Case 2.}} &= d \\ &= e"
    found = paper(rf"\begin{{proof}} \begin{{align}} {rows} \end{{align}} \end{{proof}}")
    assert [link.tex for link in found.links[-2:]] == [f"{start} = d", "d = e"]


@pytest.mark.parametrize(
    ("sentence", "moods"),
    [
        ("Let $a = 1$ and $b = 2$, so that we get $c = 3$.", "DEFINED DEFINED CLAIMED"),
        ("We must show that if $a = 1$ then $b = 2$.", "WANTED WANTED"),
        ("To prove $a = 1$, note that $b = 2$.", "WANTED CLAIMED"),
        ("If $a = 1$, $b = 2$ holds for all $c > 0$.", "CONDITION CLAIMED QUANTIFIED"),
        ("Thus $a = 1$ since $b = 2$, where $c = 3$.", "CLAIMED REASON DEFINED"),
        ("It is not true that $a = 1$.", "MENTIONED"),
        (r"So the probability that $A$ comes first is \[ p = 1 \]", "CLAIMED"),
        (r"We show that the number of ties in $A$ is \[ n = 1 \]", "WANTED"),
        (r"The event that $A$ comes first is \[ a = 1 \]", "MENTIONED"),
        ("So $a = 1$ or $a = 2$.", "MENTIONED MENTIONED"),
        ("Let f be given, with $a = 0$ in the convex case.", "MENTIONED"),
    ],
)
def test_words_give_each_formula_a_mood(paper, sentence, moods):
    assert " ".join(link.mood.name for link in paper(sentence).links) == moods


@pytest.mark.parametrize("code", ["\x1b[0m", "\x1b[1;38;5;196m", "\x1b(B\x1b[m", "\x1b]8;;a\x1b\\", "\x1b"])
def test_terminal_codes_change_nothing(paper, code):
    text = "@Suppose@ that $a @\\le b$.\n@We want to @show \\[ @a \\le c@ \\]"

    def said(source):
        return [(link.tex, link.mood, link.place, link.sentence.words) for link in paper(source).links]

    assert said(text.replace("@", code)) == said(text.replace("@", ""))


def test_a_statement_that_is_left_open_ends_at_the_next(paper):
    found = paper(r"\begin{lemma} $a = b$ \begin{proof} $c = d$ \end{proof} $e = f$ \end{theorem} $g = h$")
    assert [link.part.kind for link in found.links] == ["result", "proof", "text", "text"]
    assert len(found.manuscript.warnings) == 2
