"""A claim: a relation, the domains of its variables, and its premises."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from proofkit.language.definitions import Definitions
from proofkit.language.errors import InputError
from proofkit.language.parser import parse_domain, parse_relation
from proofkit.language.text import to_text
from proofkit.language.tokens import NAME, normal_name
from proofkit.language.tree import Bind, Call, Domain, Expr, Var, call, children


@dataclass(frozen=True)
class Claim:
    """True when `relation` is defined and true at each point of the domains where every premise is."""

    relation: Expr
    variables: tuple[tuple[str, Domain], ...] = ()
    given: tuple[Expr, ...] = ()
    facts: tuple[Expr, ...] = ()  # premises with no free variable, which no point can meet or miss
    hints: tuple[tuple[str, Expr], ...] = ()  # where to use an `All`; advice to the search alone

    def generalised(self, local_names: Collection[str]) -> Expr:
        """The claim as one relation: for all values of `local_names`, `given` implies `relation`."""
        statement = self.relation
        if self.given:
            statement = call("or", *(call("not", premise) for premise in self.given), statement)
        for name, domain in reversed(self.variables):
            if name in local_names:
                statement = Bind("All", (name,), statement, (domain,))
        return statement


def parse_variables(
    variables: Mapping[str, str], definitions: Definitions | None = None, outer: Iterable[str] = ()
) -> tuple[tuple[str, Domain], ...]:
    """Read declarations in order. A domain may use the `outer` names and the variables before it."""
    declared: dict[str, Domain] = {}
    known = set(outer)
    for typed, text in variables.items():
        name = normal_name(typed.strip())
        if not re.fullmatch(NAME, typed.strip()) or name in ("and", "or", "not", "oo", "builtin"):
            raise InputError(f"{typed!r} cannot be the name of a variable")
        if name in declared:
            raise InputError(f"`{name}` is declared twice")
        try:
            declared[name] = parse_domain(text, known, definitions)
        except InputError as error:
            raise InputError(f"for the variable {name}, {error}") from None
        known.add(name)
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
    relation = check_usage(parse_relation(text, domains, definitions, previous), domains)
    premises = []
    for premise in given:
        try:
            premises.append(check_usage(parse_relation(premise, domains, definitions), domains))
        except InputError as error:
            raise InputError(f"in a hypothesis, {error}") from None
    return Claim(relation, declared, tuple(premises))


def check_usage(expr: Expr, domains: Mapping[str, Domain | None]) -> Expr:
    """Refuse a call of what is not a function, and a function or a sequence that stands alone."""

    def kind(part: Expr) -> str:
        domain = domains.get(part.name) if isinstance(part, Var) else None
        return "" if domain is None else domain.op

    if kind(expr) in ("function", "seq", "iid"):
        name = to_text(expr)
        raise InputError(
            f"`{name}` cannot stand alone; write `{name}{'(x)' if kind(expr) == 'function' else '[i]'}`"
        )
    parts = children(expr)
    if isinstance(expr, Bind):
        inner = expr.args[0] if expr.op == "All" and isinstance(expr.args[0], Call) else None
        check_usage(expr.body, {**domains, **dict.fromkeys(expr.names, inner)})
        parts = expr.args
    elif isinstance(expr, Call) and expr.op in ("apply", "grad"):
        if kind(parts[0]) != "function":
            raise InputError(f"`{to_text(parts[0])}` is not declared as a function; write `*` for a product")
        parts = parts[1:]
    elif isinstance(expr, Call) and expr.op == "index" and kind(parts[0]) in ("seq", "iid"):
        if len(parts) != 2:
            raise InputError(f"`{to_text(parts[0])}` takes one index")
        parts = parts[1:]
    for part in parts:
        check_usage(part, domains)
    return expr
