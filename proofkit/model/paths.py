"""Paths as an output may show them. An absolute one can name the referee who ran it."""

from __future__ import annotations

import os
import re
from pathlib import Path

_START = r"(?:/(?=[^\s/'\"]+/)|[A-Za-z]:\\|\\\\(?=\w+\\))"
_ABSOLUTE = re.compile(rf"(?<=['\"]){_START}[^'\"\n]*(?=['\"])|(?:(?<=[\s(=])|^|file://){_START}[^\s'\"),;]*")


def without_paths(text: str) -> str:
    """Each absolute path in a message is cut to its last name.

    >>> without_paths("No such file: '/home/a b/x.csv' (see /srv/a/log), and 1/2/3")
    "No such file: 'x.csv' (see log), and 1/2/3"
    """
    return _ABSOLUTE.sub(lambda found: re.split(r"[/\\]", found[0].rstrip("/\\"))[-1], text)


def from_here(path: str) -> str:
    """The path as a command would name it from the working folder."""
    try:
        return Path(os.path.relpath(path)).as_posix() if os.path.isabs(path) else path
    except ValueError:  # on another drive
        return path


def portable(document: str, root: str) -> tuple[str, str]:
    """DOC and `--root` for a file that is sent on: from here, or else from the document's folder."""
    here, path = Path.cwd(), Path(document)
    if path.is_absolute():
        # From above the home folder, even a relative path would name its owner.
        if not path.is_relative_to(here) or here in Path(os.path.expanduser("~")).parents:
            here, root = path.parent, root and os.path.abspath(root)
        document = path.relative_to(here).as_posix()
    if os.path.isabs(root):
        is_near = here.is_relative_to(root) or Path(root).is_relative_to(here)
        root = Path(os.path.relpath(root, here)).as_posix() if is_near else "DIR"
    return document, root
