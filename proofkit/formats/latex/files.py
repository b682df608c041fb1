"""The files of a paper: where they may lie, and how much of them is read."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import NamedTuple

from proofkit.formats.files import decoded
from proofkit.formats.latex.markdown import MARKDOWN_SUFFIXES, as_latex
from proofkit.language.errors import InputError

MAX_BYTES = 20_000_000
MAX_FILES = 10_000
# Text that was copied from a terminal holds these. Left in, they would hide the words that they touch.
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([A-Z0-2])?")


class OutsideError(InputError):
    """The paper names a file that it may not read."""


class Place(NamedTuple):
    file: str  # from the folder of the main file
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


def folder_of(path: Path) -> Path:
    return path.absolute().parent.resolve()


def may_read(path: Path, folder: Path, root: Path | None) -> bool:
    """Whether a paper or a document in `folder` may name this file. Links are followed.

    Hidden files are the user's own settings, even beside a paper. Only a repository's stay so under a `root`.
    """
    target = Path(os.path.realpath(path))
    if root is not None and target.is_relative_to(wider := root.resolve()):
        return ".git" not in map(str.lower, target.relative_to(wider).parts)
    return target.is_relative_to(folder) and not any(
        part.startswith(".") for part in target.relative_to(folder).parts
    )


def require_root(root: Path | None) -> None:
    if root is not None and not root.is_dir():
        raise InputError(f"the root {root} is not a folder")


class Files:
    """Reads the files of one paper, and counts them against the limits."""

    def __init__(self, main: Path, root: Path | None = None, project: Path | None = None) -> None:
        """`project` is a folder that the user gave as the paper. Overleaf starts paths from there."""
        require_root(root)
        self.main, self.folder, self.root, self.project = main, folder_of(main), root, project
        self.bytes_read = 0
        self._sought = 0

    def find(self, names: list[str], place: Place) -> Path | None:
        """The first of these names that is a file."""
        self._sought += 1
        if self._sought > MAX_FILES:
            raise InputError(f"{place}: the paper asks for more than {MAX_FILES:,} files, which is the limit")
        for name in names:
            path = self.folder / name
            if not may_read(path, self.project or self.folder, self.root):
                raise OutsideError(
                    f"{place}: {name} is hidden or lies outside the paper's folder, so it is not read. "
                    "If it belongs to the paper, give --root DIR with a folder that holds it."
                )
            if os.path.isfile(path):
                return path.resolve()
        if self.project:
            paths = (self.project / name for name in names)
            return next((p.resolve() for p in paths if may_read(p, self.project, None) and p.is_file()), None)
        return None

    def name(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.folder)).as_posix()

    def read(self, path: Path, place: Place) -> str:
        try:
            self.bytes_read += path.stat().st_size
            if self.bytes_read > MAX_BYTES:
                raise InputError(
                    f"{place}: with {self.name(path)} the paper passes the limit of {MAX_BYTES // 10**6} MB"
                )
            text = decoded(path.read_bytes())
        except OSError as error:
            raise InputError(f"{place}: cannot read {self.name(path)}: {error.strerror}") from None
        if "\0" in text:
            raise InputError(f"{self.name(path)}:1: this is not text in a known encoding; save it as UTF-8")
        text = _TERMINAL_CODE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
        return as_latex(text) if path.suffix.lower() in MARKDOWN_SUFFIXES else text
