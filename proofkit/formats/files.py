"""Reading and writing whole files, so that a failure is a clear message and damages nothing."""

from __future__ import annotations

import codecs
import os
import stat
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from proofkit.language.errors import InputError

MAX_BYTES = 64 * 2**20

Content = str | bytes | Callable[[BinaryIO], object]
"""What is too large to hold is a function that writes it to the open file."""


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {limit // 2**20} MB")
    return data


def read_text(path: Path, limit: int = MAX_BYTES, errors: str = "strict") -> str:
    """The text of a TOML or JSON file, whose standards ask for UTF-8."""
    data = read_bytes(path, limit)
    try:
        return data.decode("utf-8-sig", errors)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8 text; save the file as UTF-8") from None


def decoded(data: bytes) -> str:
    """The text of a LaTeX or CSV file: by its byte order mark, else UTF-8, else Western European."""
    from bs4 import UnicodeDammit

    if data in (b"", codecs.BOM_UTF8):
        return ""  # the library would log that it failed
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup or ""


def write_files(contents: Mapping[Path, Content], when_complete: Callable[[], object] = tuple) -> None:
    """Write each file beside its place, and move them into place only once all are complete.

    A file that is replaced keeps its mode and its owner. A link is replaced, not followed: a folder from a
    stranger may hold a `report.html` that points to any file of the user's.
    """
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path] = path.with_name(f".{os.urandom(8).hex()}.tmp")
            with _draft(drafts[path], path) as file:
                if callable(content):
                    content(file)
                else:
                    file.write(content.encode(errors="replace") if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
        when_complete()
        for path in contents:
            drafts[path].replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        for draft in drafts.values():
            if os.path.lexists(draft):
                draft.unlink()


def write_named_file(path: Path, content: Content) -> None:
    """Write a file that the user named. If it is a link, the link stays and its target is written."""
    write_files({Path(os.path.realpath(path)) if path.is_symlink() else path: content})


@contextmanager
def _draft(draft: Path, original: Path) -> Iterator[BinaryIO]:
    """A new file that at no moment is open to more people than the one that it will replace."""
    before = original.stat() if original.is_file() and not original.is_symlink() else None
    with open(draft, "xb", opener=partial(os.open, mode=0o600 if before else 0o666)) as file:
        if before and sys.platform != "win32":
            # Only root may give a file away, and some file systems have neither owners nor modes.
            for owner, group in ((-1, before.st_gid), (before.st_uid, -1)):
                with suppress(OSError):
                    os.fchown(file.fileno(), owner, group)
            with suppress(OSError):
                os.fchmod(file.fileno(), stat.S_IMODE(before.st_mode))
        yield file


def require_folder(folder: Path) -> None:
    """Fail before a long run, not after it, if its files will have nowhere to go."""
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not existing.is_dir():
        raise InputError(f"cannot write to {folder}: {existing} is not a folder")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise InputError(f"cannot write to {folder}: permission denied")
