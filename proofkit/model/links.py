"""The claims of a node, read from their text and split into the links that each get a verdict."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from proofkit.language import (
    Bind,
    Domain,
    Expr,
    IllTyped,
    InputError,
    Scope,
    parse,
    parse_definitions,
    parse_relation,
    parse_variables,
    to_text,
    tree,
)
from proofkit.language.operators import OPERATORS
from proofkit.language.text import chain_links
from proofkit.language.tokens import normal_name
from proofkit.model.advice import Trigger, read_triggers
from proofkit.model.checks import Check
from proofkit.model.document import ClaimEntry, Document, Node, Statement, Variables, domains, several
from proofkit.model.outline import Outline, read_outline


@dataclass(frozen=True)
class Link:
    """One relation, with the local variables and hypotheses of its node and its statement."""

    text: str
    relation: Expr
    variables: tuple[tuple[str, Domain], ...] = ()
    given: tuple[Expr, ...] = ()
    hints: tuple[tuple[str, Expr], ...] = ()
    declared: frozenset[str] = frozenset()  # the variables that its own statement declares
    shown: Expr | None = None  # the relation with its definitions not yet expanded
    about: str = ""
    continues: bool = False
    names: frozenset[str] = frozenset()  # all the variables in reach, which hide any built-in of that name
    definitions: tuple[str, ...] = ()  # the names that are defined, which do so too
    outline: Outline = ()

    @property
    def bare(self) -> Link:
        """Without its hints, whose variables are no part of what it says."""
        return replace(self, hints=())

    def stating(self, relation: Expr) -> Link:
        """Another relation in the same setting."""
        return replace(
            self, text=to_text(relation, self.names.union(self.definitions)), relation=relation, shown=None
        )


Entry = Link | Check


@dataclass(frozen=True)
class NodeLinks:
    claims: tuple[Entry, ...]
    printed: Link | None
    notes: tuple[tuple[Entry, ...], ...]
    constrains: tuple[str, ...] | None
    triggers: tuple[Trigger, ...] = ()


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put the place in front of any complaint about the input."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}" if place else str(error)) from None


class LinkReader:
    def __init__(self, document: Document) -> None:
        self.definitions = parse_definitions(document.define)
        self.shared = dict(parse_variables(domains(document.variables), self.definitions))
        self.names = frozenset(self.shared)
        self.rank = {name: index for index, name in enumerate(self.shared)}
        self._hiding = tuple(name for name in self.definitions if name in OPERATORS)
        if both := self.names & self.definitions.keys():
            raise InputError(f"`{min(both)}` is both a variable and a definition")

    def closure(self, names: Iterable[str]) -> frozenset[str]:
        """These shared variables, and those in their domains."""
        found, pending = set(), list(names)
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                pending += tree.free_names(self.shared[name])
        return frozenset(found)

    def scope(self, local: Mapping[str, Domain], *exprs: Expr) -> Scope:
        """The local variables, and as many of the shared ones as these terms need."""
        shared = self.closure(tree.free_names(*exprs, *local.values()) - local.keys())
        return Scope.of(
            [
                *((name, self.shared[name]) for name in sorted(shared, key=self.rank.__getitem__)),
                *local.items(),
            ]
        )

    def node(self, node: Node) -> NodeLinks:
        with located(f"node {node.id}" * bool(node.id) + f" ({node.place})" * bool(node.place)):
            constrains = None if node.constrains is None else tuple(map(normal_name, node.constrains))
            if unknown := set(constrains or ()) - self.names:
                raise InputError(f"`constrains` names `{min(unknown)}`, which is not a shared variable")
            printed = None if node.printed is None else self.statement(node, node.printed)
            notes = tuple(self.entries(node, note.evidence) for note in node.notes)
            claims = self.entries(node, node.claims)
            self._check_hints(node, (*claims, printed, *(entry for note in notes for entry in note)))
            return NodeLinks(claims, printed, notes, constrains, self._triggers(node, claims))

    def entries(self, node: Node, claims: Sequence[ClaimEntry]) -> tuple[Entry, ...]:
        entries: list[Entry] = []
        previous = None
        for entry in claims:
            if isinstance(entry, Check):
                entries.append(entry)
                continue
            whole = self.statement(node, entry, previous)
            entries.extend(_split(whole))
            previous = whole
        return tuple(entries)

    def statement(self, node: Node, entry: str | Statement, previous: Link | None = None) -> Link:
        if not isinstance(entry, str | Statement):
            raise InputError(f"a claim is text, a Statement or a check made by `measured`, not {entry!r}")
        statement = Statement(entry) if isinstance(entry, str) else entry
        tables = (node.variables, statement.variables)
        if not all(isinstance(table, Mapping) for table in tables):
            raise InputError('variables are given as a dictionary, such as {"x": "real"}')
        for part in (statement.claim, *node.given, *statement.given, *(text for _, text in _points(node))):
            if not isinstance(part, str):
                raise InputError(f"claims, hypotheses and hints are written as text, unlike {part!r}")
        local = self._variables(*tables)
        names = self.names.union(local) if local else self.names
        text = statement.claim.strip()
        before = previous.relation if previous else None

        def read(text: str, before: Expr | None = None) -> Expr:
            relation = parse_relation(text, names, self.definitions, before)
            with suppress(IllTyped):  # that waits for the verdict; the misuse of a name is refused now
                self.scope(local, relation).statement(relation)
            return relation

        relation = read(text, before)
        with located("in a hypothesis"):
            given = tuple(map(read, (*node.given, *statement.given)))
        return Link(
            text,
            relation,
            tuple(local.items()),
            given,
            self._hints(node, names, relation),
            frozenset(list(local)[len(local) - len(statement.variables) :]),
            self._unexpanded(text, names, previous),
            statement.about,
            continues=text.startswith("..."),
            names=frozenset(names),
            definitions=self._hiding,
            outline=read_outline(statement.outline or node.outline, names, self.definitions),
        )

    def _variables(self, *tables: Variables) -> dict[str, Domain]:
        local: dict[str, Domain] = {}
        for table in filter(None, tables):
            for name, domain in parse_variables(domains(table), self.definitions, (*self.names, *local)):
                local.pop(name, None)
                local[name] = domain
        later = set(local)
        for name, domain in local.items():
            if hidden := tree.free_names(domain) & later:
                raise InputError(f"the domain of {name} uses `{min(hidden)}`, so declare that before {name}")
            later.remove(name)
        return local

    def _hints(self, node: Node, names: frozenset[str], relation: Expr) -> tuple[tuple[str, Expr], ...]:
        """Those hints of the node that make sense for this claim. They may use its bound variables."""
        hints = []
        for name, text in _points(node):
            with suppress(InputError):
                hints.append((name, parse(text, names | _bound(relation), self.definitions)))
        return tuple(hints)

    def _check_hints(self, node: Node, entries: Iterable[Entry | None]) -> None:
        """A hint that no claim can use is a mistake."""
        links = [entry for entry in entries if isinstance(entry, Link)]
        for name, text in _points(node):
            names = self.names.union(*(dict(link.variables).keys() | _bound(link.relation) for link in links))
            with located(f"in `at` for {name}"):
                parse(text, names, self.definitions)

    def _triggers(self, node: Node, entries: Iterable[Entry]) -> tuple[Trigger, ...]:
        links = [entry for entry in entries if isinstance(entry, Link)]
        # The library gives triggers to axioms that the checker states, and that have no claim there.
        if not (links and (node.triggers or node.fallback)):
            return ()
        names = self.names.union(*(link.names | _bound(link.relation) for link in links))
        return read_triggers(node, names, self.definitions)

    def _unexpanded(self, text: str, names: frozenset[str], previous: Link | None) -> Expr | None:
        if not self.definitions:
            return None
        plain = {name for name, definition in self.definitions.items() if len(definition.parameters) < 2}
        try:
            before = (previous.shown or previous.relation) if previous else None
            return parse_relation(text, names | plain, self.definitions, before)
        except InputError:  # a definition stands for a relation, and has no form of its own in the tree
            return None


def _points(node: Node) -> list[tuple[str, str]]:
    return [(normal_name(name), text) for name, texts in node.at.items() for text in several(texts)]


def _bound(relation: Expr) -> set[str]:
    return {name for part in tree.walk(relation) if isinstance(part, Bind) for name in part.names}


def _split(whole: Link) -> list[Link]:
    parts = tree.conjuncts(whole.relation)
    if len(parts) == 1 and not whole.continues:
        return [whole]
    shown = tree.conjuncts(whole.shown or whole.relation)
    shown = shown if len(shown) == len(parts) else parts
    return [
        replace(
            whole,
            text=to_text(shown[index], whole.names.union(whole.definitions)),
            relation=part,
            shown=shown[index],
            about="" if index else whole.about,
            continues=bool(chain_links(tree.call("and", parts[index - 1], part)))
            if index
            else whole.continues,
        )
        for index, part in enumerate(parts)
    ]
