"""What DOC means: a TOML file, a Python file, or the name of a shipped document."""

from __future__ import annotations

import os
import runpy
import sys
import traceback
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path

from proofkit.formats.files import read_bytes
from proofkit.language.errors import InputError
from proofkit.model.commands import command_line, root_option
from proofkit.model.document import Document

DEFAULT = "ntk-limit"
Source = Document | str | os.PathLike[str]
Folder = str | os.PathLike[str]


def shipped_names() -> list[str]:
    return list(import_module("proofkit.formats.shipped").SHIPPED)


def name_of(source: Source) -> str:
    """DOC as it would be typed on the command line."""
    return "" if isinstance(source, Document) else os.fspath(source)


def load_document(source: Source, root: Folder | None = None) -> Document:
    if isinstance(source, Document):
        return source
    path = Path(source)
    if path.suffix.lower() == ".toml":
        from proofkit.formats.toml_document import read_toml

        return read_toml(path, None if root is None else Path(root))
    if path.suffix == ".py":
        return _run_python(path)
    if source in shipped_names():
        return import_module("proofkit.formats.shipped").load(source)
    if path.suffix.lower() in (".tex", ".md"):
        review = command_line("review", path, *root_option(root))
        command = command_line("import", path, *root_option(root), "--out", path.with_suffix(".toml"))
        raise InputError(
            f"{path} is a paper; check it with: {review}\nor make a document of it with: {command}"
        )
    raise InputError(
        f"unknown document {path}: name a .toml file, a .py file, or one of {', '.join(shipped_names())}"
    )


def _run_python(path: Path) -> Document:
    """Run the file as Python runs a script, so that it can import the modules beside it or in its package."""
    read_bytes(path)
    folder, name = path.resolve().parent, "proofkit_document"
    while (folder / "__init__.py").exists() and folder.name.isidentifier():
        folder, name = folder.parent, f"{folder.name}.{name}"
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    try:
        with redirect_stdout(sys.stderr):
            names = runpy.run_path(str(path), run_name=name)
    except (Exception, SystemExit) as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
        ]
        place = f"{path}, line {lines[-1]}" if lines else str(path)
        raise InputError(f"{place}: {type(error).__name__}: {error}") from error
    documents = [value for value in names.values() if isinstance(value, Document)]
    document = names.get("document", documents[0] if len(documents) == 1 else None)
    if not isinstance(document, Document):
        raise InputError(f"{path} must set `document = proofkit.Document(...)`")
    return document
