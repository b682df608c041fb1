"""Commands that proofkit prints for the user to paste."""

from __future__ import annotations

import os
import shlex
from pathlib import PurePath


def command_line(*arguments: str | PurePath) -> str:
    """`proofkit` with these arguments, quoted for a shell.

    >>> command_line("verify", PurePath("-my paper.toml"))
    "proofkit verify './-my paper.toml'"
    """
    return shlex.join(["proofkit", *(_path(a) if isinstance(a, PurePath) else a for a in arguments)])


def root_option(root: str | os.PathLike[str] | None) -> list[str | PurePath]:
    return ["--root", PurePath(root)] if root else []


def _path(path: PurePath) -> str:
    """The path as an argument that cannot pass for an option."""
    text = path.as_posix()
    return f"./{text}" if text.startswith("-") else text
