"""A reviewed paper, arranged for its page: what each thing is called, where it is, and what it cites."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import groupby

from proofkit.model.printed import Display, DisplayRow, Line, Passage, Words
from proofkit.model.review import Review, Status, Step, Use
from proofkit.report.contents import main_results
from proofkit.report.marks import Count, Mark, anchor

MEANINGS = {
    Status.REFUTED: "False at an exact point, and its symbols are confirmed in the notation file.",
    Status.SUSPECT: "False, as read, at an exact point that meets all the facts that were found.",
    Status.OPEN: "Read, but not settled.",
    Status.UNREAD: "Its notation could not be read.",
    Status.CITED: "Taken from the literature, and not settled.",
    Status.CERTIFIED: "The checker accepted it, as read, from the listed facts and provisos.",
    Status.ASSUMED: "A definition or an assumption, and so no step.",
}
_SIGNS = dict(zip(Status, "✗!?…○✓≔", strict=True))
MARKS = {status: Mark(status, _SIGNS[status], status, MEANINGS[status]) for status in Status}
RESTING = Mark(
    "certified partly", "◐", "certified*", "Among the certified: it rests on an earlier line that is not."
)
_STATEMENTS = ("result", "definition", "hypothesis")


def step_mark(step: Step) -> Mark:
    return RESTING if step.status is Status.CERTIFIED and step.rests_on_open else MARKS[step.status]


def step_lists(step: Step) -> list[str]:
    if step.status is Status.CERTIFIED:
        return [step.status, *["partly"] * bool(step.rests_on_open)]
    return [step.status, *["uncertified"] * (step.status is not Status.ASSUMED)]


def step_census(steps: Iterable[Step]) -> list[Count]:
    found = Counter(key for step in steps for key in step_lists(step))
    return [
        Count(status, MARKS[status], found[status], found["partly"] * (status is Status.CERTIFIED))
        for status in Status
        if found[status] and status is not Status.ASSUMED
    ]


class ReportedPaper:
    def __init__(self, review: Review) -> None:
        self.review = review
        self.steps = {step.id: step for step in review.steps}
        self.argued = [step for step in review.steps if step.status is not Status.ASSUMED]
        self.passages = [*review.passages, *self._unplaced()]
        self.by_result: dict[str, list[Step]] = defaultdict(list)
        for step in self.argued:
            self.by_result[step.result].append(step)
        self.heads: dict[str, int] = {}  # the passage at which each result is stated, or else first met
        self.proofs: dict[str, int] = {}
        for at, passage in sorted(enumerate(self.passages), key=lambda pair: pair[1].kind == "proof"):
            self.heads.setdefault(passage.result, at)
            if passage.kind == "proof":
                self.proofs.setdefault(passage.result, at)
        self.anchors: dict[str, str] = {}  # by label
        self._owners: dict[str, str] = {}  # the result that holds each anchor
        self._lines: dict[Line, tuple[str, str]] = {}  # the anchor of each, and its equation's number
        self._numbers: dict[str, str] = {}
        for at, passage in enumerate(self.passages):
            self._note(at, passage)
        self._placed = {(step.file, step.line, step.tex): step for step in review.steps}

    def _unplaced(self) -> Iterable[Passage]:
        """No step may go missing, even if its row was not found."""
        rows = (
            part for passage in self.review.passages for part in passage.parts if isinstance(part, DisplayRow)
        )
        placed = {name for row in rows for name in row.steps}
        rest = (step for step in self.review.steps if step.id not in placed)
        for result, steps in groupby(rest, lambda step: step.result):
            display = Display(
                [DisplayRow(step.tex, lines=[(step.file, step.line)], steps=[step.id]) for step in steps]
            )
            name = self.review.results.get(result, "")
            yield Passage("text", result, name, section=["Further steps"], blocks=[display])

    def _note(self, at: int, passage: Passage) -> None:
        own = self.address(at)
        self._owners[own] = passage.result
        self.anchors |= dict.fromkeys(passage.labels, own)
        for number, part in enumerate(passage.parts):
            self._owners[address := f"p{at}-{number}"] = passage.result
            printed = part.number if isinstance(part, DisplayRow) else ""
            is_statement = not isinstance(part, DisplayRow) and number == 0
            self.anchors |= dict.fromkeys(part.labels, own if is_statement else address)
            self._lines.update(dict.fromkeys(part.lines, (address, printed)))
            self._numbers |= dict.fromkeys(part.steps if isinstance(part, DisplayRow) else (), printed)

    @cached_property
    def links(self) -> dict[str, str]:
        """The label of a section leads to the first of it that is shown."""
        numbered = reversed([*enumerate(self.passages)])
        return {
            label: self.address(at) for at, passage in numbered for label in passage.section_labels
        } | self.anchors

    def address(self, at: int) -> str:
        result = self.passages[at].result
        return anchor(result) if self.heads[result] == at else f"p{at}"

    def head(self, result: str) -> Passage:
        return self.passages[self.heads[result]]

    def name(self, result: str) -> str:
        return self.head(result).name or "Running text"

    def step_name(self, step: Step) -> str:
        number = self._numbers.get(step.id, "")
        where = f"equation {number}" if number and "$" not in number else f"step {step.id.rpartition('/')[2]}"
        if not self.head(step.result).name:
            return f"Equation {number}" if where.startswith("equation") else step.place
        return f"{self.name(step.result)}, {where}"

    def source(self, use: Use) -> tuple[str, str]:
        """The anchor of a fact, if the page holds it, and what to call it."""
        if step := self._placed.get((use.file, use.line, use.tex)):
            return anchor(step.id, "step"), self.step_name(step)
        if (found := self._lines.get((use.file, use.line))) is None:
            return "", f"{use.file}:{use.line}"
        name = self.name(self._owners[found[0]])
        return found[0], f"{name}, equation {found[1]}" if found[1] and "$" not in found[1] else name

    def is_statement(self, result: str) -> bool:
        return self.head(result).kind in _STATEMENTS

    @cached_property
    def cites(self) -> dict[str, list[str]]:
        """For each statement, those that it or its proof refers to, or whose facts its steps use."""
        found: dict[str, list[str]] = {name: [] for name in self.heads if self.is_statement(name)}
        for passage in self.passages:
            addresses = (self.anchors.get(reference.label, "") for reference in passage.references)
            found.get(passage.result, []).extend(self._owners.get(address, "") for address in addresses)
        for step in self.argued:
            addresses = (self._lines.get((use.file, use.line), ("", ""))[0] for use in step.uses)
            found.get(step.result, []).extend(self._owners.get(address, "") for address in addresses)
        return {
            name: [other for other in dict.fromkeys(others) if other in found and other != name]
            for name, others in found.items()
        }

    @cached_property
    def cited_by(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name, others in self.cites.items():
            for other in others:
                found[other].append(name)
        return found

    @cached_property
    def main(self) -> dict[str, list[str]]:
        theorems = (name for name in self.cites if re.match(r"(?i)(main )?th[eé]or[eè]m", self.name(name)))
        return main_results(self.cites, theorems)

    def steps_of(self, results: Iterable[str]) -> list[Step]:
        return [step for result in results for step in self.by_result.get(result, ())]

    @cached_property
    def least_settled(self) -> list[tuple[str, int]]:
        left = Counter(step.result for step in self.argued if step.status is not Status.CERTIFIED)
        return left.most_common(4)

    @cached_property
    def sections(self) -> list[tuple[Words, Sequence[str]]]:
        """The results of each section, and its running text if that has steps."""
        listed = sorted(
            (name for name in self.heads if self.head(name).kind == "result" or self.by_result.get(name)),
            key=self.heads.__getitem__,
        )
        return [
            (section, [*names]) for section, names in groupby(listed, lambda name: self.head(name).section)
        ]

    @cached_property
    def filters(self) -> list[Count]:
        counts = step_census(self.argued)
        resting, assumed = sum(count.partly for count in counts), len(self.steps) - len(self.argued)
        further = (Count("partly", RESTING, resting), Count("assumed", MARKS[Status.ASSUMED], assumed))
        return [*counts, *(count for count in further if count.count)]
