"""From a claim as it was read to a claim with a meaning.

Elaboration gives each term its sort and says what it is random in. It settles what `**`, `KL` and their
like mean, and it puts in `surely`, the one node that leads from a relation at an outcome to one about laws:

    All(X != t, (t, 'real'))    becomes    All(surely(X != t), (t, 'real'))

A sort holds wherever its term is defined. Whether two sizes agree may depend on the hypotheses, so that is
handed back as a `SortCondition`. What can have no meaning raises `IllTyped`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar, cast

from proofkit.language import overloads
from proofkit.language.domains import REAL, Distributed, Domain, Maps, Subset, declared_domain
from proofkit.language.errors import IllTyped, InputError
from proofkit.language.operators import OPERATORS, OVER_DOMAINS, range_of
from proofkit.language.operators.signatures import fit, require_value
from proofkit.language.ranges import Ranges
from proofkit.language.sorts import NUMBER, TRUTH, FunctionSort, Sort, Typed, holds_values, names_in
from proofkit.language.text import finite_range, to_text
from proofkit.language.tree import (
    ONE,
    Bind,
    Call,
    Expr,
    Num,
    Var,
    call,
    children,
    filled,
    free_names,
    fresh_name,
    joined,
    minus,
    num,
    op_of,
    opened,
    ops_in,
    substitute,
)

_Part = TypeVar("_Part")
_FIXED: frozenset[str] = frozenset()


class SortCondition(NamedTuple):
    """A relation without which a term is undefined, and what to say if it cannot be shown."""

    relation: Expr
    complaint: str


@dataclass(frozen=True)
class Scope:
    """The variables in reach. In sorts, a variable that hides another goes by a symbol of its own."""

    variables: Mapping[str, Typed] = field(default_factory=dict)
    symbols: Mapping[str, Expr] = field(default_factory=dict)  # of those that hide another
    domains: Mapping[str, Domain] = field(default_factory=dict)  # elaborated, and in symbols
    # The scope that this one adds a name to, unless that name hides another.
    _outer: tuple[Scope, str] | None = field(default=None, compare=False, repr=False)
    _inner: dict[tuple[str, Domain], Scope] = field(default_factory=dict, compare=False, repr=False)
    _statements: dict[Expr, Expr] = field(default_factory=dict, compare=False, repr=False)
    _terms: dict[Expr, tuple[Typed, list[SortCondition]]] = field(
        default_factory=dict, compare=False, repr=False
    )

    @staticmethod
    def of(variables: Iterable[tuple[str, Domain]]) -> Scope:
        scope = Scope({}, {}, {})
        for name, domain in variables:
            if name in scope.variables:
                scope = scope.declare(name, domain)
            else:  # in place, since a document may have thousands
                domain = filled(scope.domain(domain, name), scope.symbols)
                cast(dict, scope.variables)[name] = _member(name, name, domain)
                cast(dict, scope.domains)[name] = domain
                scope._inner.clear()  # they lack the new name
        return scope

    def declare(self, name: str, domain: Domain) -> Scope:
        return self._binding(name, filled(self.domain(domain, name), self.symbols))

    def _binding(self, name: str, domain: Domain) -> Scope:
        """The domain is elaborated, and in symbols."""
        if (name, domain) not in self._inner:
            hidden = cast(Var, self.symbols.get(name, Var(name))).name
            symbol = f"{hidden}'" if name in self.variables else name  # which no text can hold
            self._inner[name, domain] = Scope(
                {**self.variables, name: _member(name, symbol, domain)},
                self.symbols if symbol == name else {**self.symbols, name: Var(symbol)},
                {**self.domains, name: domain},
                (self, name) if symbol == name else None,
            )
        return self._inner[name, domain]

    def _home(self, expr: Expr) -> Scope:
        """The outermost scope in which this means the same. There it is elaborated once for all."""
        scope, names = self, free_names(expr)
        while scope._outer is not None and scope._outer[1] not in names:
            scope = scope._outer[0]
        return scope

    def domain(self, domain: Domain, name: str = "a variable") -> Domain:
        """The domain, elaborated. Only then does one that names a set or a law know its members."""
        return _Elaboration(self, []).fixed_domain(domain, name)

    def term(self, expr: Expr, conditions: list[SortCondition] | None = None) -> Typed:
        """A value, or a relation as it holds at one outcome. It may also be a function or a family."""
        return _Elaboration(self, [] if conditions is None else conditions).typed(expr)

    def statement(self, relation: Expr, conditions: list[SortCondition] | None = None) -> Expr:
        """A relation, as one about laws."""
        if conditions is not None:
            return _Elaboration(self, conditions).about_laws(relation)
        home = self._home(relation)
        if relation not in home._statements:
            home._statements[relation] = _Elaboration(home, []).about_laws(relation)
        return home._statements[relation]


def _member(name: str, symbol: str, domain: Domain) -> Typed:
    return Typed(Var(name), domain.sort, frozenset((symbol,)) if domain.random else _FIXED)


def _is_quantified(relation: Expr) -> bool:
    if isinstance(relation, Call) and relation.op in ("and", "or", "not"):
        return any(map(_is_quantified, relation.args))
    return op_of(relation) in ("All", "Exists", "surely", "lesssim")


def as_probabilities(statement: Expr) -> Expr:
    """The same statement with `Prob(...) == 1` for each `surely`, so that it can stand under `not`."""
    match statement:
        case Call("surely", event):
            return call("==", Call("Prob", event), ONE)
        case Call("and" | "or" as op, parts):
            return Call(op, tuple(map(as_probabilities, parts)))
        case Bind("All" | "Exists" as op, names, body, domain):
            return Bind(op, names, as_probabilities(body), domain)
    return statement


class _Elaboration:
    def __init__(self, scope: Scope, conditions: list[SortCondition]) -> None:
        self.scope, self.conditions = scope, conditions
        self.current: Expr = ONE  # the term whose signature is being applied

    # What a signature may ask of its place.

    def require(self, condition: Expr, complaint: str) -> None:
        self.conditions.append(SortCondition(condition, f"in `{self.text(self.current):.200}`, {complaint}"))

    def misuse(self, message: str) -> Exception:
        return InputError(message)

    def senseless(self, reason: str) -> Exception:
        return self._ill_typed(self.current, reason)

    def text(self, expr: Expr) -> str:
        return to_text(expr, self.scope.variables)

    def symbolic(self, size: Expr) -> Expr:
        return filled(size, self.scope.symbols)

    def visible(self, symbolic: Expr) -> Expr:
        names: dict[str, Expr] = {}
        for symbol in sorted(free_names(symbolic)):
            names[symbol] = name = Var(symbol.rstrip("'"))
            if self.symbolic(name) != Var(symbol):
                raise self.senseless(
                    f"a set or a law depends on the {name.name} that a binder hides; rename one"
                )
        return substitute(symbolic, names)

    def declared(self, term: Expr) -> Domain | None:
        return declared_domain(term, self.scope.domains)

    def fixed_domain(self, domain: Domain, name: str) -> Domain:
        self.current = domain
        found = (ranges := Ranges(self)).domain(domain)
        if ranges.random:
            raise IllTyped(f"the domain of {name} is random, as {min(ranges.random)} is")
        return found

    def _ill_typed(self, expr: Expr, reason: str) -> IllTyped:
        return IllTyped(f"in `{self.text(expr):.200}`, {reason}")

    # Relations.

    def about_laws(self, relation: Expr) -> Expr:
        """Each largest part without a quantifier holds almost surely as a whole."""
        if not _is_quantified(relation) or (isinstance(relation, Call) and relation.op == "surely"):
            typed = self.typed(relation)
            if typed.sort != TRUTH:
                raise self._ill_typed(relation, "a relation is needed")
            return call("surely", typed.expr) if typed.random else typed.expr
        if op_of(relation) in ("not", "Exists") and "lesssim" in ops_in(relation):
            raise self._ill_typed(relation, "`lesssim` chooses its constant first, and so cannot stand here")
        if isinstance(relation, Bind):
            domain = self.fixed_domain(cast(Domain, relation.args[0]), relation.names[0])
            inner = self._inside(relation.names, [domain])
            body = inner.about_laws(relation.body)
            self._leave(inner, relation, [domain])
            return Bind(relation.op, relation.names, body, (domain,))
        relation = cast(Call, relation)
        if relation.op == "lesssim":
            return self._order(relation)
        parts = self._parts(relation, self.about_laws)
        if relation.op == "not":
            return call("not", as_probabilities(parts[0]))
        plain = [k for k, part in enumerate(parts) if _is_plain(relation.args[k], part)]
        if relation.op == "or" and len(plain) > 1:
            together = call("surely", Call("or", tuple(cast(Call, parts[k]).args[0] for k in plain)))
            parts = [
                together if k == plain[0] else part for k, part in enumerate(parts) if k not in plain[1:]
            ]
        return Call(relation.op, tuple(parts))

    def _order(self, relation: Call) -> Call:
        args = [self.typed(arg) for arg in relation.args]
        self._sort(relation, relation.op, args)
        listed = free_names(*map(self.symbolic, relation.args[2:]))
        for arg in args[2:]:
            if not isinstance(arg.expr, Var) or arg.random:
                raise self._ill_typed(
                    relation, "the constant can depend only on variables that are not random"
                )
            if unlisted := free_names(self.scope.domains.get(arg.expr.name, REAL)) - listed:
                raise self._ill_typed(
                    relation, f"list {min(unlisted)} too, as the domain of {arg.expr.name} uses it"
                )
        return Call(relation.op, tuple(arg.expr for arg in args))

    def _parts(self, relation: Call, read: Callable[[Expr], _Part]) -> list[_Part]:
        """Under `or`, a part need only be defined where the others do not settle it."""
        parts, starts = [], []
        for part in relation.args:
            starts.append(len(self.conditions))
            parts.append(read(part))
        if relation.op == "or" and len(self.conditions) > starts[0]:
            ends = [*starts[1:], len(self.conditions)]
            others = [self.symbolic(p) for p, a, b in zip(relation.args, starts, ends, strict=True) if a == b]
            self.conditions[starts[0] :] = [
                SortCondition(joined("or", [*others, need]), complaint)
                for need, complaint in self.conditions[starts[0] :]
            ]
        return parts

    # Terms.

    def typed(self, expr: Expr) -> Typed:
        if isinstance(expr, Var):
            return self.scope.variables[expr.name]
        if isinstance(expr, Num):
            return Typed(expr, NUMBER)
        home = self.scope._home(expr)
        if (known := home._terms.get(expr)) is None:
            there = _Elaboration(home, [])
            known = home._terms[expr] = there._compound(expr), there.conditions
        self.conditions += known[1]
        return known[0]

    def _compound(self, expr: Expr) -> Typed:
        if isinstance(expr, Bind):
            return self._over_domains(expr) if expr.op in OVER_DOMAINS else self._over_numbers(expr)
        if not isinstance(expr, Call):
            raise self._ill_typed(expr, "a domain has no value")
        if expr.op == "lesssim":
            raise self._ill_typed(expr, "`lesssim` speaks of the whole domain, and is no event")
        if expr.op == "belongs":
            return self._belongs(expr)
        args = self._parts(expr, self.typed) if expr.op == "or" else [self.typed(arg) for arg in expr.args]
        self.current = expr
        op, args = overloads.resolved(self, expr.op, args)
        sort, operator = self._sort(expr, op, args), OPERATORS[op]
        random = _FIXED.union(*(arg.random for arg in args))
        if op == "surely" and not random:
            return args[0]
        parts = tuple(arg.expr for arg in args)
        random = _FIXED if operator.averages else args[-1].random if operator.conditional else random
        return Typed(expr if (op, parts) == (expr.op, expr.args) else Call(op, parts), sort, random)

    def _sort(self, expr: Expr, op: str, args: list[Typed]) -> Sort:
        signature, self.current = OPERATORS[op].signature, expr
        for position, arg in enumerate(args):
            if (arg.sort == TRUTH) != signature.takes_relation(position):
                raise self._ill_typed(expr, "a relation and a value are confused")
            if signature.takes == "values":
                require_value(self, arg)
        return signature.result(self, args)

    def _belongs(self, expr: Call) -> Typed:
        function, domain = (
            self.typed(expr.args[0]),
            self.fixed_domain(cast(Domain, expr.args[1]), "a function"),
        )
        self.current = expr
        fit(self, function.sort, cast(Domain, self.symbolic(domain)).sort)
        return Typed(call(expr.op, function.expr, domain), TRUTH, function.random)

    def _over_numbers(self, expr: Bind) -> Typed:
        args = [self.typed(arg) for arg in expr.args]
        body = self._body(expr, [range_of(expr)] * len(expr.names), [REAL] * len(expr.names))
        sort = self._sort(expr, expr.op, [body, *args])
        op = "Lebesgue" if expr.op == "Integral" and self._mentions_map(expr) else expr.op
        random = body.random.union(*(arg.random for arg in args))
        return Typed(Bind(op, expr.names, body.expr, tuple(arg.expr for arg in args)), sort, random)

    def _mentions_map(self, expr: Expr) -> bool:
        def is_map(domain: Expr) -> bool:
            return isinstance(domain, Maps) or (isinstance(domain, Domain) and any(map(is_map, domain.args)))

        return any(is_map(self.scope.domains.get(name, REAL)) for name in free_names(expr))

    def _over_domains(self, expr: Bind) -> Typed:
        """The bound names are not random, so an inner mean holds them fixed."""
        if expr.op == "Variance":
            return self._variance(expr)
        domains, random = self._ranges(expr)
        bound = Bind(expr.op, expr.names, expr.body, domains)
        ranges = [range_of(bound, k) for k in range(len(expr.names))]
        ranges = [domain.base if isinstance(domain, Subset) else domain for domain in ranges]
        body = self._body(expr, ranges, ranges)
        if any(domain.random for domain in ranges) and (
            body.random or random or expr.op not in ("Sup", "Inf")
        ):
            raise self._ill_typed(expr, "what is read at one outcome cannot speak of all random variables")
        sort = self._sort(expr, expr.op, [body])
        if expr.op == "Map":
            if not all(holds_values(domain.sort) for domain in ranges):
                raise self._ill_typed(expr, "the arguments of a map are values")
            sort = FunctionSort(tuple(filled(domain, self.scope.symbols).sort for domain in ranges), sort)
        if isinstance(law := domains[0], Distributed) and op_of(law.term) == "normal_law":
            return Typed(
                Bind("Normal", expr.names, body.expr, children(law.term)), sort, body.random | random
            )
        return Typed(Bind(expr.op, expr.names, body.expr, domains), sort, body.random | random)

    def _ranges(self, binder: Bind) -> tuple[tuple[Domain, ...], frozenset[str]]:
        """Its domains, and what they are random in. Only a law, a finite range and a `where=` may be."""
        self.current, ranges, first = binder, Ranges(self), cast(Domain, binder.args[0])
        if binder.op == "Mean":
            if not isinstance(law := ranges.domain(first, of_values=False), Distributed):
                raise self.misuse(f"`{self.text(first)}` is a set, but a law is needed")
            return (law,), ranges.random
        if isinstance(first, Subset):
            (base,), random = self._ranges(Bind(binder.op, binder.names, binder.body, (first.base,)))
            condition = self._body(first.clause, [base], [base])
            self._sort(binder, "such", [condition])
            return (Subset.of(base, first.clause.names[0], condition.expr),), random | condition.random
        if finite_range(binder):
            return (ranges.domain(first),), ranges.random
        pairs = zip(binder.args, binder.names, strict=True)
        return tuple(self.fixed_domain(cast(Domain, domain), name) for domain, name in pairs), _FIXED

    def _variance(self, expr: Bind) -> Typed:
        name = expr.names[0]
        name = fresh_name(name, free_names(expr)) if name in free_names(*expr.args) else name
        mean = self.typed(Bind("Mean", (name,), opened(expr, Var(name)), expr.args))
        self._sort(expr, expr.op, [mean])
        centred = cast(Bind, mean.expr)
        gap = minus(centred.body, centred)
        spread = (
            call("pow", gap, num(2)) if mean.sort == NUMBER else call("mul", gap, gap)
        )  # which needs a number
        return Typed(Bind(centred.op, centred.names, spread, centred.args), NUMBER, mean.random)

    def _body(self, binder: Bind, ranges: list[Domain], domains: list[Domain]) -> Typed:
        inner = self._inside(binder.names, domains)
        body = inner.typed(binder.body)
        if names_in(body.sort) & self._leave(inner, binder, ranges):
            raise self._ill_typed(binder, f"the shape changes with {binder.names[0]}")
        return body

    def _inside(self, names: tuple[str, ...], domains: list[Domain]) -> _Elaboration:
        """Every domain is read outside all the names."""
        scope = self.scope
        for name, domain in zip(names, domains, strict=True):
            scope = scope._binding(name, filled(domain, self.scope.symbols))
        return _Elaboration(scope, [])

    def _leave(self, inner: _Elaboration, binder: Bind, ranges: list[Domain]) -> set[str]:
        """Take over the body's conditions, for all values of the bound names. Returns their symbols."""
        symbols = [cast(Var, inner.symbolic(Var(name))).name for name in binder.names]
        for relation, complaint in inner.conditions:
            for symbol, domain in zip(symbols, ranges, strict=True):
                if binder.op == "All" or symbol in free_names(relation):
                    name = fresh_name("j", free_names(relation))
                    relation = Bind(
                        "All", (name,), substitute(relation, {symbol: Var(name)}), (self.symbolic(domain),)
                    )
            self.conditions.append(SortCondition(relation, complaint))
        return set(symbols)


def _is_plain(written: Expr, elaborated: Expr) -> bool:
    """Whether this is a random part without a quantifier."""
    return isinstance(elaborated, Call) and elaborated.op == "surely" and not _is_quantified(written)
