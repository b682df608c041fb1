"""Premises that no finite point can meet, as on an infinite array, are shown to have a model by a proof.

An *example* is a closed claim `Exists(... All(... P1 and P2 ...))` whose bound names are variables of the
document. It stands for a point for each later claim whose hypotheses are all among its parts. Of the other
premises,

- a certified claim holds in any model of its own premises, and these are among the ancestors too;
- a closed axiom is taken on trust, and so is one about a defined variable, which cites a theorem on what was
  defined. Any other counts as a hypothesis;
- a definition by recursion can be met whatever the other variables are, so the example must hold for every
  value of the defined variable.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple, cast

from proofkit.language import Claim, InputError, tree
from proofkit.language.domains import REAL, Domain, Functions, Integers, declared_domain
from proofkit.language.tree import Bind, Call, Expr, Num, Var, call, free_names, op_of
from proofkit.model.ancestors import Ancestors
from proofkit.model.document import ASSUMED_KINDS
from proofkit.model.links import Link
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.errors import Rejected
from proofkit.trusted.membership import conditions_for
from proofkit.trusted.premises import FALSE, Argument, Obligation, is_inhabited
from proofkit.trusted.proof import first_goal


class _Example(NamedTuple):
    chosen: dict[str, Domain]
    arbitrary: dict[str, Domain]
    parts: set[Expr]


class Examples:
    def __init__(self, argument: Argument) -> None:
        self.argument = argument
        self._examples = [
            (node_id, example)
            for node_id in argument.ids
            if argument.nodes[node_id].kind not in ASSUMED_KINDS
            for link in self._links(node_id)
            if (example := _as_example(link, argument))
        ]
        self._defined, self._give_values = cache(self._defined_by), cache(self._all_give_values)

    def covering(self, obligation: Obligation) -> str | None:
        """An ancestor that shows the premises to have a model, once all in `relied_on` are certified."""
        for node_id, example in self._examples:
            ancestors = self._ancestors(obligation)
            if node_id in ancestors and self._covers(example, obligation, ancestors):
                return node_id
        return None

    def relied_on(self, obligation: Obligation) -> list[str]:
        assumed = self.argument.assumptions
        return [node for node in self._ancestors(obligation) if node not in assumed and self._links(node)]

    def _ancestors(self, obligation: Obligation) -> list[str]:
        argument, bits = self.argument, 0
        for used in obligation.premises:
            bits |= argument.ancestors[used] | 1 << argument.position[used]
        return list(Ancestors(argument.ids, bits))

    def _links(self, node_id: str) -> list[Link]:
        return [link for link in self.argument.links[node_id].claims if isinstance(link, Link)]

    def _covers(self, example: _Example, obligation: Obligation, ancestors: Sequence[str]) -> bool:
        argument, link = self.argument, obligation.link
        kinds = {node: argument.nodes[node].kind for node in ancestors}
        defined = self._defined(tuple(node for node in ancestors if kinds[node] == "definition"))
        if defined is None:
            return False
        stated = (
            premise.relation
            for node, kind in kinds.items()
            for premise in argument.exports[node]
            if kind == "hypothesis" or (kind == "axiom" and premise.names and not defined & premise.names)
        )
        parts = {canonical(part) for relation in (*stated, *link.given) for part in tree.conjuncts(relation)}
        local = dict(link.variables)
        if not parts <= example.parts or local.keys() & argument.shared.keys():
            return False
        variables, bound = argument.shared | local, example.chosen | example.arbitrary
        if any(
            canonical(bound[name]) != canonical(variables[name]) for name in bound.keys() & variables.keys()
        ):
            return False
        return (
            not defined & {*example.chosen, *free_names(*argument.shared.values(), *bound.values())}
            and all(is_inhabited(domain, bound) for domain in example.arbitrary.values())
            and all(is_inhabited(variables[name], variables) for name in variables.keys() - bound.keys())
        )

    def _defined_by(self, nodes: tuple[str, ...]) -> frozenset[str] | None:
        """None unless each variable is defined once, before it is used, by one equation or by recursion."""
        equations: dict[str, list[Link]] = {}
        used: set[str] = set()
        for link in (link for node in nodes for link in self._links(node)):
            name = _head(tree.children(link.relation)[0])[0]
            if name in used or name not in self.argument.shared:
                return None
            equations.setdefault(name, []).append(link)
            used |= free_names(link.relation, *link.given, *dict(link.variables).values()) - {name}
        if not all(map(self._give_values, nodes)):
            return None
        return frozenset(equations) if all(_is_recursion(*pair) for pair in equations.items()) else None

    def _all_give_values(self, node_id: str) -> bool:
        return all(map(self._gives_a_value, self._links(node_id)))

    def _gives_a_value(self, link: Link) -> bool:
        """Both sides are evidently defined, and the right one lies where the left must."""
        reader, local = self.argument.reader, dict(link.variables)
        if op_of(link.relation) != "==" or local.keys() & reader.shared.keys():
            return False
        shared = reader.closure(free_names(link.relation, *link.given, *local.values()) - local.keys())
        variables = (
            *((x, reader.shared[x]) for x in sorted(shared, key=reader.rank.__getitem__)),
            *local.items(),
        )
        try:
            context = first_goal(Claim(FALSE, variables, link.given)).context
            left, right = (context.typed(side).expr for side in tree.children(link.relation))
            context.normal(left)
            owner = declared_domain(tree.children(left)[0], context.domains) if op_of(left) else None
            if isinstance(owner, Functions) and owner.classes:  # a formula need not lie in them
                return False
            values = (
                REAL
                if op_of(owner or left) in ("vector", "matrix")
                else declared_domain(left, context.domains)
            )
            needed = conditions_for(context, right, cast(Domain, values))
            return all(context.evident(context.statement(condition)) for condition in needed)
        except (Rejected, InputError, AttributeError):
            return False


def _as_example(link: Link, argument: Argument) -> _Example | None:
    relation, bound = link.relation, {"Exists": dict[str, Domain](), "All": dict[str, Domain]()}
    if op_of(relation) != "Exists" or link.given or link.variables or free_names(relation):
        return None
    for op, variables in bound.items():
        while isinstance(relation, Bind) and relation.op == op:
            if any(relation.names[0] in names for names in bound.values()):
                return None
            variables[relation.names[0]], relation = cast(Domain, relation.args[0]), relation.body
    if argument.shared.keys().isdisjoint(bound["Exists"]):
        return None
    return _Example(bound["Exists"], bound["All"], set(map(canonical, tree.conjuncts(relation))))


def _head(term: Expr) -> tuple[str, list[Expr]]:
    """The variable of which this is a part, and the arguments and indices that lead to that."""
    if isinstance(term, Call) and term.op in ("apply", "index"):
        name, earlier = _head(term.args[0])
        return name, [*earlier, *term.args[1:]]
    return (term.name if isinstance(term, Var) else ""), []


def _is_recursion(name: str, links: list[Link]) -> bool:
    """One explicit equation; or one at a first index, and one that leads from k to k + 1 from there on."""
    places = [_head(tree.children(link.relation)[0])[1] for link in links]
    if name in free_names(tree.children(links[0].relation)[1], *(g for link in links for g in link.given)):
        return False
    if any(name in free_names(*dict(link.variables).values()) for link in links):
        return False
    if len(links) == 1:
        return _is_pattern(places[0], links[0])
    if len(links) != 2 or len(places[0]) != len(places[1]):
        return False
    for position, (first, later) in enumerate(zip(*places, strict=True)):
        match first, later:
            case Num(), Call("add", (Var(k), Num(1))):
                indices = dict(links[1].variables).get(k)
                rest = [[*place[:position], *place[position + 1 :]] for place in places]
                return (
                    isinstance(indices, Integers)
                    and (indices.span.op[0], indices.span.args[0]) == ("[", first)
                    and _is_pattern(rest[0], links[0])
                    and _is_pattern([*rest[1], Var(k)], links[1])
                    and all(
                        at[position : position + 1] == [Var(k)]
                        for at in _uses(name, k, tree.children(links[1].relation)[1])
                    )
                )
    return False


def _is_pattern(arguments: Sequence[Expr], link: Link) -> bool:
    """They are the local variables, each once, so no two cases speak of the same part."""
    mentioned = free_names(call("tuple", link.relation, *link.given)) & dict(link.variables).keys()
    return len(arguments) == len(mentioned) and set(arguments) == set(map(Var, mentioned))


def _uses(name: str, index: str, term: Expr) -> Iterator[list[Expr]]:
    """The arguments at each use of a variable. Under a binder that hides the index, none are known."""
    head, arguments = _head(term)
    if head == name:
        yield arguments
    elif isinstance(term, Bind) and index in term.names and name in free_names(term):
        yield []
    for part in arguments if head == name else tree.children(term):
        yield from _uses(name, index, part)
