"""A fact bounds the mean of a term, and the step uses that bound for the term itself."""

from __future__ import annotations

from collections.abc import Iterator

from proofkit.reader.claims import shown
from proofkit.reader.ranges import INDEX_LETTERS
from proofkit.reader.terms import Term, key, stems, visible, walk
from proofkit.review.moves import bounds, replaced
from proofkit.review.premises import TypedFact
from proofkit.review.routes import Route
from proofkit.review.setting import StepSetting
from proofkit.review.trials import RouteTrial


def with_means_restored(setting: StepSetting) -> Iterator[tuple[str, Route, Term]]:
    """Each edit after which that one fact gives the step exactly, with its route and the edited step."""
    step = setting.relation
    if any(part.op == "mean" for part in walk(step)):
        return
    for term, mean in dict(_averaged_elsewhere(setting)).items():
        mended = replaced(step, key(term), mean)
        side = "left" if term in walk(step.args[0]) else "right"
        for move in bounds(setting, mended):
            route = Route((), mended).after(move)
            if (
                key(move.old) == key(mean)
                and _is_at_hand(move.premise)
                and RouteTrial(setting, route).is_exact
            ):
                yield f"on the {side}, write {shown(mean)} for {shown(term)}", route, mended


def _averaged_elsewhere(setting: StepSetting) -> Iterator[tuple[Term, Term]]:
    """Each term of the step that looks like one whose mean is a side of a fact, with its own mean."""
    step = setting.relation
    for premise in filter(_is_at_hand, setting.touching(stems(step))):
        for mean in (side for side in premise.relation.args if side.op == "mean"):
            body, law = mean.args
            for term in visible(step):
                is_alike = (term.op, term.head, term.shape) == (body.op, body.head, body.shape)
                if is_alike and stems(term) - INDEX_LETTERS == stems(body) - INDEX_LETTERS:
                    yield term, mean.with_args((term, law))


def _is_at_hand(premise: TypedFact) -> bool:
    return premise.fact.is_local or premise.fact.is_cited
