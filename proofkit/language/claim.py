"""A claim: a relation, the domains of its variables, and its premises."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from proofkit.language.definitions import Definitions
from proofkit.language.domains import Domain
from proofkit.language.elaboration import Scope, SortCondition
from proofkit.language.errors import IllTyped, InputError
from proofkit.language.parser import parse_domain, parse_relation
from proofkit.language.tokens import NAME, normal_name
from proofkit.language.tree import Expr, free_names


@dataclass(frozen=True)
class Claim:
    """True when `relation` is defined and true at each point of the domains where every premise is."""

    relation: Expr
    variables: tuple[tuple[str, Domain], ...] = ()
    given: tuple[Expr, ...] = ()
    facts: tuple[Expr, ...] = ()  # premises with no free variable, which no point can meet or miss
    hints: tuple[tuple[str, Expr], ...] = ()  # where to use an `All`; advice to the search alone

    @property
    def conditions(self) -> list[SortCondition]:
        """What the hypotheses must show for the relation's sorts to fit."""
        conditions: list[SortCondition] = []
        Scope.of(self.variables).statement(self.relation, conditions)
        return list(dict.fromkeys(conditions))


@lru_cache(maxsize=256)
def elaborated(claim: Claim) -> Claim:
    """With its domains resolved, and each relation about laws. A senseless closed fact is left out."""
    scope, facts = Scope.of(claim.variables), []
    for fact in claim.facts:
        with suppress(IllTyped):
            facts.append(scope.statement(fact))
    given = tuple(map(scope.statement, claim.given))
    # A variable that is hidden by a later one has no place in the last scope.
    hidden = len(scope.variables) < len(claim.variables)
    variables = tuple(
        (name, (Scope.of(claim.variables[:k]) if hidden else scope).domain(domain))
        for k, (name, domain) in enumerate(claim.variables)
    )
    return Claim(scope.statement(claim.relation), variables, given, tuple(facts), claim.hints)


def parse_variables(
    variables: Mapping[str, str], definitions: Definitions | None = None, outer: Iterable[str] = ()
) -> tuple[tuple[str, Domain], ...]:
    """Read declarations. They keep their order, except that each comes after those that its domain uses.

    A domain may also use the `outer` names. A name that is declared later hides no built-in from it.
    """
    texts: dict[str, str] = {}
    for typed, text in variables.items():
        name = normal_name(typed.strip())
        if not re.fullmatch(NAME, typed.strip()) or name in ("and", "or", "not", "oo", "builtin"):
            raise InputError(f"{typed!r} cannot be the name of a variable")
        if name in texts:
            raise InputError(f"`{name}` is declared twice")
        texts[name] = text
    declared: dict[str, Domain] = {}
    outer = set(outer)
    known, hiding = outer - texts.keys(), outer & texts.keys()  # a name that is both is never a built-in

    def declare(name: str, waiting: tuple[str, ...]) -> None:
        if name in waiting:
            raise InputError(f"the domains are circular: {' → '.join((*waiting, name))}")
        own = {name} & {"R", "Z", "N"}  # `Z in Z` is a whole number
        try:
            try:
                domain = parse_domain(texts[name], known | hiding, definitions, later=texts.keys() - {name})
            except InputError:
                domain = parse_domain(texts[name], known | texts.keys() - own, definitions)
        except InputError as error:
            raise error.within(f"for the variable {name}") from None
        for later in sorted(free_names(domain) - known):
            if later not in known:
                declare(later, (*waiting, name))
        declared[name] = domain
        known.add(name)

    for name in texts:
        if name not in declared:
            declare(name, ())
    return tuple(declared.items())


def parse_claim(
    text: str,
    variables: Mapping[str, str] | None = None,
    given: Iterable[str] = (),
    definitions: Definitions | None = None,
    previous: Expr | None = None,
) -> Claim:
    declared = parse_variables(variables or {}, definitions)
    domains = dict(declared)
    relation = well_formed(parse_relation(text, domains, definitions, previous), declared)
    premises = []
    for premise in given:
        try:
            premises.append(well_formed(parse_relation(premise, domains, definitions), declared))
        except InputError as error:
            raise error.within("in a hypothesis") from None
    return Claim(relation, declared, tuple(premises))


def well_formed(relation: Expr, variables: Iterable[tuple[str, Domain]]) -> Expr:
    """Refuse a misuse of a name, such as a call of what is no function. Other faults wait for the verdict."""
    with suppress(IllTyped):
        Scope.of(variables).statement(relation)
    return relation
