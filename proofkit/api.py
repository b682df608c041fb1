"""The functions behind the public names and the commands. Each imports what it needs when it is called."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from proofkit.formats.documents import DEFAULT, Folder, Source, load_document, name_of
from proofkit.formats.files import read_text, require_folder
from proofkit.language.errors import InputError
from proofkit.model.checks import Check
from proofkit.model.document import Document, Moves, Statement, Variables
from proofkit.model.links import located
from proofkit.model.paths import from_here, portable
from proofkit.model.results import ClaimResult, NodeResult, Recheck, Results
from proofkit.model.review import Review
from proofkit.reader.typed import document_from_latex, from_latex

if TYPE_CHECKING:
    from proofkit.runner.executor import Executor
    from proofkit.runner.run import DocumentRun
    from proofkit.trusted.certificate import Certificate

Progress = Callable[[int, int], None]


def check(
    claim: str,
    variables: Variables | None = None,
    given: str | Iterable[str] = (),
    *,
    define: Mapping[str, str] | None = None,
    outline: Moves = (),
    timeout: float | None = None,
    seed: int = 0,
    out: Folder | None = None,
) -> ClaimResult:
    """Settle one claim: `check("exp(x) >= 1 + x", {"x": "real"}).verdict`."""
    from proofkit.model.shorthand import spelled_out
    from proofkit.runner.checker import Checker
    from proofkit.runner.claims import as_results, start_claim
    from proofkit.runner.executor import Executor

    typed = from_latex(Statement(claim, variables or {}, given, outline=outline))  # type: ignore[arg-type]
    statement = spelled_out(typed, define)
    if out is not None:
        require_folder(Path(out))
    with Executor(jobs=1) as executor:
        result = start_claim(Checker(executor, seed, timeout), statement, define)()
    if out is not None:
        write_report(as_results({"claim": (statement, result)}, seed, define), out)
    return result


def verify(
    document: Source = DEFAULT,
    *,
    only: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    timeout: float | None = None,
    root: Folder | None = None,
    out: Folder | None = None,
    progress: Progress | None = None,
) -> Results:
    """Run the checks of a `Document`, a .toml or .py file, or a shipped document.

    Nothing is written unless `out` names a folder for the report and the certificate. A document's
    paper is read only within its own folder, and within `root`.
    """
    results = verified(document, only, seed, jobs, timeout, root, out, progress)
    if out is not None:
        write_report(results, out)
    return results


def verified(
    document: Source,
    only: str | None,
    seed: int,
    jobs: int | None,
    timeout: float | None,
    root: Folder | None,
    out: Folder | None,
    progress: Progress | None,
) -> Results:
    """`verify`, up to the writing of its files."""
    from proofkit.runner.executor import Executor
    from proofkit.runner.tasks import load_checker

    if out is not None:
        require_folder(Path(out))
    loaded = _load(document, root)
    with Executor(jobs) as executor:
        # Reading the claims keeps one core busy. On another, there is time for two workers to get ready.
        for _ in range(min(executor.jobs, 2)):
            executor.submit(load_checker, pure=True)
        run = _run(document, loaded, executor, seed, timeout, out)
        plots = any(isinstance(claim, Check) for node in loaded.nodes for claim in node.claims)
        meanwhile = None if out is None else partial(_prepare_report, plots, loaded.define)
        results = run.results(only, progress, meanwhile)
    return replace(results, portable=portable(name_of(document), loaded.root))


def audit(
    document: Source = DEFAULT,
    *,
    only: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    timeout: float | None = None,
    scheduler: str | None = None,
    root: Folder | None = None,
    out: Folder | None = None,
    progress: Progress | None = None,
) -> Results:
    """Verify, then attack the checks and the argument. `scheduler` is the address of a Dask scheduler."""
    from proofkit.audit import audit_run
    from proofkit.runner.executor import Executor

    if out is not None:
        require_folder(Path(out))
    loaded = _load(document, root)
    with Executor(jobs, scheduler) as executor:
        results = audit_run(_run(document, loaded, executor, seed, timeout, out), progress, only)
    results = replace(results, portable=portable(name_of(document), loaded.root))
    if out is not None:
        write_report(results, out)
    return results


def review(
    paper: str | os.PathLike[str],
    *,
    root: Folder | None = None,
    notation: str | os.PathLike[str] | None = None,
    only: str | None = None,
    out: Folder | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Review:
    """Read a paper and settle each displayed step: `review("paper.tex").having(Status.SUSPECT)`.

    `paper` is a .tex or .md file, a folder or an archive. Nothing is written unless `out` names a folder.
    A later run with the same `out` reads the notation file there, and redoes only what changed.
    """
    from proofkit.review.folder import review_paper

    paths = [None if path is None else Path(path) for path in (root, notation, out)]
    return review_paper(Path(paper), *paths, only=only, jobs=jobs, scheduler=scheduler, progress=progress)


def recheck(
    certificate: str | os.PathLike[str],
    document: Source | None = None,
    *,
    timeout: float | None = None,
    root: Folder | None = None,
) -> Recheck:
    """Replay a certificate, or that of an output folder, with the checker alone.

    With `document`, also see that the claims are its own.
    """
    from proofkit.replay import replay
    from proofkit.trusted import certificate as certificates

    if os.path.isdir(certificate):
        certificate = Path(certificate, "certificate.json")
    text = read_text(Path(certificate), certificates.MAX_BYTES)
    with located(os.fspath(certificate)):
        decoded = certificates.decode(text)
    original = None if document is None else _load(document, root)
    with located(os.fspath(certificate)):
        return replay(decoded, original, timeout)


def write_report(results: Results, folder: Folder) -> Path:
    """Write `report.html`, `certificate.json` and, after an audit, `referee.md`. Returns the first."""
    from proofkit.output.reports import write_results

    return write_results(results, Path(folder))


def _run(
    source: Source, loaded: Document, executor: Executor, seed: int, timeout: float | None, out: Folder | None
) -> DocumentRun:
    from proofkit.runner.run import DocumentRun

    name, root = from_here(name_of(source)), from_here(loaded.root)
    files = (loaded.certificate, None if out is None else Path(out, "certificate.json"))
    stored = [certificate for file in files if file and (certificate := _stored(Path(file)))]
    with located(name_of(source)):
        return DocumentRun(replace(loaded, root=root), executor, seed, timeout, name, stored)


def _stored(file: Path) -> Certificate | None:
    """What an earlier run left. A file that cannot be read only means that the search starts afresh."""
    from proofkit.trusted.certificate import MAX_BYTES, decode

    with suppress(InputError):
        return decode(read_text(file, MAX_BYTES))
    return None


def _load(source: Source, root: Folder | None) -> Document:
    with_latex = load_document(source, root)
    with located(name_of(source)):
        return document_from_latex(with_latex)


def _prepare_report(plots: bool, define: Mapping[str, str], claims: Iterable[ClaimResult]) -> None:
    from proofkit.report.page import typeset_ahead, warm_up

    warm_up(plots)
    typeset_ahead(claims, define)


def _shown_in_notebooks(result_type: type, renderer: str) -> None:
    """Results are plain data that know nothing of reports, so their display is attached from here."""

    def html(result: object) -> str:
        return getattr(import_module("proofkit.report.notebook"), renderer)(result)

    result_type._repr_html_ = html  # type: ignore[attr-defined]


_shown_in_notebooks(ClaimResult, "claim_html")
_shown_in_notebooks(NodeResult, "node_html")
_shown_in_notebooks(Results, "results_html")
