"""One review of a paper: every step examined, and the results gathered in the paper's order."""

from __future__ import annotations

import difflib
import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace
from typing import Any

from proofkit.formats.latex.manuscript import Manuscript
from proofkit.formats.latex.tokens import Token
from proofkit.language.errors import InputError
from proofkit.model.document import Document, Node
from proofkit.model.paths import without_paths
from proofkit.model.results import Results
from proofkit.model.review import Review, Status, Step
from proofkit.model.standing import Standing
from proofkit.reader.linking import Links
from proofkit.reader.links import Link
from proofkit.review import notation
from proofkit.review.batches import Report, examine_batch
from proofkit.review.outcomes import FALSE, Settled, StepOutcome
from proofkit.review.passages import passages
from proofkit.review.steps import listed
from proofkit.runner.executor import Executor
from proofkit.runner.versions import versions
from proofkit.workers import processes

MAX_STEPS = 20_000
# The paper is sent with each batch, so their number is bounded.
SMALLEST_BATCH, MOST_BATCHES = 8, 120
BATCH_SECONDS, STEP_SECONDS = 240.0, 10.0  # backstops: budgets end a search long before
_READING = "Each claim here is a step of the paper as it was read. Only a reader can check that they agree."

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class ReviewRun:
    review: Review
    certified: Results  # the proofs and the points, for a certificate
    inferred: str  # the text of a new notation file
    entries: Mapping[str, Any]  # for the next run


def run_review(
    manuscript: Manuscript,
    stated: notation.Corrections,
    executor: Executor,
    remembered: Mapping[str, Any],
    only: str | None = None,
    progress: Progress | None = None,
) -> ReviewRun:
    ids = {link: name for name, link in listed(Links(manuscript.sentences).links)}
    if len(ids) > MAX_STEPS:
        raise InputError(f"the paper has {len(ids):,} steps; the limit is {MAX_STEPS:,}")
    wanted = _chosen(ids, only)
    # A step's facts depend on the status of the lines before it.
    results, end = {link.part.result for link in wanted}, wanted[-1].position if wanted else 0
    needed = [link for link in ids if link.part.result in results and link.position <= end]
    sent = replace(manuscript, expand=_no_macros, layout=None)
    work = _Work(executor, pickle.dumps((sent, stated, remembered)), progress)
    work.examine([link.position for link in needed])
    steps = dict(_steps(ids, {link: work.outcomes[link.position] for link in needed}))
    titles = {link.part.result.id: link.part.result.title for link in wanted}
    warnings = [
        *manuscript.warnings,
        *(f"{link.place}: {work.failed[link.position]}" for link in wanted if link.position in work.failed),
        *([] if ids else ["no displayed relation was found in a proof or in the text"]),
    ]
    shown = {link: steps[link] for link in wanted}
    printed = passages(manuscript, shown, whole=only is None)
    warnings = [*map(without_paths, warnings)]
    review = Review(manuscript.title, [*shown.values()], titles, warnings, work.searches, printed, only or "")
    outcomes = [work.outcomes[link.position] for link in wanted]
    symbols = (use for outcome in outcomes for use in outcome.symbols)
    inferred = notation.inferred(review.title, symbols)
    return ReviewRun(review, _as_results(review, outcomes), inferred, work.entries)


def _no_macros(latex: str) -> list[Token]:
    raise TypeError("a worker gets the paper without its macros")


def _chosen(ids: Mapping[Link, str], only: str | None) -> list[Link]:
    chosen = [link for link, name in ids.items() if only in (None, name, link.part.result.id)]
    if only is not None and not chosen:
        close = difflib.get_close_matches(only, {link.part.result.id for link in ids}, 1)
        raise InputError(
            f"the paper has no step or result with steps called {only}"
            + "".join(f" (did you mean {name}?)" for name in close)
        )
    return chosen


@dataclass
class _Work:
    """Steps go by the position of their link."""

    executor: Executor
    paper: bytes
    progress: Progress | None
    outcomes: dict[int, StepOutcome] = field(default_factory=dict)
    failed: dict[int, str] = field(default_factory=dict)
    entries: dict[str, Any] = field(default_factory=dict)
    searches: int = 0

    def examine(self, steps: Sequence[int]) -> None:
        """All at once. Those that turn out to have used a suspect line are then examined again without it."""
        barred: frozenset[int] = frozenset()
        pending = steps
        # A step is examined again only for a line that was not yet barred, so that this ends.
        denied: dict[int, frozenset[int]] = {}

        def is_stale(step: int) -> bool:
            return bool(self.outcomes[step].lines & barred - denied[step] - {step})

        while pending:
            self._round(pending, barred, len(steps))
            denied |= dict.fromkeys(pending, barred)
            pending = []
            # The earliest are surest: a line may look false only because one before it is.
            for step in steps:
                if is_stale(step):
                    pending.append(step)
                elif self.outcomes[step].status in FALSE:
                    barred |= {step}
            pending = pending or [*filter(is_stale, steps)]

    def _round(self, steps: Sequence[int], barred: frozenset[int], total: int) -> None:
        running: dict[Future[processes.TaskEnd], Sequence[int]] = {}

        def start(batch: Sequence[int]) -> None:
            limit = BATCH_SECONDS + STEP_SECONDS * len(batch)
            future = self.executor.submit(examine_batch, self.paper, batch, barred, limit=limit, pure=True)
            running[future] = batch

        length = max(SMALLEST_BATCH, len(steps) // MOST_BATCHES)
        for first in range(0, len(steps), length):
            start(steps[first : first + length])
        while running:
            if self.progress:
                self.progress(len(self.outcomes), total)
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                if rest := self._take(future.result(), running.pop(future)):
                    start(rest)

    def _take(self, ended: processes.TaskEnd, batch: Sequence[int]) -> Sequence[int]:
        """Returns the steps that were not reached."""
        report: Report | None = ended.value
        cause = ended.crash.strip().rpartition("\n")[2] or "it ran out of time"
        if report is None:
            raise InputError(f"the paper could not be read: {cause}")
        self.outcomes |= report.outcomes
        self.entries |= report.entries
        self.searches += report.searches
        rest = batch[len(report.outcomes) :]
        for step in rest[:1]:
            self.failed[step] = f"this step was not checked: {cause}"
            self.outcomes[step] = StepOutcome(
                Status.UNREAD, {"remark": f"It was not checked: {without_paths(cause)}"}
            )
        return rest[1:]


def _steps(ids: Mapping[Link, str], outcomes: Mapping[Link, StepOutcome]) -> Iterator[tuple[Link, Step]]:
    firm: set[int] = set()  # lines that rest on no open line
    for link, outcome in outcomes.items():
        uses = [
            replace(use, is_open=use.kind == "line" and position not in firm)
            for use, position in outcome.uses.items()
        ]
        is_firm = outcome.status is Status.CERTIFIED and not any(use.is_open for use in uses)
        if is_firm or (outcome.status is Status.ASSUMED and not link.is_antecedent):
            firm.add(link.position)
        result = link.part.result.id
        said = {"sides": (link.left.tex, link.sign, link.right.tex), **outcome.said}
        yield link, Step(ids[link], result, *link.place, link.tex, outcome.status, uses=uses, **said)


def _as_results(review: Review, outcomes: Sequence[StepOutcome]) -> Results:
    """A suspect step is an erratum: what is printed is refuted, and its repair is certified."""
    entries: list[tuple[Node, Sequence[Settled], Settled | None]] = [
        (Node("the reading", "fact", _READING), (), None)
    ]
    for step, outcome in zip(review.steps, outcomes, strict=True):
        text = f"{step.place}: ${step.tex}$"
        if step.status in (Status.CERTIFIED, Status.REFUTED):
            settled = outcome.proofs or [failure for failure, _ in outcome.failures]
            node = Node(step.id, "step", text, claims=[each.statement for each in settled])
            entries.append((node, settled, None))
        for at, (failure, repair) in enumerate(outcome.failures if step.status is Status.SUSPECT else ()):
            repaired = [repair] if repair else []
            name = step.id + f" (reading {at + 1})" * (at > 0)
            claims = [each.statement for each in repaired]
            entries.append(
                (Node(name, "erratum", text, claims=claims, printed=failure.statement), repaired, failure)
            )
    nodes = [node for node, _, _ in entries]
    standing = Standing([node.id for node in nodes], {node.id: 0 for node in nodes})
    found = [
        standing.add(node, [each.result for each in proofs], printed.result if printed else None)
        for node, proofs, printed in entries
    ]
    return Results(review.title, found, versions=versions(), document=Document(review.title, nodes))
