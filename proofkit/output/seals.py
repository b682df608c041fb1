"""A last line by which a later run knows a file as its own, and as not edited since."""

from __future__ import annotations

import hashlib
import re
from enum import Enum, auto
from pathlib import Path

_LINES = {".md": "\nWritten by proofkit, with the fingerprint {}.\n", ".html": "\n<!-- proofkit {} -->\n"}
_SEAL = re.compile(rb"\n(?:Written by proofkit, with the fingerprint|<!-- proofkit) (\w{12})(?:\.| -->)\n")
# How the files begin that have no seal: a certificate, and whatever 0.1.0 wrote.
_UNSEALED = re.compile(
    rb'\{\s*"format": "proofkit-certificate"|# Referee\'s notes: |<!doctype html>.*<body class="proofkit">',
    re.DOTALL,
)


class Author(Enum):
    NOBODY = auto()
    PROOFKIT = auto()
    BOTH = auto()  # written here, and then edited
    UNKNOWN = auto()  # written here with no seal, so perhaps edited
    USER = auto()


def sealed(name: str, text: str) -> str:
    return text + _LINES[Path(name).suffix].format(_fingerprint(text.encode(errors="replace")))


def author_of(path: Path) -> Author:
    """A link counts as no file, and is never followed."""
    if path.is_symlink() or not path.is_file():
        return Author.NOBODY
    try:
        data = path.read_bytes().replace(b"\r\n", b"\n")
    except OSError:
        return Author.USER
    if not (seals := list(_SEAL.finditer(data))):
        return Author.UNKNOWN if _UNSEALED.match(data) and not _was_sealed(data) else Author.USER
    intact = seals[-1].end() == len(data) and seals[-1][1].decode() == _fingerprint(data[: seals[-1].start()])
    return Author.PROOFKIT if intact else Author.BOTH


def _was_sealed(data: bytes) -> bool:
    """Notes of 0.1.0 end with their seed. Any others have lost their last lines to an editor."""
    return data.startswith(b"#") and not re.search(rb"\nSeed \d+, proofkit 0\\?\.1\\?\.0[^\n]*\n\Z", data)


def _fingerprint(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]
