"""One run of a document: every check handed out, and the results gathered in dependency order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial

from proofkit.model.ancestors import Ancestors
from proofkit.model.checks import Check
from proofkit.model.document import ASSUMED_KINDS, Document, Node, domains, meanings
from proofkit.model.links import Entry, Link
from proofkit.model.paths import without_paths
from proofkit.model.results import ClaimResult, NodeResult, Results
from proofkit.model.standing import Standing
from proofkit.model.verdict import Verdict
from proofkit.runner import tasks
from proofkit.runner.advice import require_citations
from proofkit.runner.checker import GRACE_SECONDS, Checker, Pending
from proofkit.runner.constant_means import constant_mean
from proofkit.runner.executor import DEFAULT_LIMIT, Executor
from proofkit.runner.graph import in_order, require_node
from proofkit.runner.late_steps import LateSteps
from proofkit.runner.stored import Stored
from proofkit.runner.versions import versions
from proofkit.trusted.certificate import Certificate
from proofkit.trusted.premises import Argument, Obligation

Progress = Callable[[int, int], None]  # how many are done, and of how many


class DocumentRun:
    """Reading the document happens here, so all bad input is refused before any check starts."""

    def __init__(
        self,
        document: Document,
        executor: Executor,
        seed: int = 0,
        timeout: float | None = None,
        name: str = "",
        stored: Sequence[Certificate] = (),
    ) -> None:
        self.checker = Checker(executor, seed, timeout)
        self.document = in_order(document)
        self.argument = Argument(self.document)
        require_citations(self.argument)
        self.checker.stored = Stored(stored, self.document)
        self._obligation = cache(self.argument.obligation)
        self.executor, self.seed, self.name = executor, seed, name

    def settle(self, obligations: Iterable[Obligation], seconds: float | None = None) -> list[ClaimResult]:
        """Settle altered claims side by side, under the same rules on premises as the originals."""
        pending = [self.checker.start(self.argument, obligation, seconds) for obligation in obligations]
        return [finish() for finish in pending]

    def results(
        self,
        only: str | None = None,
        progress: Progress | None = None,
        meanwhile: Callable[[Iterable[ClaimResult]], object] | None = None,
    ) -> Results:
        """Check every node, or one with its ancestors.

        `meanwhile` is called while the workers are busy, with any stored claims as they are replayed.
        """
        nodes = list(self.document.nodes)
        if only is not None:
            require_node(only, self.argument.nodes)
            chosen = [*Ancestors(self.argument.ids, self.argument.ancestors[only]), only]
            nodes = [self.argument.nodes[node_id] for node_id in chosen]
        # A verdict is about "premises imply claim", so no check has to wait for another.
        stored = self.checker.stored
        late = LateSteps(self.checker, self.argument, nodes)
        stored.start(self.executor, self._obligations(nodes, late))
        measured = {node.id: self._start_checks(node) for node in nodes}
        if meanwhile and stored.is_replaying:  # a search must wait for these anyway
            meanwhile(stored.accepted())
        standing = Standing(self.argument.ids, self.argument.ancestors)
        pending = [self._start_node(node, measured[node.id], standing, late) for node in nodes]
        if meanwhile:
            meanwhile(())
        found: list[NodeResult] = []
        for finish in pending:
            if progress:
                progress(len(found), len(nodes))
            found.append(finish())
        return Results(
            self.document.title,
            found,
            name=self.name,
            seed=self.seed,
            variables=domains(self.document.variables),
            meanings=meanings(self.document.variables),
            define=self.document.define,
            sources=self.document.sources,
            provenance=self.document.provenance,
            versions=versions(),
            warnings=[*map(without_paths, self.document.warnings)],
            document=replace(self.document, nodes=nodes),
            only=only or "",
            common_point=late.point,
        )

    @cached_property
    def false_alarm(self) -> float:
        """Each Python check's part of the rate for the whole document."""
        from proofkit.runner.measure import false_alarm_share

        return false_alarm_share(self.document)

    def _obligations(self, nodes: Sequence[Node], late: LateSteps) -> Iterator[Obligation]:
        for node in nodes:
            links = self.argument.links[node.id]
            claims = () if node.kind in ASSUMED_KINDS else links.claims
            for entry in (*claims, links.printed, *(entry for note in links.notes for entry in note)):
                if isinstance(entry, Link) and not late.has(node.id, entry):
                    yield self._obligation(node.id, entry)

    def _start_node(
        self, node: Node, measured: Sequence[Pending], standing: Standing, late: LateSteps
    ) -> Callable[[], NodeResult]:
        links, checks = self.argument.links[node.id], iter(measured)

        def start(entry: Entry, assumed: bool = False) -> Pending:
            if not isinstance(entry, Link):
                return next(checks)
            if found := late.result(node.id, entry):
                return lambda: found
            return self._start_link(node, entry, standing, assumed)

        claims = [start(entry, node.kind in ASSUMED_KINDS) for entry in links.claims]
        printed = links.printed and start(links.printed)
        notes = [[*map(start, evidence)] for evidence in links.notes]
        warnings = (constant_mean(e, self.argument.shared) for e in links.claims if isinstance(e, Link))
        warned = replace(node, warnings=[*node.warnings, *filter(None, dict.fromkeys(warnings))])
        return lambda: standing.add(
            warned,
            [finish() for finish in claims],
            printed() if printed else None,
            [[finish() for finish in evidence] for evidence in notes],
        )

    def _start_link(self, node: Node, link: Link, standing: Standing, assumed: bool) -> Pending:
        if assumed:
            stated = ClaimResult("", Verdict.CITED, "assumed, not checked")
            return lambda: self.argument.obligation(node.id, link, ()).described(stated)
        obligation = self._obligation(node.id, link)
        finish = self.checker.start(self.argument, obligation, clearly=True)

        def result() -> ClaimResult:
            found = self.checker.with_missing_citation(self.argument, obligation, finish())
            return self.checker.with_model(self.argument, obligation, found, standing)

        return result

    def _start_checks(self, node: Node) -> list[Pending]:
        links = self.argument.links[node.id]
        checks = [e for entries in (links.claims, *links.notes) for e in entries if isinstance(e, Check)]
        if not checks:
            return []
        finish = cache(self._measure(checks))
        return [partial(lambda index: finish()[index], index) for index in range(len(checks))]

    def _measure(self, checks: Sequence[Check]) -> Callable[[], list[ClaimResult]]:
        limit = self.checker.timeout or DEFAULT_LIMIT
        future = self.executor.submit(
            tasks.measure, checks, self.seed, self.false_alarm, limit=limit * len(checks) + GRACE_SECONDS
        )

        def finish() -> list[ClaimResult]:
            outcome = future.result()
            results = list(outcome.value or ())
            if len(results) == len(checks):
                return results
            lost, *rest = checks[len(results) :]
            if outcome.timed_out:
                results.append(ClaimResult(lost.statement, Verdict.UNDECIDED, "Stopped at the time limit."))
            else:
                results.append(
                    ClaimResult(
                        lost.statement, Verdict.ERROR, f"The check crashed: {without_paths(outcome.crash)}."
                    )
                )
            return results + (self._measure(rest)() if rest else [])

        return finish
