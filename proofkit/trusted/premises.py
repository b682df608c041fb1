"""Which premises a step may assume, and so which statement its verdict is about.

A step may assume the claims of the nodes that it uses, and of the hypotheses among its ancestors. Each
comes as its node states it: for all its local variables, under its `given`. An erratum passes on only
its corrected claims. A local variable hides a shared one, which premises then know by another name.

Premises that share no variable with the claim, even indirectly, are set aside. A proof is sound without
them; a counterexample still needs a point that meets them, which can be found separately.
"""

from __future__ import annotations

from collections import ChainMap, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar, cast

from proofkit.language import Bind, Call, Claim, Domain, Expr, InputError, Var, to_latex, to_text, tree
from proofkit.language.tree import call, children, free_names, num, substitute
from proofkit.model.ancestors import Ancestors
from proofkit.model.checks import Check
from proofkit.model.document import ASSUMED_KINDS, Document, Node
from proofkit.model.links import Link, NodeLinks, Reader
from proofkit.model.results import ClaimResult
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.terms import INFINITE, canonical, defined
from proofkit.trusted.errors import Rejected

FALSE = call("==", num(0), num(1))
_DOMAINS = (*tree.INTERVALS, *tree.ARRAYS, *tree.RANDOM, *tree.CLASSES, "int")
AnyExpr = TypeVar("AnyExpr", bound=Expr)


@dataclass(frozen=True)
class Premise:
    relation: Expr
    names: frozenset[str]  # the shared variables that it mentions, and those in their domains


@dataclass(frozen=True)
class Obligation:
    """What must be shown of one link. A counterexample to a claim of `aside` meets that group of premises."""

    node: str
    link: Link
    claim: Claim
    aside: tuple[Claim, ...]
    premises: tuple[str, ...]  # ids of the nodes assumed
    shared: frozenset[str]  # the shared variables of `claim`, by the names that the document gives them
    blockers: tuple[str, ...]  # premises in prose or Python that may exclude a counterexample

    def described(self, result: ClaimResult) -> ClaimResult:
        """The result, with the claim, its domains and its premises as text. General facts go by id alone."""
        names = dict(self.claim.variables)
        return replace(
            result,
            claim=self.link.text,
            latex=to_latex(self.link.shown or self.link.relation),
            variables={name: to_text(domain, names) for name, domain in names.items()},
            given=[to_text(premise, names) for premise in self.claim.given],
            premises=self.premises,
            about=self.link.about,
            continues=self.link.continues,
        )


class Argument:
    """A document with every claim read. Its nodes must come in dependency order."""

    def __init__(self, document: Document) -> None:
        self.reader = Reader(document)
        self.shared = self.reader.shared
        self.nodes: dict[str, Node] = {}
        self.links: dict[str, NodeLinks] = {}
        self.ids = [node.id for node in document.nodes]
        self.position = {node_id: index for index, node_id in enumerate(self.ids)}
        self.ancestors: dict[str, int] = {}  # one bit for each position
        self.exports: dict[str, list[Premise]] = {}
        self.assumptions = [node.id for node in document.nodes if node.kind in ASSUMED_KINDS]
        self._hypotheses = 0
        self._rank = {name: index for index, name in enumerate(self.shared)}
        # The variable t in [a, b] exists only if a <= b, so it constrains a and b as a premise would.
        self._dependents: dict[str, list[str]] = defaultdict(list)
        for name, domain in self.shared.items():
            for earlier in self._closure(free_names(domain)) if _may_be_empty(domain, self.shared) else ():
                self._dependents[earlier].append(name)
        for node in document.nodes:
            self._add(node, self.reader.node(node))

    def _add(self, node: Node, links: NodeLinks) -> None:
        if node.id in self.nodes or any(used not in self.nodes for used in node.uses):
            raise InputError(f"node {node.id} is repeated, or uses a node that does not come before it")
        self.nodes[node.id], self.links[node.id], self.ancestors[node.id] = node, links, 0
        for used in node.uses:
            self.ancestors[node.id] |= self.ancestors[used] | 1 << self.position[used]
        if node.kind == "hypothesis":
            self._hypotheses |= 1 << self.position[node.id]
        stated = [self._generalised(link) for link in links.claims if isinstance(link, Link)]
        self.exports[node.id] = [Premise(r, self._closure(free_names(r))) for r in stated]

    def _closure(self, names: Iterable[str]) -> frozenset[str]:
        found, pending = set(), list(names)
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                pending += free_names(self.shared[name])
        return frozenset(found)

    def _generalised(self, link: Link) -> Expr:
        domains = ChainMap(dict(link.variables), self.shared)
        # The node says nothing where its `given` is undefined, so those points must meet the premise too.
        stated = dict.fromkeys(part for g in link.given for part in (*_needs(g), g))
        # A hypothesis on a random variable is about its whole law, not about one outcome.
        given = [call("==", call("Prob", g), num(1)) if _is_random(g, domains) else g for g in stated]
        local = _local_variables(link, self.shared)
        return Claim(link.relation, tuple(local.items()), tuple(given)).generalised(local)

    def premises(self, node_id: str) -> list[str]:
        inherited = Ancestors(self.ids, self.ancestors[node_id] & self._hypotheses)
        return sorted({*self.nodes[node_id].uses, *inherited}, key=self.position.__getitem__)

    def obligation(self, node_id: str, link: Link, premises: Sequence[str] | None = None) -> Obligation:
        """The claim of `link` under the node's premises, or under the nodes named in `premises`."""
        cited = tuple(self.premises(node_id) if premises is None else premises)
        stated = list(dict.fromkeys(premise for used in cited for premise in self.exports[used]))
        local = _local_variables(link, self.shared)
        named = free_names(link.relation, *link.given, *local.values(), *(at for _, at in link.hints))
        groups = self._groups((name for name in named - set(local) if name in self.shared), stated)
        shared, connected = next(groups)
        hidden = sorted(local.keys() & self.shared.keys())
        taken = {*self.shared, *local} if hidden else set()
        renamed = {name: Var(tree.fresh_name(f"{name}_shared", taken)) for name in hidden}

        def claim(names: Collection[str], given: Iterable[Premise]) -> Claim:
            variables = tuple(
                (renamed.get(name, Var(name)).name, _renamed(self.shared[name], renamed))
                for name in sorted(names, key=self._rank.__getitem__)
            )
            return Claim(FALSE, variables, tuple(_renamed(p.relation, renamed) for p in given))

        context = claim(shared, connected)
        main = replace(
            context,
            relation=link.relation,
            variables=(*context.variables, *local.items()),
            given=link.given + context.given,
            facts=tuple(premise.relation for premise in stated if not premise.names),
            hints=link.hints,
        )
        blockers = tuple(used for used in cited if self._may_exclude(self.nodes[used], shared))
        aside = tuple(claim(*group) for group in groups)
        return Obligation(node_id, link, main, aside, cited, frozenset(shared), blockers)

    def _groups(
        self, start: Iterable[str], stated: list[Premise]
    ) -> Iterator[tuple[set[str], list[Premise]]]:
        """The variables and premises connected to `start`, then each other connected group of premises."""
        mentions = defaultdict(list)
        for index, premise in enumerate(stated):
            for name in premise.names:
                mentions[name].append(index)
        placed: set[int] = set()

        def group(seeds: Iterable[str]) -> tuple[set[str], list[Premise]]:
            names, members, pending = set(), set(), list(seeds)
            while pending:
                if (name := pending.pop()) not in names:
                    names.add(name)
                    members.update(mentions[name])
                    pending += [*free_names(self.shared[name]), *self._dependents.get(name, ())]
                    pending += [other for index in mentions[name] for other in stated[index].names]
            placed.update(members)
            return names, [stated[index] for index in sorted(members)]

        yield group(start)
        for index, premise in enumerate(stated):
            if premise.names and index not in placed:
                yield group(premise.names)

    def _may_exclude(self, node: Node, shared: set[str]) -> bool:
        """Whether the node says something that no evaluation can check, about one of these variables."""
        opaque = not node.claims or node.unchecked or any(isinstance(c, Check) for c in node.claims)
        constrains = self.links[node.id].constrains
        return bool(opaque and (shared if constrains is None else shared & self._closure(constrains)))


def _local_variables(link: Link, shared: Mapping[str, Domain]) -> dict[str, Domain]:
    """Those that matter. A node declares its variables once, for claims that each use only some."""
    needed = free_names(link.relation, *link.given, *(at for _, at in link.hints)) | link.declared
    kept = []
    for name, domain in reversed(link.variables):
        if name in needed or _may_be_empty(domain, {**shared, **dict(link.variables)}):
            needed |= free_names(domain)
            kept.append((name, domain))
    return dict(reversed(kept))


def _renamed(expr: AnyExpr, names: Mapping[str, Expr]) -> AnyExpr:
    return cast(AnyExpr, substitute(expr, names)) if names else expr


def _may_be_empty(domain: Domain, scope: Mapping[str, Domain]) -> bool:
    """Unless the domain evidently has a member wherever the variables in it lie in their own domains."""
    args = domain.args
    if any(_may_be_empty(part, scope) for part in args if isinstance(part, Call) and part.op in _DOMAINS):
        return True
    if domain.op in tree.INTERVALS:
        ends = [end for end in args if end not in INFINITE]
        if len(ends) == 2:
            return bool(free_names(domain)) or not _is_evident(call("<", *ends), scope)
        return not all(_is_evident(defined(end), scope) for end in ends)
    if domain.op == "int":
        ends = list(children(args[0]))
        return not set(ends) & set(INFINITE) and not _is_evident(
            call("<", call("add", ends[0], num(1)), ends[1]), scope
        )
    if domain.op in ("smooth", "lipschitz"):
        return not _is_evident(call(">=", args[0], num(0)), scope)
    sizes = args if domain.op in tree.ARRAYS else args[:1] if domain.op in ("gaussian", "iid") else ()
    whole = [end for end in (args[:2] if domain.op == "seq" else sizes) if end not in INFINITE]
    needs = [*(call(">=", size, num(1)) for size in sizes), *(call("==", call("floor", k), k) for k in whole)]
    return domain.op == "strongly_convex" or not all(_is_evident(need, scope) for need in needs)


def _is_evident(relation: Expr, scope: Mapping[str, Domain]) -> bool:
    context = Context()

    def declare(expr: Expr, below: frozenset[str]) -> None:
        nonlocal context
        for name in sorted(free_names(expr) - below):
            declare(scope[name], below | {name})
            context = context if name in context.domains else context.declare(name, scope[name])

    try:
        declare(relation, frozenset())
        return context.evident(canonical(relation))
    except (Rejected, KeyError):
        return False


def _needs(expr: Expr) -> Iterator[Expr]:
    """Conditions without which this cannot be defined."""
    if not isinstance(expr, Call) or expr.op in (*tree.STATISTICS, "or", "not"):
        return
    for part in expr.args:
        yield from _needs(part)
    match expr.op, expr.args:
        case "div", (_, below) if free_names(below):
            yield call("!=", below, num(0))
        case "log" | "sqrt", (argument,) if free_names(argument):
            yield call(">" if expr.op == "log" else ">=", argument, num(0))
        case "asin" | "acos", (argument,):
            yield call("<=", call("Abs", argument), num(1))


def _is_random(expr: Expr, domains: Mapping[str, Expr]) -> bool:
    """Whether the value depends on the outcome, and not only on laws."""
    if isinstance(expr, Var):
        return getattr(domains.get(expr.name), "op", "") in tree.RANDOM
    if isinstance(expr, Call) and expr.op in tree.ABOUT_LAWS:
        return False
    if isinstance(expr, Bind):
        inner = {**domains, **dict.fromkeys(expr.names, expr.args[0] if expr.op == "All" else tree.REAL)}
        return _is_random(expr.body, inner) or any(_is_random(arg, domains) for arg in expr.args)
    return any(_is_random(part, domains) for part in tree.children(expr))
