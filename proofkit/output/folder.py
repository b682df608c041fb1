"""Puts one run's files in a folder. No earlier result stays there, and all that the user wrote does."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from proofkit.formats.files import write_files
from proofkit.language.errors import InputError
from proofkit.output.seals import Author, author_of, sealed

REPORT, CERTIFICATE, NOTES, INDEX = "report.html", "certificate.json", "referee.md", "index.html"
Files = Mapping[str, str | bytes]


def publish(folder: Path, files: Files, if_missing: Mapping[str, str | bytes] = {}) -> None:
    """The files of `if_missing` are the user's from then on."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _locked(folder):
            wanted = {**files, **{k: v for k, v in if_missing.items() if not os.path.lexists(folder / k)}}
            contents = {
                notes_path(folder) if name == NOTES else folder / name: _with_seal(name, content)
                for name, content in wanted.items()
            }
            for path in contents:
                if path.is_dir() and not path.is_symlink():
                    raise InputError(f"cannot write {path}: it is a folder")
            write_files(contents, lambda: _clear(folder, set(contents)))
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from None


def notes_path(folder: Path) -> Path:
    """`referee.md`, unless the user has made that their own."""
    return next(path for path in _variants(folder / NOTES, "new") if not _is_users(path))


def edited_notes(folder: Path) -> bool:
    return _is_users(folder / NOTES)


def _is_users(path: Path) -> bool:
    return author_of(path) in (Author.BOTH, Author.USER)


def _with_seal(name: str, content: str | bytes) -> str | bytes:
    return sealed(name, content) if name in (REPORT, NOTES, INDEX) and isinstance(content, str) else content


def _variants(path: Path, word: str) -> Iterator[Path]:
    yield path
    for number in count(1):
        yield path.with_stem(f"{path.stem}-{word}" + f"-{number}" * (number > 1))


def _clear(folder: Path, coming: set[Path]) -> None:
    """All the old files go before a new one comes, so that even a crash leaves files of one run only."""
    later_notes = sorted(folder.glob("referee-new*.md"))
    for path in (*later_notes, *(folder / name for name in (NOTES, INDEX, CERTIFICATE, REPORT))):
        author = author_of(path)
        if author is Author.NOBODY:
            continue
        if path.suffix == ".md" and author is Author.UNKNOWN:
            _set_aside(path)
        elif author in (Author.PROOFKIT, Author.UNKNOWN):
            path.unlink()
        elif path in coming:
            (_set_aside if author is Author.BOTH or path.name == INDEX else Path.unlink)(path)


def _set_aside(path: Path) -> None:
    path.rename(next(other for other in _variants(path, "old") if not os.path.lexists(other)))


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Two runs take turns. The lock is on the folder itself, so it leaves no file behind."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network file systems have no locks
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
