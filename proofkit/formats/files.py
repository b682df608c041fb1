"""Reading and writing whole files, so that a failure is a clear message and damages nothing."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import BinaryIO

from proofkit.language.errors import InputError

MAX_BYTES = 64 * 2**20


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
    """The text of a UTF-8 file of at most `limit` bytes."""
    data = read_bytes(path, limit)
    try:
        return data.decode("utf-8-sig", errors)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8 text; save the file as UTF-8") from None


def write_files(contents: Mapping[Path, str | bytes | Callable[[BinaryIO], object]]) -> None:
    """Write each file beside its place, and move them into place only once all are complete.

    A content that is too large to hold is a function that writes it to the open file.
    """
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path] = path.with_name(f".{path.name}.{os.getpid()}.tmp")
            with drafts[path].open("wb") as file:
                if callable(content):
                    content(file)
                else:
                    file.write(content.encode(errors="replace") if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
        for path in contents:
            drafts[path].replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        for draft in drafts.values():
            if os.path.lexists(draft):
                draft.unlink()


def require_folder(folder: Path) -> None:
    """Fail before a long run, not after it, if its files will have nowhere to go."""
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not existing.is_dir():
        raise InputError(f"cannot write to {folder}: {existing} is not a folder")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise InputError(f"cannot write to {folder}: permission denied")
