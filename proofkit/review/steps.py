"""Which links of a paper are steps, and which are definitions or assumptions that only look like them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from proofkit.reader import cues
from proofkit.reader.lifetimes import ARGUED
from proofkit.reader.links import Link
from proofkit.reader.moods import Mood
from proofkit.reader.paper import Paper
from proofkit.reader.syntax.glyphs import DEFINING
from proofkit.reader.terms import SEALED, Term

MAX_RANGE = 12  # signs in a side condition
# These say where a thing lies or tends, and are not worth listing as steps that could not be read.
_NO_STEPS = (r"\in", r"\notin", r"\to", r"\mapsto", r"\sim", r"\perp", ":")


def listed(links: Iterable[Link]) -> Iterator[tuple[str, Link]]:
    """Each displayed link of an argument, with its id."""
    counts: Counter[str] = Counter()
    for link in links:
        if (
            (link.displayed or is_a_further_claim(link))
            and link.part.kind in ARGUED
            and link.sign not in _NO_STEPS
        ):
            counts[result := link.part.result.id] += 1
            yield f"{result}/{counts[result]}", link


def is_a_further_claim(link: Link) -> bool:
    """A long inequality after "where" in a display of a proof defines nothing, and may be wrong."""
    lengths = len(link.left.lexemes), len(link.right.lexemes)
    is_long = sum(lengths) > MAX_RANGE and lengths[0] > 1
    is_added = bool(link.beside) and link.mood is Mood.DEFINED and link.part.kind == "proof"
    return is_added and is_long and link.sign in ("<", ">", r"\le", r"\ge")


def subject(paper: Paper, link: Link) -> Term | None:
    """The symbol that an equation gives the value of."""
    term = paper.term(link)
    if term is None or term.name != "==":
        return None
    side = term.args[link.sign == "=:"]
    side = side.args[0] if side.op == "eye" else side
    return side if side.op == "symbol" and side.form != SEALED else None


def defines(paper: Paper, link: Link) -> bool:
    if link.sign in DEFINING:
        return True
    if link.previous or link.premise or not subject(paper, link):
        return False
    is_stated = link.part.kind in ("definition", "hypothesis") or link.sentence.in_algorithm
    in_running_text = link.part.kind == "text" and link.displayed and not cues.derives(link.sentence)
    return link.mood in (Mood.DEFINED, Mood.ASSUMED) or (
        link.mood is Mood.CLAIMED and (is_stated or in_running_text)
    )


def is_assumed(paper: Paper, link: Link) -> bool:
    """Whether the paper lays it down, and does not derive it."""
    if defines(paper, link) or link.mood in (Mood.CONDITION, Mood.QUANTIFIED):
        return True
    is_single = not (link.previous or link.following or link.premise)
    if link.mood is Mood.ASSUMED and (is_single or link.part.kind != "proof"):
        return not link.premise
    return link.part.kind != "proof" and is_single and not cues.derives(link.sentence)
