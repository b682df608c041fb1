"""One review of a paper: every step examined, and the results gathered in the paper's order."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from proofkit.formats.latex.manuscript import Manuscript
from proofkit.language.errors import InputError
from proofkit.model.document import Document, Node
from proofkit.model.paths import without_paths
from proofkit.model.results import ClaimResult, Results
from proofkit.model.review import Review, Status, Step, Use
from proofkit.model.standing import Standing
from proofkit.reader.links import Link
from proofkit.reader.paper import Paper
from proofkit.reader.spelling import stem_word
from proofkit.reader.terms import walk
from proofkit.review import notation
from proofkit.review.attempts import Attempt
from proofkit.review.examination import Outcome, examine
from proofkit.review.facts import Facts
from proofkit.review.passages import passages
from proofkit.review.prover import Prover
from proofkit.review.steps import listed
from proofkit.runner.versions import versions

MAX_STEPS = 20_000
_FALSE = (Status.SUSPECT, Status.REFUTED)
_READING = "Each claim here is a step of the paper as it was read. Only a reader can check that they agree."

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Run:
    review: Review
    certified: Results  # the proofs and the points, for a certificate
    inferred: str  # the text of a new notation file


def run_review(
    manuscript: Manuscript,
    stated: notation.Stated,
    prover: Prover,
    only: str | None = None,
    progress: Progress | None = None,
) -> Run:
    paper = Paper(manuscript, stated.declarations)
    ids = {link: name for name, link in listed(paper)}
    if len(ids) > MAX_STEPS:
        raise InputError(f"the paper has {len(ids):,} steps; the limit is {MAX_STEPS:,}")
    wanted = _chosen(ids, only)
    # A step's facts depend on the status of the lines before it.
    results, end = {link.part.result for link in wanted}, wanted[-1].position if wanted else 0
    needed = [link for link in ids if link.part.result in results and link.position <= end]
    outcomes = _examine_all(Facts(paper, stated), prover, needed, progress)
    steps = dict(_steps(ids, outcomes))
    titles = {link.part.result.id: link.part.result.title for link in wanted}
    warnings = [
        *map(without_paths, manuscript.warnings),
        *([] if ids else ["no displayed relation was found in a proof or in the text"]),
    ]
    shown = {link: steps[link] for link in wanted}
    printed = passages(manuscript, shown, whole=only is None)
    review = Review(
        manuscript.title, [*shown.values()], titles, warnings, prover.searches, printed, only or ""
    )
    symbols = (use for outcome in outcomes.values() for use in outcome.symbols)
    return Run(
        review, _as_results(review, [outcomes[link] for link in wanted]), notation.inferred(paper, symbols)
    )


def _chosen(ids: Mapping[Link, str], only: str | None) -> list[Link]:
    chosen = [link for link, name in ids.items() if only in (None, name, link.part.result.id)]
    if only is not None and not chosen:
        close = difflib.get_close_matches(only, {link.part.result.id for link in ids}, 1)
        raise InputError(
            f"the paper has no step or result with steps called {only}"
            + "".join(f" (did you mean {name}?)" for name in close)
        )
    return chosen


def _examine_all(
    facts: Facts, prover: Prover, links: Sequence[Link], progress: Progress | None
) -> dict[Link, Outcome]:
    """All at once. Those that turn out to have used a suspect line are then examined again without it."""
    outcomes: dict[Link, Outcome] = {}
    barred: frozenset[Link] = frozenset()
    # These threads mostly wait for workers, and one more than those prepares the next claim meanwhile.
    threads = ThreadPoolExecutor(prover.checker.executor.jobs + 1)
    try:
        pending = list(links)
        while pending:
            futures = [(link, threads.submit(examine, facts, prover, link, barred)) for link in pending]
            for link, future in futures:
                if progress:
                    progress(len(outcomes), len(links))
                outcomes[link] = future.result()
            pending = []
            # The earliest are surest: a line may look false only because one before it is.
            for link, outcome in outcomes.items():
                if outcome.links_used & barred:
                    pending.append(link)
                elif outcome.status in _FALSE:
                    barred |= {link}
            pending = pending or [link for link, outcome in outcomes.items() if outcome.links_used & barred]
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
    return outcomes


def _steps(ids: Mapping[Link, str], outcomes: Mapping[Link, Outcome]) -> Iterator[tuple[Link, Step]]:
    firm: set[Link] = set()  # lines that rest on no open line
    for link, outcome in outcomes.items():
        finding = outcome.findings[0] if outcome.findings else None
        shown = outcome.attempts[0] if outcome.attempts else None
        facts = dict.fromkeys(fact for attempt in outcome.attempts for fact in attempt.facts)
        uses = dict.fromkeys(
            Use(*used.place, fact.kind, used.tex, fact.kind == "line" and used not in firm)
            for fact in facts
            for used in fact.links
        )
        if outcome.status is Status.ASSUMED or (
            outcome.status is Status.CERTIFIED and not any(use.is_open for use in uses)
        ):
            firm.add(link)
        is_settled = outcome.status in (Status.CERTIFIED, *_FALSE)
        yield (
            link,
            Step(
                ids[link],
                link.part.result.id,
                *link.place,
                link.tex,
                outcome.status,
                claim=shown.statement.claim if shown else "",
                variables=dict(shown.written.variables) if shown else {},
                given=list(shown.statement.given) if shown else [],
                names=dict(shown.written.stands_for) if shown else {},
                uses=list(uses) if is_settled else [],
                provided=list(
                    dict.fromkeys(proviso for attempt in outcome.attempts for proviso in attempt.provisos)
                )
                if is_settled
                else [],
                needs=outcome.needs,
                repair=finding.edit if finding else "",
                witness=dict(_result(finding.failure).witness) if finding else {},
                remark=outcome.remark,
                sides=(link.left.tex, link.sign, link.right.tex),
                symbols=_symbols(shown) if shown else {},
                checked=shown.result if shown else None,
            ),
        )


def _symbols(attempt: Attempt) -> dict[str, str]:
    """The paper's own spelling of each name, in the claim and in the terms that its variables stand for."""
    moved = (term for move in attempt.plan.moves for term in (move.old, move.new))
    terms = [part for part in walk(attempt.plan.relation, *moved) if part.op in ("symbol", "bound")]
    named = {
        name: term for name, term in attempt.written.spelt.items() if name not in attempt.written.stands_for
    }
    return {name: term.name for name, term in (*((stem_word(term), term) for term in terms), *named.items())}


def _result(attempt: Attempt) -> ClaimResult:
    if attempt.result is None:
        raise ValueError("this attempt was never settled")
    return attempt.result


def _as_results(review: Review, outcomes: Sequence[Outcome]) -> Results:
    """A suspect step is an erratum: what is printed is refuted, and its repair is certified."""
    entries: list[tuple[Node, Sequence[Attempt], Attempt | None]] = [
        (Node("the reading", "fact", _READING), (), None)
    ]
    for step, outcome in zip(review.steps, outcomes, strict=True):
        text = f"{step.place}: ${step.tex}$"
        if step.status in (Status.CERTIFIED, Status.REFUTED):
            entries.append(
                (
                    Node(step.id, "step", text, claims=[each.statement for each in outcome.attempts]),
                    outcome.attempts,
                    None,
                )
            )
        for at, finding in enumerate(outcome.findings if step.status is Status.SUSPECT else ()):
            repaired = [finding.repaired] if finding.repaired else []
            name = step.id + f" (reading {at + 1})" * (at > 0)
            node = Node(
                name,
                "erratum",
                text,
                claims=[each.statement for each in repaired],
                printed=finding.failure.statement,
            )
            entries.append((node, repaired, finding.failure))
    nodes = [node for node, _, _ in entries]
    standing = Standing([node.id for node in nodes], {node.id: 0 for node in nodes})
    found = [
        standing.add(node, [*map(_result, proofs)], _result(printed) if printed else None)
        for node, proofs, printed in entries
    ]
    return Results(review.title, found, versions=versions(), document=Document(review.title, nodes))
