"""Claims that stand alone, outside any document."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from proofkit.model.document import Document, Node, Statement
from proofkit.model.links import Link
from proofkit.model.results import ClaimResult, Results
from proofkit.model.standing import Standing
from proofkit.model.verdict import weakest
from proofkit.runner.advice import require_citations
from proofkit.runner.checker import Checker, Pending
from proofkit.runner.constant_means import constant_mean
from proofkit.runner.versions import versions
from proofkit.trusted.premises import Argument


def start_claim(checker: Checker, statement: Statement, define: Mapping[str, str] | None = None) -> Pending:
    """The links of a chain are settled apart, and share the time."""
    argument = Argument(Document("", [Node("", "fact", claims=[statement])], define=define or {}))
    require_citations(argument)
    links = [link for link in argument.links[""].claims if isinstance(link, Link)]
    seconds = checker.seconds / len(links)
    pending = [
        checker.start(argument, argument.obligation("", link), seconds, clearly=True) for link in links
    ]

    def warned(link: Link, result: ClaimResult) -> ClaimResult:
        warning = constant_mean(link, argument.shared)
        return replace(result, evidence=f"{result.evidence}; {warning}") if warning else result

    def finish() -> ClaimResult:
        results = [warned(link, finish_link()) for link, finish_link in zip(links, pending, strict=True)]
        if len(results) == 1:
            return results[0]
        verdict = weakest(result.verdict for result in results)
        deciding = next(result for result in results if result.verdict is verdict)
        whole = argument.obligation("", argument.reader.statement(argument.nodes[""], statement))
        evidence = (
            f"link {results.index(deciding) + 1} of {len(results)}, {deciding.claim}: {deciding.evidence}"
        )
        axioms = sorted({name for result in results for name in result.axioms})
        lemmas = sorted({name for result in results for name in result.lemmas})
        return replace(
            whole.described(deciding),
            evidence=evidence,
            certificate=None,
            links=results,
            axioms=axioms,
            lemmas=lemmas,
        )

    return finish


def as_results(
    settled: Mapping[str, tuple[Statement, ClaimResult]], seed: int, define: Mapping[str, str] | None = None
) -> Results:
    """Settled claims, by id, as a document of unrelated facts, for a report and a certificate."""
    nodes = [Node(key, "fact", claims=[statement]) for key, (statement, _) in settled.items()]
    standing = Standing(list(settled), dict.fromkeys(settled, 0))
    found = [standing.add(node, settled[node.id][1].links or [settled[node.id][1]]) for node in nodes]
    title = "A claim" if len(nodes) == 1 else f"{len(nodes):,} claims"
    document = Document(title, nodes, define=define or {})
    return Results(title, found, seed=seed, define=document.define, versions=versions(), document=document)
