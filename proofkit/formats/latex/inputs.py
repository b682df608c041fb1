"""The commands that read other files of the paper, its own packages and class included."""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from pathlib import Path

from proofkit.formats.latex import conditions
from proofkit.formats.latex.expander import Expander
from proofkit.formats.latex.files import OutsideError
from proofkit.formats.latex.tokens import Token, is_command, spell, tokenize
from proofkit.language.errors import InputError

# The commonest commands of packages that are not among a paper's own files.
_PACKAGE_MACROS = {
    "physics": r"""
        \DeclarePairedDelimiter\abs\lvert\rvert \DeclarePairedDelimiter\norm\lVert\rVert
        \DeclareMathOperator\tr{tr}\DeclareMathOperator\Tr{Tr}\DeclareMathOperator\rank{rank}
        \def\dd{\mathrm{d}}\def\grad{\nabla}
    """,
}
# A file with such an ending may be installed with TeX.
_INSTALLED = (".sty", ".cls", ".def", ".cfg", ".fd", ".ldf")


def _find(expander: Expander, name: str, command: Token) -> Path | None:
    names = [name] if name.endswith(".tex") else [f"{name}.tex", name]
    if expander.import_folder:
        names = [*(posixpath.join(expander.import_folder, name) for name in names), *names]
    return expander.files.find(names, command.place)


def _read(expander: Expander, name: str, command: Token) -> None:
    try:
        path = _find(expander, name, command)
    except OutsideError as fault:
        expander.pass_over(fault)
        return
    if path:
        expander.read_file(path, command.place)
    else:
        expander.warnings.append(f"{command.place}: the file {name} is missing, so it is not read")


def _file_name(expander: Expander) -> str:
    stream = expander.stream
    if opening := stream.take("{"):
        return expander.name_from(stream.until("}", opening)).strip().strip('"')
    name: list[Token] = []
    while token := stream.single():
        if token.text in (" ", "}") or (name and is_command(token.text)):
            stream.push([token])
            break
        name.append(token)
    return expander.name_from(name)


def _input(expander: Expander, command: Token) -> None:
    name = _file_name(expander)
    wanted = expander.included_only
    if command.text != r"\include" or wanted is None or name.removesuffix(".tex") in wanted:
        _read(expander, name, command)


def _include_only(expander: Expander, command: Token) -> None:
    expander.included_only = {name.strip().removesuffix(".tex") for name in expander.word().split(",")}


def _import(expander: Expander, command: Token) -> None:
    """While the file is read, paths start from its folder first."""
    outer = expander.import_folder
    expander.stream.take("*")
    if command.text == r"\subfile":
        folder, name = posixpath.split(expander.word())
    else:
        folder, name = expander.word(), expander.word()
    expander.import_folder = posixpath.join(outer, folder) if command.text.startswith(r"\sub") else folder
    _read(expander, name, command)
    expander.import_folder = outer


def _if_file_exists(expander: Expander, command: Token) -> None:
    name = expander.word()
    if_found, otherwise = expander.stream.argument(), expander.stream.argument()
    try:
        path = _find(expander, name, command)
    except OutsideError as fault:
        expander.pass_over(fault)
        conditions.choose(expander, command, None, if_found, otherwise)
        return
    if path and command.text == r"\InputIfFileExists":
        expander.read(if_found)
        expander.read_file(path, command.place)
    else:
        exists = True if path else None if name.endswith(_INSTALLED) else False
        conditions.choose(expander, command, exists, if_found, otherwise)


def _end_input(expander: Expander, command: Token) -> None:
    expander.stream.close()


def _use_package(expander: Expander, command: Token) -> None:
    options = _listed(expander.stream.optional() or [])
    is_class = command.text in (r"\documentclass", r"\LoadClass")
    for name in map(str.strip, expander.word().split(",")):
        expander.options.given.setdefault("" if command.text == r"\documentclass" else name, set()).update(
            options
        )
        if is_class:
            expander.document_class = expander.document_class or name
        if name not in expander.packages:
            expander.packages.add(name)
            expander.read(tokenize(_PACKAGE_MACROS.get(name, ""), command.place.file))
            _read_definitions(expander, f"{name}.{'cls' if is_class else 'sty'}", command)


def _read_definitions(expander: Expander, name: str, command: Token) -> None:
    """Style files hold TeX that only TeX can follow, so trouble in one is no fault of the paper."""
    printed, groups = len(expander.output), list(expander.groups)
    documents_open, warned = expander.documents_open, len(expander.warnings)
    declared, expander.options.declared = expander.options.declared, {}
    conditions_open = expander.conditions_open
    try:
        if path := expander.files.find([name], command.place):
            expander.read_file(path, command.place)
        del expander.warnings[warned:]
    except InputError as error:
        expander.warnings[warned:] = [f"{error} (the rest of {name} is not read)"]
    del expander.output[printed:]
    expander.groups, expander.documents_open, expander.finished = groups, documents_open, False
    expander.options.declared, expander.conditions_open = declared, conditions_open


def _listed(tokens: list[Token]) -> list[str]:
    return [name.strip() for name in spell(tokens).split(",")]


def _pass_options(expander: Expander, command: Token) -> None:
    options = _listed(expander.stream.argument())
    expander.options.given.setdefault(expander.stream.word(), set()).update(options)


def _declare_option(expander: Expander, command: Token) -> None:
    name = "*" if expander.stream.take("*") else expander.stream.word()
    expander.options.declared[name] = expander.stream.argument()


def _run_options(expander: Expander, command: Token) -> None:
    given, declared = expander.options.given, expander.options.declared
    if command.text == r"\ExecuteOptions":
        names = _listed(expander.stream.argument())
    else:
        expander.stream.take("*")
        chosen = given.get("", set()) | given.get(expander.open_files[-1].stem, set())
        names = [name for name in declared if name in chosen]
    code = [token for name in names for token in declared.get(name, [])]
    expander.charge(len(code), command)
    expander.stream.push(code)


COMMANDS: dict[str, Callable[[Expander, Token], None]] = {
    **dict.fromkeys((r"\input", r"\include"), _input),
    **dict.fromkeys((r"\import", r"\subimport", r"\subfile"), _import),
    **dict.fromkeys((r"\IfFileExists", r"\InputIfFileExists"), _if_file_exists),
    **dict.fromkeys((r"\usepackage", r"\RequirePackage", r"\documentclass", r"\LoadClass"), _use_package),
    **dict.fromkeys((r"\PassOptionsToPackage", r"\PassOptionsToClass"), _pass_options),
    **dict.fromkeys((r"\ExecuteOptions", r"\ProcessOptions"), _run_options),
    r"\DeclareOption": _declare_option,
    r"\includeonly": _include_only,
    r"\endinput": _end_input,
}
