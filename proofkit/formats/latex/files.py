"""The files of a paper: where they may lie, and how much of them is read."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from proofkit.language.errors import InputError

MAX_BYTES = 20_000_000
MAX_FILES = 10_000


class Place(NamedTuple):
    file: str  # from the folder of the main file
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


def project_of(path: Path) -> Path:
    """The git repository that encloses a file, or else its folder."""
    folder = path.absolute().parent.resolve()
    return next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), folder)


def lies_in(path: Path, project: Path) -> bool:
    """Links are followed. A repository's own settings are no part of the project."""
    target = Path(os.path.realpath(path))
    return target.is_relative_to(project) and ".git" not in target.relative_to(project).parts


class Files:
    """Reads the files of one paper, and counts them against the limits."""

    def __init__(self, main: Path) -> None:
        self.project = project_of(main)
        self.folder = main.absolute().parent.resolve()
        self.bytes_read = 0
        self._sought = 0

    def find(self, names: list[str], place: Place) -> Path | None:
        """The first of these names that is a file."""
        self._sought += 1
        if self._sought > MAX_FILES:
            raise InputError(f"{place}: the paper asks for more than {MAX_FILES:,} files, which is the limit")
        for name in names:
            path = self.folder / name
            if not lies_in(path, self.project):
                raise InputError(
                    f"{place}: {name} lies outside the paper's project ({self.project}), so it is not read. "
                    "Copy it in, or keep both in one git repository."
                )
            if os.path.isfile(path):
                return path.resolve()
        return None

    def name(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.folder)).as_posix()

    def read(self, path: Path, place: Place, errors: str = "strict") -> str:
        try:
            self.bytes_read += path.stat().st_size
            if self.bytes_read > MAX_BYTES:
                raise InputError(
                    f"{place}: with {self.name(path)} the paper passes the limit of {MAX_BYTES // 10**6} MB"
                )
            text = path.read_text(encoding="utf-8-sig", errors=errors)
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise InputError(f"{self.name(path)}:{line}: this is not UTF-8 text; save it as UTF-8") from None
        except OSError as error:
            raise InputError(f"{place}: cannot read {self.name(path)}: {error.strerror}") from None
        if "\0" in text:
            raise InputError(f"{self.name(path)}:1: this is not UTF-8 text; save it as UTF-8")
        return text
