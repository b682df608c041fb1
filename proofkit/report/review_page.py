"""The review of a paper as one offline page."""

from __future__ import annotations

import re
from collections.abc import Mapping

from markupsafe import Markup, escape

from proofkit.model.results import Theorem
from proofkit.model.review import Review, Step
from proofkit.report import review_text
from proofkit.report.changes import marked_sides
from proofkit.report.notation import ReportNotation
from proofkit.report.paper import ReportedPaper, step_census, step_lists, step_mark
from proofkit.report.points import without_crash
from proofkit.report.templating import render
from proofkit.report.typeset import formula, typesets

_SIZE = re.compile(r"dims(_\d+)?")
_REPAIR = re.compile(r"on the (left|right), write (.*) for (.*)")


def review_html(review: Review, theorems: Mapping[str, Theorem] = {}) -> str:
    return render(
        "review.html",
        review=review,
        paper=ReportedPaper(review),
        theorems=theorems,
        text=review_text,
        **{f.__name__: f for f in (step_census, step_lists, step_mark, marked_sides, notation_of, families)},
        **{f.__name__: f for f in (declared, repair, proviso, remark)},
    )


def families(step: Step) -> dict[str, str]:
    """The names that stand for a term at each value of an index. The others are shown as their terms."""
    return {name: term for name, term in step.names.items() if step.variables.get(name, "").startswith("seq")}


def declared(step: Step) -> dict[str, str]:
    """That a dimension is a whole number goes without saying."""
    return {name: domain for name, domain in step.variables.items() if not _SIZE.fullmatch(name)}


def notation_of(step: Step) -> ReportNotation:
    sizes = {name: rf"\mathrm{{dim}}_{{{name[5:]}}}" for name in step.variables if _SIZE.fullmatch(name)}
    indexed = {name: rf"\mathsf{{u}}^{{({at})}}" for at, name in enumerate(families(step), 1)}
    terms = {name: term for name, term in step.names.items() if name not in indexed}
    return ReportNotation(
        step.variables, {**step.symbols, "outcome": r"\mathrm{outcome}", **sizes, **indexed}, terms
    )


def repair(step: Step, notation: ReportNotation) -> Markup:
    if (found := _REPAIR.fullmatch(step.repair)) is None:
        return escape(step.repair)
    return Markup("On the {}, write {} for {}.").format(found[1], notation(found[2]), notation(found[3]))


def proviso(text: str, notation: ReportNotation) -> Markup:
    term = text.removesuffix(" is defined")
    return notation(term) + text[len(term) :]


def remark(step: Step) -> Markup:
    start, found, piece = step.remark.partition("The reader stopped at ")
    if found and re.search(r"[\\_^{]", piece) and typesets(piece):
        return Markup("{}{}{}").format(start, found, formula(piece))
    return escape(without_crash(step.remark))
