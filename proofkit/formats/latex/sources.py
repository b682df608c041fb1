"""A paper as it arrives: a main file, a folder or an archive."""

from __future__ import annotations

import gzip
import os
import re
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from proofkit.formats.latex.files import MAX_BYTES, MAX_FILES, may_read
from proofkit.formats.latex.markdown import MARKDOWN_SUFFIXES
from proofkit.language.errors import InputError

MAX_UNPACKED_BYTES = 500_000_000
ARCHIVES = (".zip", ".tar", ".gz", ".tgz")
# A download from arXiv has no suffix, so its first bytes say what it is.
_ZIP, _GZIP, _PDF = b"PK\3\4", b"\x1f\x8b", b"%PDF-"
_NOT_READ = {
    **dict.fromkeys((".docx", ".odt", ".ipynb"), "export it as Markdown or LaTeX"),
    **dict.fromkeys((".bz2", ".xz", ".7z", ".rar"), "unpack it, and name the folder"),
}
_PICTURES = (".pdf", ".png", ".jpg", ".jpeg", ".gif", ".eps", ".ps", ".svg", ".tif", ".tiff")
_USUAL_NAMES = ("main", "ms", "paper", "manuscript")
_CLASS = re.compile(rb"^[^%\n]*\\document(?:class|style)(?![^{]{0,200}\{(?:standalone|subfiles)\})", re.M)
_INPUT = re.compile(rb"^[^%\n]*\\(?:input|include|subfile)\b", re.M)
_BYTES_FOR_AN_INPUT = 10_000


@dataclass(frozen=True)
class PaperSource:
    main: Path
    project: Path | None = None  # the folder that was given or unpacked, all of which is the paper's own
    warnings: list[str] = field(default_factory=list)


class _Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes] | None] | None  # None for a folder, a link or a device


@contextmanager
def opened(paper: Path) -> Iterator[PaperSource]:
    """An archive lies in a scratch folder for as long as the block runs."""
    suffix, start = paper.suffix.lower(), _first_bytes(paper)
    if os.path.isdir(paper):
        yield _in_folder(paper.resolve(), str(paper))
    elif suffix in _NOT_READ:
        raise InputError(f"{paper.name}: proofkit does not read {suffix} files; {_NOT_READ[suffix]}")
    elif suffix in ARCHIVES or start.startswith((_ZIP, _GZIP)):
        with tempfile.TemporaryDirectory(prefix="proofkit-") as scratch:
            _unpack(paper, Path(scratch))
            yield _in_folder(Path(scratch).resolve(), paper.name)
    elif suffix == ".pdf" or start == _PDF:
        raise InputError(f"{paper.name}: proofkit reads a paper's LaTeX or Markdown source, not its PDF")
    else:
        yield PaperSource(paper)


def _first_bytes(path: Path) -> bytes:
    """Empty if it cannot be read, which whoever reads it next reports."""
    with suppress(OSError):
        if os.path.isfile(path):
            with path.open("rb") as file:
                return file.read(len(_PDF))
    return b""


def _unpack(archive: Path, scratch: Path) -> None:
    total = kept = 0
    try:
        for count, member in enumerate(_members(archive), start=1):
            name, total = PurePosixPath(member.name.replace("\\", "/")), total + member.size
            if count > MAX_FILES or total > MAX_UNPACKED_BYTES:
                limits = f"{MAX_FILES:,} files and {MAX_UNPACKED_BYTES // 10**6} MB"
                raise InputError(f"{archive.name}: unpacked, it passes the limit of {limits}")
            if name.is_absolute() or ".." in name.parts or re.match(r"\w:", member.name):
                raise InputError(
                    f"{archive.name}: one of its files would lie outside the archive's own folder"
                )
            if member.open is None or name.suffix.lower() in _PICTURES or member.size > MAX_BYTES:
                continue
            with member.open() as file:  # type: ignore[union-attr]
                data = file.read(MAX_BYTES + 1)  # a declared size may be a lie
            if (kept := kept + len(data)) > MAX_UNPACKED_BYTES:
                raise InputError(f"{archive.name}: its files are larger than it declares")
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_bytes(data)
    except (OSError, EOFError, RuntimeError, zlib.error, tarfile.TarError, zipfile.BadZipFile) as error:
        reason = getattr(error, "strerror", None) or str(error).replace(str(archive), archive.name)
        raise InputError(f"{archive.name}: cannot unpack it: {reason}") from None


def _members(archive: Path) -> Iterator[_Member]:
    if archive.suffix.lower() == ".zip" or _first_bytes(archive).startswith(_ZIP):
        with zipfile.ZipFile(archive) as zipped:
            for info in zipped.infolist():
                yield _Member(
                    info.filename, info.file_size, None if info.is_dir() else partial(zipped.open, info)
                )
    elif tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            for entry in tar:
                yield _Member(
                    entry.name, entry.size, partial(tar.extractfile, entry) if entry.isfile() else None
                )
    else:  # arXiv sends a paper of one file without a tar around it
        yield _Member("main.tex", 0, lambda: gzip.open(archive))  # type: ignore[arg-type, return-value]  # noqa: SIM115


def _in_folder(folder: Path, shown: str) -> PaperSource:
    paths = list(islice(_visible_files(folder), MAX_FILES + 1))
    if len(paths) > MAX_FILES:
        raise InputError(f"{shown} holds more than {MAX_FILES:,} files; name the paper's main file")
    weights = {path: weight for path in paths if path.suffix.lower() == ".tex" and (weight := _weight(path))}
    if not weights:
        notes = [
            path
            for path in paths
            if path.suffix.lower() in MARKDOWN_SUFFIXES and not path.name.startswith("referee")
        ]
        weights = {path: path.stat().st_size * (path.stem.lower() != "readme") for path in notes}
    if not weights:
        raise InputError(rf"{shown} holds no .tex file with a \documentclass, and no .md file")
    main = max(weights, key=lambda path: (path.stem.lower() in _USUAL_NAMES, weights[path]))
    names = [path.relative_to(folder).as_posix() for path in (main, *sorted(weights.keys() - {main}))]
    doubt = f"{names[0]} is read as the main file, and not {', '.join(names[1:6])}; to read another, name it"
    return PaperSource(main, folder, [doubt] if names[1:] else [])


def _visible_files(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        for path in (Path(parent, name) for name in sorted(names)):
            if may_read(path, folder, None) and path.is_file():
                yield path


def _weight(path: Path) -> int:
    """About how long a paper this file makes; 0 if it is no main file."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES).replace(b"\0", b"")  # UTF-16 has a zero in each ASCII letter
    return len(data) + _BYTES_FOR_AN_INPUT * len(_INPUT.findall(data)) if _CLASS.search(data) else 0
