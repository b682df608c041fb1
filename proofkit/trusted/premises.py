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
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from proofkit.language import (
    Bind,
    Call,
    Claim,
    Domain,
    Expr,
    IllTyped,
    InputError,
    Var,
    to_latex,
    to_text,
    tree,
)
from proofkit.language.domains import Interval, Numbers
from proofkit.language.elaboration import as_probabilities
from proofkit.language.formulas import needs
from proofkit.language.operators import averages, is_conditional
from proofkit.language.tree import call, filled, free_names, num
from proofkit.model.ancestors import Ancestors
from proofkit.model.checks import Check
from proofkit.model.document import ASSUMED_KINDS, Document, Node
from proofkit.model.links import Link, LinkReader, NodeLinks
from proofkit.model.results import ClaimResult
from proofkit.trusted.errors import Rejected
from proofkit.trusted.proof import first_goal

_LAZY = ("or", "not", "If", "Indicator")  # which may be defined where a part is not
FALSE = call("==", num(0), num(1))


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
    sources: tuple[str, ...] = ()  # the node of each `given` and then of each fact; empty for the link's own

    def needs(self, positions: Sequence[int] | None) -> list[str]:
        """The nodes from which these premises come, or all do."""
        nodes = {node for k, node in enumerate(self.sources) if positions is None or k in positions}
        return [node for node in self.premises if node in nodes]

    def without(self, names: Collection[str]) -> Obligation:
        """Less these variables, if nothing else mentions them. What holds without them holds with them."""
        claim = self.claim
        kept = tuple((name, domain) for name, domain in claim.variables if name not in names)
        if free_names(claim.relation, *claim.given, *(domain for _, domain in kept)).intersection(names):
            return self
        return replace(self, claim=replace(claim, variables=kept))

    def described(self, result: ClaimResult) -> ClaimResult:
        """The result, with the claim, its domains and its premises as text. General facts go by id alone."""
        names = {*dict(self.claim.variables), *self.link.definitions}
        return replace(
            result,
            claim=self.link.text,
            latex=to_latex(self.link.shown or self.link.relation),
            variables={name: to_text(domain, names) for name, domain in self.claim.variables},
            given=[to_text(premise, names) for premise in self.claim.given],
            premises=self.premises,
            about=self.link.about,
            continues=self.link.continues,
        )


class Argument:
    """A document with every claim read. Its nodes must come in dependency order."""

    def __init__(self, document: Document) -> None:
        self.reader = LinkReader(document)
        self.shared = self.reader.shared
        self.nodes: dict[str, Node] = {}
        self.links: dict[str, NodeLinks] = {}
        self.ids = [node.id for node in document.nodes]
        self.position = {node_id: index for index, node_id in enumerate(self.ids)}
        self.ancestors: dict[str, int] = {}  # one bit for each position
        self.exports: dict[str, list[Premise]] = {}
        self.assumptions = [node.id for node in document.nodes if node.kind in ASSUMED_KINDS]
        self._hypotheses = 0
        # The variable t in [a, b] exists only if a <= b, so it constrains a and b as a premise would.
        self._dependents: dict[str, list[str]] = defaultdict(list)
        for name, domain in self.shared.items():
            for earlier in (
                self.reader.closure(free_names(domain)) if _may_be_empty(domain, self.shared) else ()
            ):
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
        self.exports[node.id] = [self._export(link) for link in links.claims if isinstance(link, Link)]

    def _export(self, link: Link) -> Premise:
        relation = self._generalised(link)
        return Premise(relation, self.reader.closure(free_names(relation)))

    def certified(self, obligation: Obligation) -> None:
        """A claim that was proved without some idle local variables may be assumed without them."""
        proved = dict(obligation.claim.variables)
        if _local_variables(obligation.link, self.shared).keys() <= proved.keys():
            return
        links = [link for link in self.links[obligation.node].claims if isinstance(link, Link)]
        for position, link in enumerate(links):
            if link is obligation.link:
                variables = tuple(variable for variable in link.variables if variable[0] in proved)
                self.exports[obligation.node][position] = self._export(replace(link, variables=variables))

    def _generalised(self, link: Link) -> Expr:
        """The link as one relation: for all its local variables, its `given` implies its claim."""
        local, statement = _local_variables(link, self.shared), link.relation
        # The node says nothing where its `given` is undefined, so those points must meet the premise too.
        if given := list(dict.fromkeys(part for g in link.given for part in (*_needs(g), g))):
            with suppress(IllTyped):  # then the premise has no meaning either
                scope = self.reader.scope(local, *given)
                # A hypothesis on a random variable is about its whole law, not about one outcome.
                given = [as_probabilities(scope.statement(g)) for g in given]
            statement = call("or", *(call("not", g) for g in given), statement)
        for name, domain in reversed(local.items()):
            statement = Bind("All", (name,), statement, (domain,))
        return statement

    def inherited(self, node_id: str) -> Ancestors:
        """The hypotheses among its ancestors."""
        return Ancestors(self.ids, self.ancestors[node_id] & self._hypotheses)

    def premises(self, node_id: str) -> list[str]:
        return sorted({*self.nodes[node_id].uses, *self.inherited(node_id)}, key=self.position.__getitem__)

    def may_assume(self, node_id: str, other: str) -> bool:
        """Whether `other` is among its `premises`, without listing them."""
        inherited = other in self.position and self.inherited(node_id).mask >> self.position[other] & 1
        return bool(inherited) or other in self.nodes[node_id].uses

    def obligation(self, node_id: str, link: Link, premises: Sequence[str] | None = None) -> Obligation:
        """The claim of `link` under the node's premises, or under the nodes named in `premises`."""
        cited = tuple(self.premises(node_id) if premises is None else premises)
        stated: dict[Premise, str] = {}  # with the first node that states it
        for used in cited:
            for premise in self.exports[used]:
                stated.setdefault(premise, used)
        local = _local_variables(link, self.shared)
        named = free_names(link.relation, *link.given, *local.values(), *(at for _, at in link.hints))
        groups = self._groups((name for name in named - set(local) if name in self.shared), list(stated))
        shared, connected = next(groups)
        hidden = sorted(local.keys() & self.shared.keys())
        taken = {*self.shared, *local} if hidden else set()
        renamed = {name: Var(tree.fresh_name(f"{name}_shared", taken)) for name in hidden}

        def claim(names: Collection[str], given: Iterable[Premise]) -> Claim:
            variables = tuple(
                (renamed.get(name, Var(name)).name, filled(self.shared[name], renamed))
                for name in sorted(names, key=self.reader.rank.__getitem__)
            )
            return Claim(FALSE, variables, tuple(filled(p.relation, renamed) for p in given))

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
        closed = [premise for premise in stated if not premise.names]
        sources = (*[""] * len(link.given), *(stated[premise] for premise in (*connected, *closed)))
        return Obligation(node_id, link, main, aside, cited, frozenset(shared), blockers, sources)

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
        return bool(opaque and (shared if constrains is None else shared & self.reader.closure(constrains)))


def _local_variables(link: Link, shared: dict[str, Domain]) -> dict[str, Domain]:
    """Those that matter. A node declares its variables once, for claims that each use only some."""
    needed = free_names(link.relation, *link.given, *(at for _, at in link.hints)) | link.declared
    kept, local = [], dict(link.variables)
    # In the domain of a shared variable, a name that is hidden here means another variable.
    hidden = local.keys() & shared.keys()
    unclear = bool(hidden) and not hidden.isdisjoint(free_names(*shared.values()))
    for name, domain in reversed(link.variables):
        of_shared = unclear and not free_names(*local.values()) <= local.keys() and free_names(domain)
        if name in needed or of_shared or _may_be_empty(domain, ChainMap(local, shared)):
            needed |= free_names(domain)
            kept.append((name, domain))
    return dict(reversed(kept))


def _may_be_empty(domain: Domain, scope: Mapping[str, Domain]) -> bool:
    between_variables = (
        part for part in tree.walk(domain) if isinstance(part, Interval) and free_names(part)
    )
    if any(len(part.parameters) == 2 for part in between_variables):
        return True  # such a variable relates its ends, and a reader would miss it
    return not is_inhabited(domain, scope)


def is_inhabited(domain: Domain, scope: Mapping[str, Domain]) -> bool:
    """Whether the domain evidently has a member wherever its variables lie in their own domains."""
    needed: dict[str, Domain] = {}

    def gather(expr: Expr, above: frozenset[str]) -> None:
        for name in sorted(free_names(expr) - above - needed.keys()):
            gather(scope[name], above | {name})
            needed[name] = scope[name]

    gather(domain, frozenset())
    return _is_inhabited(domain, tuple(needed.items()))


@lru_cache(maxsize=1024)
def _is_inhabited(domain: Domain, variables: tuple[tuple[str, Domain], ...]) -> bool:
    def evident(relation: Expr) -> bool:
        if context.evident(context.statement(relation)):
            return True
        match relation:
            case Call(">=", (Var(name), bound)) if isinstance(own := context.domains[name], Numbers):
                return own.span.args[0] not in tree.INFINITE and evident(call(">=", own.span.args[0], bound))
        return False

    try:
        context = first_goal(Claim(FALSE, variables)).context
        for parameter in (domain := context.scope.domain(domain)).parameters:
            context.scalar(parameter)
        return all(map(evident, domain.inhabited_if()))
    except (Rejected, InputError, KeyError):
        return False


def _needs(expr: Expr) -> Iterator[Expr]:
    """Conditions without which this cannot be defined. Stored proofs count on just these being listed."""
    if not isinstance(expr, Call) or averages(expr) or is_conditional(expr) or expr.op in _LAZY:
        return
    for part in expr.args:
        yield from _needs(part)
    if expr.op in ("asin", "acos") or (expr.op in ("div", "log", "sqrt") and free_names(expr.args[-1])):
        yield from needs(expr)


def keeping(claim: Claim, positions: Sequence[int] | None) -> Claim:
    """With only these premises, counted through `given` and then `facts`. What follows from fewer holds."""
    if positions is None:
        return claim
    kept, count = set(positions), len(claim.given)
    given = tuple(premise for position, premise in enumerate(claim.given) if position in kept)
    facts = tuple(fact for position, fact in enumerate(claim.facts, count) if position in kept)
    return replace(claim, given=given, facts=facts)
