"""Documents in TOML. They are data: reading one runs nothing."""

from __future__ import annotations

import difflib
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import field

from proofkit.formats.files import read_text
from proofkit.language.errors import InputError
from proofkit.model.checks import Slip
from proofkit.model.document import KINDS, Document, Node, Note, Provenance, Statement, Variable, several
from proofkit.model.links import located

FORMAT = 1
MAX_BYTES = 16 * 2**20
_LITERAL_ADVICE = "put text with LaTeX in single quotes, where a backslash is only a backslash"
# What TOML's escapes make of \beta, \frac, \rho, \theta and \nabla between double quotes.
_EATEN_COMMAND = re.compile(r"[\b\f]|\r[a-z]|\nabla|\t(?:heta|au|ext|imes|ilde|anh?|op?|frac)(?![a-z])")

Texts = str | list[str]
Moves = str | dict[str, Any] | list[str | dict[str, Any]]


class _Table(msgspec.Struct, forbid_unknown_fields=True):
    pass


class _VariableTable(_Table):
    domain: str
    means: str = ""


class _Provenance(_Table):
    statement: str = ""
    proof: str = ""
    remarks: Texts = []


class _Claim(_Table):
    claim: str
    variables: dict[str, str | _VariableTable] = field(default={}, name="for")
    given: Texts = []
    about: str = ""
    outline: Moves = []


Claims = str | _Claim | list[str | _Claim]


class _Note(_Table):
    text: str
    evidence: Claims = []


class _Slip(_Table):
    name: str
    replace: dict[str, str]


class _NodeTable(_Table):
    id: str
    kind: str = ""
    title: str = ""
    text: str = ""
    uses: Texts = []
    claim: Claims = []
    variables: dict[str, str | _VariableTable] = field(default={}, name="for")
    given: Texts = []
    at: dict[str, Texts] = {}
    printed: str | _Claim | None = None
    unchecked: str = ""
    constrains: Texts | None = None
    provenance: _Provenance = field(default_factory=_Provenance)
    note: str | _Note | list[str | _Note] = []
    slip: list[_Slip] = []
    example: list[dict[str, str]] = []
    outline: Moves = []
    triggers: str | list[Texts] = []
    fallback: str | list[Texts] = []
    stamp: str = ""
    line: list[_NodeTable] = []


class _Document(_Table):
    format: str = str(FORMAT)
    title: str = ""
    source: str = ""
    source_permit: str = ""
    sources: Texts = []
    provenance: _Provenance = field(default_factory=_Provenance)
    vars: dict[str, str | _VariableTable] = {}
    define: dict[str, str] = {}
    node: list[dict[str, Any]] = []


Table = TypeVar("Table", bound=_Table)


def read_toml(path: Path, root: Path | None = None) -> Document:
    text = read_text(path, MAX_BYTES)
    with located(str(path)):
        data = _parsed(text)
        if data.get("format", str(FORMAT)) != str(FORMAT):
            raise InputError(f"its format is {data['format']}, and this proofkit reads format {FORMAT}")
        top = _converted(data, _Document)
    lines = [
        number for number, line in enumerate(text.split("\n"), 1) if re.match(r"\s*\[\[\s*node\s*\]\]", line)
    ]
    places = (
        [f"{path.name}:{line}" for line in lines] if len(lines) == len(top.node) else [""] * len(top.node)
    )
    tables = []
    for number, (entry, place) in enumerate(zip(top.node, places, strict=True), 1):
        with located(f"node {entry.get('id', f'number {number}')} ({place or path})"):
            tables.append((_node_table(entry, bool(top.source)), place))
    document = Document(
        top.title or ("" if top.source else path.stem),
        [] if top.source else [_node(table, place) for table, place in tables],
        _variables(top.vars),
        top.define,
        several(top.sources),
        _provenance(top.provenance),
    )
    if not top.source:
        return document
    from proofkit.formats.latex.attach import Attachment, attach_paper

    def entry_of(table: _NodeTable) -> Attachment:
        return Attachment(_node(table), table.stamp, [entry_of(line) for line in table.line])

    return attach_paper(
        document, [entry_of(table) for table, _ in tables], path, top.source, top.source_permit, root
    )


def _parsed(text: str) -> dict[str, Any]:
    try:
        # Numbers stay as they were typed: 2.10 is an id, and 0.1 is exact.
        return _as_text(tomllib.loads(text, parse_float=str))
    except RecursionError:
        raise InputError("its tables or lists are nested too deeply") from None
    except InputError:
        raise
    except ValueError as error:
        message = f"this is not valid TOML: {error}"
        if re.search(r"Unescaped|hex value|Unicode", message):
            message += f"; {_LITERAL_ADVICE}"
        elif place := re.search(r"at line (\d+), column (\d+)", message):
            rest = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :]
            message += f", where it says {rest[:40]!r}" if rest.strip() else ""
        raise InputError(message) from None


def _as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_text(item) for item in value]
    if isinstance(value, str) and (eaten := _EATEN_COMMAND.search(value)):
        near = value[max(eaten.start() - 15, 0) : eaten.end() + 15]
        raise InputError(f"TOML read a backslash in {near!r} as an escape; {_LITERAL_ADVICE}")
    return str(value) if type(value) is int else value


def _converted(data: Mapping[str, Any], table: type[Table]) -> Table:
    try:
        return msgspec.convert(data, table)
    except msgspec.ValidationError as error:
        problem, _, path = str(error).partition(" - at `$.")
    where = f" in `{path}" if path else ""
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        tables = _Table.__subclasses__() if path else [table]
        keys = {key for each in tables for key in each.__struct_encode_fields__} - {unknown[1]}
        close = difflib.get_close_matches(unknown[1].lower(), sorted(keys), 1)
        advice = f"did you mean `{close[0]}`?" if close else f"the keys are {', '.join(sorted(keys))}"
        raise InputError(f"unknown key `{unknown[1]}`{where}" + (f"; {advice}" if close or not path else ""))
    problem = problem.replace("Object missing required field", "missing key").replace(" | null", "")
    for theirs, ours in (("Expected", "expected"), ("object", "table"), ("array", "list"), ("str", "text")):
        problem = re.sub(rf"\b{theirs}\b", ours, problem)
    raise InputError(problem + where + ("; each node starts with [[node]]" if path == "node`" else ""))


def _node_table(entry: Mapping[str, Any], has_source: bool) -> _NodeTable:
    table = _converted(entry, _NodeTable)
    if not has_source and not table.kind:
        raise InputError(f"missing key `kind`, which is one of {', '.join(KINDS)}")
    if not has_source and table.line:
        raise InputError("a `line` is a line of a paper, and this document has no `source`")
    return table


def _node(table: _NodeTable, place: str = "") -> Node:
    notes = [
        Note(n) if isinstance(n, str) else Note(n.text, _claims(n.evidence)) for n in several(table.note)
    ]
    return Node(
        table.id,
        table.kind.lower(),
        text=table.text.strip(),
        title=table.title,
        uses=table.uses,
        claims=_claims(table.claim),
        variables=_variables(table.variables),
        given=table.given,
        at=table.at,
        printed=None if table.printed is None else _claims(table.printed)[0],
        unchecked=table.unchecked,
        constrains=table.constrains,
        provenance=_provenance(table.provenance),
        notes=notes,
        slips=[Slip(slip.name, slip.replace) for slip in table.slip],
        examples=table.example,
        place=place,
        outline=_moves(table.outline),
        triggers=table.triggers,
        fallback=table.fallback,
    )


def _moves(outline: Moves) -> tuple[str | dict[str, Any], ...]:
    return tuple(outline) if isinstance(outline, list) else (outline,)


def _claims(claims: Claims) -> list[str | Statement]:
    return [
        claim
        if isinstance(claim, str)
        else Statement(
            claim.claim, _variables(claim.variables), claim.given, claim.about, _moves(claim.outline)
        )
        for claim in several(claims)
    ]


def _variables(table: Mapping[str, str | _VariableTable]) -> dict[str, str | Variable]:
    return {name: v if isinstance(v, str) else Variable(v.domain, v.means) for name, v in table.items()}


def _provenance(table: _Provenance) -> Provenance:
    return Provenance(table.statement, table.proof, several(table.remarks))
