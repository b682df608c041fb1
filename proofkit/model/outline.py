"""An author's outline of a proof. It is advice to the search, which closes each gap, and is never trusted."""

from __future__ import annotations

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from proofkit.language import (
    Bind,
    Domain,
    Expr,
    InputError,
    parse,
    parse_domain,
    parse_relation,
    parse_variables,
)
from proofkit.language.definitions import Definitions
from proofkit.language.operators import OPERATORS
from proofkit.language.parser import parse_end
from proofkit.language.tokens import normal_name
from proofkit.language.tree import call, joined
from proofkit.model.document import domains, several

MAX_DEPTH = 20
OWN = "given"  # what `use` calls the hypotheses of the claim itself, with all that the outline has shown
HYPOTHESIS = "induction"  # and what it calls the hypothesis of the induction on a `have`
_KEYS = {
    "have": ("for", "given", "by", "name"),
    "use": ("at", "obtain"),
    "cases": ("by", "otherwise"),
    "induction": ("first", "by"),
    "fix": (),
    "witness": (),
    "obtain": (),
    "replace": ("with",),
    "unfold": (),
    "outcome": (),
}


@dataclass(frozen=True)
class Have:
    """Prove `relation`, for all `variables` that meet `given`. A later `use` may call it by its `name`."""

    relation: Expr
    variables: tuple[tuple[str, Domain], ...] = ()
    given: tuple[Expr, ...] = ()
    by: Outline = ()
    name: str = ""

    @property
    def statement(self) -> Expr:
        statement = joined("or", [*(call("not", premise) for premise in self.given), self.relation])
        for name, domain in reversed(self.variables):
            statement = Bind("All", (name,), statement, (domain,))
        return statement


@dataclass(frozen=True)
class Use:
    """Use a node or a theorem of the library. `obtain` names what it says to exist."""

    source: str
    at: tuple[tuple[str, Expr], ...] = ()
    obtain: tuple[str, ...] = ()


@dataclass(frozen=True)
class Cases:
    question: Expr
    by: Outline = ()
    otherwise: Outline = ()


@dataclass(frozen=True)
class Induction:
    name: str
    first: Outline = ()
    by: Outline = ()


@dataclass(frozen=True)
class Fix:
    name: str


@dataclass(frozen=True)
class Witness:
    value: Expr


@dataclass(frozen=True)
class Obtain:
    """Name what the latest `Exists` among the facts says to exist."""

    name: str


@dataclass(frozen=True)
class Replace:
    term: Expr
    value: Expr


@dataclass(frozen=True)
class Unfold:
    """Read the goal, or else the latest fact not yet so read, by the meaning of this relation."""

    word: str


@dataclass(frozen=True)
class Outcome:
    """From here on, read each random variable at one typical outcome."""


Move = Have | Use | Cases | Induction | Fix | Witness | Obtain | Replace | Unfold | Outcome
Outline = tuple[Move, ...]


def moves_of(outline: Outline) -> list[Move]:
    """The moves of an outline, with those nested in them."""
    inner = (getattr(move, key, ()) for move in outline for key in ("by", "first", "otherwise"))
    return [*outline, *(move for part in inner for move in moves_of(part))]


def read_outline(written: Any, names: frozenset[str], definitions: Definitions, depth: int = 0) -> Outline:
    """Reads a list of moves. Each is a table, or the text of a relation to `have`."""
    if depth > MAX_DEPTH:
        raise InputError(f"it is nested too deeply; the limit is {MAX_DEPTH} levels")
    moves: list[Move] = []
    for number, entry in enumerate([written] if isinstance(written, Mapping) else several(written), 1):
        try:
            if moves and isinstance(moves[-1], Induction):
                raise InputError("an induction ends the outline; put this move in its `first` or `by`")
            moves.append(
                _move({"have": entry} if isinstance(entry, str) else entry, names, definitions, depth)
            )
        except InputError as error:
            raise InputError(f"in move {number}{'' if depth else ' of the outline'}, {error}") from None
        match moves[-1]:
            case Fix(name) | Obtain(name):
                names |= {name}
            case Use(obtain=obtained):
                names |= set(obtained)
    return tuple(moves)


def read_value(text: str, names: frozenset[str], definitions: Definitions) -> Expr:
    """A term, an infinity, a domain in quotes, or a function written as `x -> e`."""
    if text.strip().startswith("'"):
        return parse_domain(text.strip().strip("'"), names, definitions)
    *arguments, body = text.split("->")
    if bound := tuple(map(_name, arguments)):
        return Bind("lambda", bound, parse(body, names.union(bound), definitions), ())
    return parse_end(text) if text.strip(" +-") == "oo" else parse(text, names, definitions)


def _move(entry: Any, names: frozenset[str], definitions: Definitions, depth: int) -> Move:
    kind = _kind(entry)
    if kind == "outcome":
        if entry[kind] is not True:
            raise InputError("write `outcome = true`")
        return Outcome()
    text = _texts(entry, kind, single=True)[0]

    def part(key: str, scope: frozenset[str] = names) -> Outline:
        return read_outline(entry.get(key, ()), scope, definitions, depth + 1)

    match kind:
        case "have":
            variables = parse_variables(domains(_table(entry, "for")), definitions, names)
            scope = names.union(dict(variables))
            relation, *given = (
                parse_relation(t, scope, definitions) for t in (text, *_texts(entry, "given"))
            )
            return Have(relation, variables, tuple(given), part("by", scope), " ".join(_texts(entry, "name")))
        case "use":
            at = ((normal_name(k), read_value(v, names, definitions)) for k, v in _table(entry, "at").items())
            return Use(text, tuple(at), tuple(map(_name, _texts(entry, "obtain"))))
        case "cases":
            return Cases(parse_relation(text, names, definitions), part("by"), part("otherwise"))
        case "induction":
            scope = names | {_name(text)}
            return Induction(_name(text), part("first", scope), part("by", scope))
        case "fix":
            return Fix(_name(text))
        case "obtain":
            return Obtain(_name(text))
        case "unfold":
            if text not in (words := [op.name for op in OPERATORS.values() if op.meaning]):
                raise InputError(f"`unfold` takes one of {', '.join(words)}")
            return Unfold(text)
        case "witness":
            return Witness(parse(text, names, definitions))
    return Replace(*(parse(t, names, definitions) for t in (text, *_texts(entry, "with", single=True))))


def _kind(entry: Any) -> str:
    kinds = [key for key in _KEYS if key in entry] if isinstance(entry, Mapping) else []
    kinds = ["use"] if kinds == ["use", "obtain"] else kinds
    if len(kinds) != 1:
        raise InputError(f"a move is a relation, or a table with just one of {', '.join(_KEYS)}")
    allowed = _KEYS[kinds[0]]
    for key in entry.keys() - {*kinds, *allowed}:
        close = difflib.get_close_matches(str(key), allowed, 1)
        advice = f"did you mean `{close[0]}`?" if close else f"it takes {', '.join(allowed) or 'no other'}"
        raise InputError(f"`{kinds[0]}` has no key `{key}`; {advice}")
    return kinds[0]


def _texts(entry: Mapping[str, Any], key: str, single: bool = False) -> Sequence[str]:
    texts = several(entry.get(key, ()))
    if not all(isinstance(text, str) for text in texts) or (single and len(texts) != 1):
        raise InputError(f"`{key}` must be given as text")
    return texts


def _table(entry: Mapping[str, Any], key: str) -> Mapping[str, str]:
    table = entry.get(key, {})
    if not (isinstance(table, Mapping) and all(isinstance(t, str) for item in table.items() for t in item)):
        raise InputError(f"`{key}` is a table from names to text")
    return table


def _name(text: str) -> str:
    return parse_variables({text: "real"})[0][0]
