"""A review from its files to its files: the paper and the notation file in, the reports out."""

from __future__ import annotations

from pathlib import Path

from proofkit.formats.files import read_text, require_folder
from proofkit.formats.latex.manuscript import read_manuscript
from proofkit.language.errors import InputError
from proofkit.model.review import Review
from proofkit.output.reports import write_review
from proofkit.review import memory, notation
from proofkit.review.run import Progress, run_review
from proofkit.runner.executor import Executor


def review_paper(
    paper: Path,
    root: Path | None,
    notation_file: Path | None,
    out: Path | None,
    *,
    only: str | None,
    jobs: int | None,
    scheduler: str | None,
    progress: Progress | None,
) -> Review:
    if out is not None:
        require_folder(out)
    with Executor(jobs, scheduler) as executor:
        executor.warm_up()
        manuscript = read_manuscript(paper, root)
        stated: notation.Corrections | None = notation.Corrections()
        if chosen := notation_file or _own_file(out, notation.NAME):
            text = read_text(chosen, notation.MAX_BYTES)
            stated = notation.read(text, chosen.name, manuscript, is_named=bool(notation_file))
        remembered = memory.decode(_remembered(out))
        run = run_review(manuscript, stated or notation.Corrections(), executor, remembered, only, progress)
    if out is not None:
        settled = {memory.NAME: memory.encode({**remembered, **run.entries} if only else run.entries)}
        inferred = {notation.NAME: run.inferred}
        replaced = {**settled, **(inferred if stated is None else {})}
        write_review(run.review, run.certified, out, replaced, inferred)
    return run.review


def _own_file(out: Path | None, name: str) -> Path | None:
    """A link in a folder that came with a paper could lead to any file of the user's."""
    return out / name if out and (out / name).is_file() and not (out / name).is_symlink() else None


def _remembered(out: Path | None) -> str:
    try:
        return read_text(path) if (path := _own_file(out, memory.NAME)) else ""
    except InputError:
        return ""
