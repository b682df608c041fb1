"""What a claim's form says about the models to draw for it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from proofkit.language import Claim
from proofkit.language.domains import (
    Arrays,
    ConvexMembers,
    Distributed,
    Domain,
    Functions,
    Gaussian,
    Integers,
    Interval,
    Maps,
    Members,
    Numbers,
    Random,
    Sequences,
    Subset,
)
from proofkit.language.operators import OVER_DOMAINS, averages, names_outside_laws
from proofkit.language.tree import (
    INFINITE,
    INFINITY,
    Bind,
    Call,
    Expr,
    Var,
    children,
    conjuncts,
    free_names,
    op_of,
    walk,
)
from proofkit.search.inverses import isolated, root

_CLASSES = ("convex", "smooth", "strongly_convex", "lipschitz")
_ONLY_EXACT = frozenset(
    (
        *("Exists", "Mean", "Family", "Map", "known", "independent_members", "density", "KL_of_laws"),
        *("Expect_given", "Var_given", "Prob_given", "entropy_of_law", "joint_entropy", "entropy_given"),
        *("information", "information_given"),
    )
)


def is_finite(domain: Expr) -> bool:
    if isinstance(domain, Subset):
        return is_finite(domain.base)
    if isinstance(domain, Integers):
        return not set(domain.span.args) & set(INFINITE)
    return isinstance(domain, Members) and not isinstance(domain, ConvexMembers)


def _is_plain(domain: Expr) -> bool:
    return isinstance(domain, Numbers | Arrays) and domain.op != "simplex"


def has_genes(domain: Domain) -> bool:
    """Whether the search in floats can lay out a member."""
    if isinstance(domain, Gaussian):
        return len(domain.args) == 1
    if isinstance(domain, Sequences) and domain.args[1] == INFINITY:
        return isinstance(domain.values, Interval)
    if isinstance(domain, Random | Sequences):
        return _is_plain(domain.args[-1])
    if isinstance(domain, Functions):
        return domain.everywhere and all(kind.op in _CLASSES for kind in domain.classes)
    return _is_plain(domain)


class ClaimTraits:
    def __init__(self, claim: Claim) -> None:
        self.claim, self.domains = claim, dict(claim.variables)
        self.nodes = [node for relation in (claim.relation, *claim.given) for node in walk(relation)]
        self.random = [name for name, domain in claim.variables if domain.random]

    @cached_property
    def needs_models(self) -> bool:
        """Whether no other search can evaluate the claim."""
        unlisted = (n for n in self.nodes if op_of(n) in ("Sup", "Inf") and not is_finite(children(n)[1]))
        exact = any(op_of(node) in _ONLY_EXACT for node in self.nodes) or any(unlisted)
        return exact or not all(map(has_genes, self.domains.values()))

    @cached_property
    def sizes(self) -> set[str]:
        """The whole numbers that fix how many parts there are."""
        ranges = [node for node in self.nodes if isinstance(node, Integers) or op_of(node) in ("eye", "ones")]
        ranges += [
            end
            for node in self.nodes
            if op_of(node) in ("Sum", "Product", "Family")
            for end in children(node)[1:]
        ]
        shaping = (part for domain in self.domains.values() for part in _shaping(domain))
        times = (children(n)[1] for n in self.nodes if op_of(n) == "index" and root(n) in self.random)
        named = free_names(*ranges, *shaping, *times)
        return {name for name in named if isinstance(self.domains.get(name), Integers)}

    @cached_property
    def dimensions(self) -> set[str]:
        arrays = (
            part for domain in self.domains.values() for part in walk(domain) if isinstance(part, Arrays)
        )
        return free_names(*(part for part in arrays if part.op != "simplex"))

    @cached_property
    def integrated(self) -> set[str]:
        """The names in integrals over infinite ranges."""
        improper = (
            n for n in self.nodes if op_of(n) in ("Integral", "Lebesgue") and {*children(n)} & {*INFINITE}
        )
        return set(free_names(*improper))

    @cached_property
    def everywhere(self) -> set[str]:
        """The names that are used at more points than a table can hold."""
        names: set[str] = set()
        for node in (node for node in self.nodes if isinstance(node, Bind)):
            if node.op in OVER_DOMAINS:
                first = node.args[0]
                finite = is_finite(first) or (
                    isinstance(first, Distributed) and op_of(first.term) != "Uniform"
                )
            else:
                finite = node.op in ("Sum", "Product", "Family", "such") and not set(node.args) & set(
                    INFINITE
                )
            parts = (part for part in walk(node.body) if op_of(part) in ("index", "apply"))
            names |= (
                set() if finite else {root(part) or "" for part in parts if free_names(part) & {*node.names}}
            )
        return names

    @cached_property
    def equations(self) -> list[Call]:
        return [
            link for premise in self.claim.given for _, link in _links(premise, ()) if op_of(link) == "=="
        ]

    @cached_property
    def unconstrained(self) -> list[str]:
        """The numbers in the claim, such as a threshold, that neither a premise nor a domain mentions."""
        bound = free_names(*self.claim.given, *self.domains.values())
        names = sorted(free_names(self.claim.relation) - bound)
        return [name for name in names if isinstance(self.domains[name], Interval)]

    @cached_property
    def equates_means(self) -> bool:
        return any(averages(node) for equation in self.equations for node in walk(equation))

    @cached_property
    def solved_for(self) -> set[str]:
        """The random variables that stand alone on one side of an equation."""
        sides = (
            root(side) for equation in self.equations if len(set(equation.args)) > 1 for side in equation.args
        )
        return {name for name in sides if name in self.random}

    @cached_property
    def definitions(self) -> dict[str, list[tuple[tuple[str, ...], Expr]]]:
        """For a map with infinitely many arguments, each formula that a premise gives it throughout."""
        found: dict[str, list[tuple[tuple[str, ...], Expr]]] = {}
        for bound, link in (pair for premise in self.claim.given for pair in _links(premise, ())):
            for term, formula in isolated(*children(link)) if op_of(link) == "==" else ():
                owner, *arguments = children(term) or (term,)
                domain = self.domains.get(name := owner.name if isinstance(owner, Var) else "")
                names = tuple(x.name for x in arguments if isinstance(x, Var) and x.name in bound)
                if (
                    not isinstance(domain, Maps | Sequences)
                    or domain.random
                    or all(map(is_finite, domain.arguments))
                ):
                    continue
                closed = free_names(formula).isdisjoint({name, *bound} - {*names})
                if (
                    closed
                    and len(set(names)) == len(arguments)
                    and names_outside_laws(formula).isdisjoint(self.random)
                ):
                    found.setdefault(name, []).append((names, formula))
        return found


def _shaping(domain: Expr) -> Iterator[Expr]:
    if isinstance(domain, Integers) or not isinstance(domain, Domain):
        yield domain
    elif not isinstance(domain, Interval):
        yield from (part for arg in domain.args for part in _shaping(arg))


def _links(premise: Expr, bound: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Call]]:
    """The relations that a premise states for all values of some names, with those names."""
    for link in conjuncts(premise):
        if op_of(link) in ("All", "surely"):
            yield from _links(children(link)[0], (*bound, *getattr(link, "names", ())))
        elif isinstance(link, Call):
            yield bound, link
