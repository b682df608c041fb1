"""A step's left side is also the right side of the link before it, which a repair should leave true."""

from __future__ import annotations

from functools import cached_property

from proofkit.reader.terms import Term, key
from proofkit.review.facts import PaperFact
from proofkit.review.routes import Route, routes, seems_true
from proofkit.review.setting import StepSetting


class LineBefore:
    def __init__(self, setting: StepSetting) -> None:
        self._setting = setting

    def is_broken_by(self, mended: Term) -> bool:
        """Whether it seems to hold as printed, and not with the left side of this repaired step."""
        if mended.args[0] is self._setting.relation.args[0] or not self._holding:
            return False
        printed, route = self._holding
        edited = Route((), printed.with_args((printed.args[0], mended.args[0]))).after(*route.moves)
        with self._setting.spans():
            return not seems_true(self._setting, edited.rest)

    @cached_property
    def _holding(self) -> tuple[Term, Route] | None:
        setting, previous = self._setting, self._setting.step.previous
        line = setting.premise(PaperFact((previous,), "line")) if previous else None
        if not line or key(line.relation.args[1]) != key(setting.relation.args[0]):
            return None
        with setting.spans():
            found = (each for each in routes(setting.about(line.relation)) if seems_true(setting, each.rest))
            return next(((line.relation, route) for route in found), None)
