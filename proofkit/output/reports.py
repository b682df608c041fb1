"""The files of each kind of run."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from proofkit.model.commands import command_line, root_option
from proofkit.model.results import Results, Theorem
from proofkit.model.review import Review
from proofkit.output.folder import CERTIFICATE, INDEX, NOTES, REPORT, Files, publish
from proofkit.trusted.certificate import encode


def write_results(results: Results, folder: Path, in_index: bool = False) -> Path:
    """Write a run's files, and return the report's path. `in_index` links it to the folder above."""
    from proofkit.report.page import report_html

    results = _as_sent(results)
    used = (name for node in results for c in node.all_claims for name in (*c.axioms, *c.lemmas))
    page = report_html(results, _theorems(used), f"../{INDEX}" * in_index)
    files: dict[str, str | bytes] = {REPORT: page, CERTIFICATE: encode(results)}
    if results.audited:
        from proofkit.report.referee import referee_markdown

        files[NOTES] = referee_markdown(results)
    publish(folder, files)
    return folder / REPORT


def write_index(runs: Sequence[Results], folder: Path) -> Path:
    from proofkit.report.page import index_html

    publish(folder, {INDEX: index_html([(results, f"{results.name}/{REPORT}") for results in runs])})
    return folder / INDEX


def write_review(review: Review, certified: Results, folder: Path, others: Files, users: Files) -> None:
    from proofkit.report.review_page import review_html
    from proofkit.report.review_text import referee_markdown

    checked = (step.checked for step in review if step.checked)
    page = review_html(review, _theorems(name for c in checked for name in (*c.axioms, *c.lemmas)))
    files: Files = {REPORT: page, NOTES: referee_markdown(review), CERTIFICATE: encode(certified)}
    publish(folder, {**files, **others}, users)


def _as_sent(results: Results) -> Results:
    """The results without any path that could name the referee."""
    if results.portable is None or results.document is None:
        return results
    name, root = results.portable

    def start(verb: str, document: str, folder: str) -> str:
        return command_line(verb, PurePath(document), *root_option(folder))

    findings = list(results.findings)
    for verb in ("verify", "audit") if name else ():
        typed, shown = start(verb, results.name, results.document.root), start(verb, name, root)
        findings = [replace(each, command=each.command.replace(typed, shown)) for each in findings]
    return replace(results, name=name, findings=findings, document=replace(results.document, root=root))


def _theorems(names: Iterable[str]) -> dict[str, Theorem]:
    if not (wanted := set(names)):
        return {}
    from proofkit.library.entries import catalogue

    return {
        name: Theorem(entry.node.text, entry.is_axiom)
        for name, entry in catalogue().items()
        if name in wanted
    }
