"""From a claim as it was read to a claim with a meaning.

Elaboration gives each term its sort and says what it is random in. It settles what `**` means, and it puts
in `surely`, the one node that leads from a relation at an outcome to a relation about laws:

    All(X != t, (t, 'real'))    becomes    All(surely(X != t), (t, 'real'))

A sort holds wherever its term is defined. Whether two sizes agree may depend on the hypotheses, so that is
handed back as a `Condition`. What can have no meaning raises `IllTyped`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar, cast

from proofkit.language.domains import REAL, Domain, Random
from proofkit.language.errors import IllTyped, InputError
from proofkit.language.operators import OPERATORS, range_of
from proofkit.language.operators.signatures import fit, require_value
from proofkit.language.sorts import NUMBER, TRUTH, Array, Sort, Typed
from proofkit.language.text import to_text
from proofkit.language.tree import (
    ONE,
    Bind,
    Call,
    Expr,
    Num,
    Var,
    call,
    filled,
    free_names,
    fresh_name,
    joined,
    substitute,
)

_Part = TypeVar("_Part")
_FIXED: frozenset[str] = frozenset()


class Condition(NamedTuple):
    """A relation without which a term is undefined, and what to say if it cannot be shown."""

    relation: Expr
    complaint: str


@dataclass(frozen=True)
class Scope:
    """The variables in reach. In sorts, a variable that hides another goes by a symbol of its own."""

    variables: Mapping[str, Typed] = field(default_factory=dict)
    symbols: Mapping[str, Expr] = field(default_factory=dict)  # of those that hide another
    _statements: dict[Expr, Expr] = field(default_factory=dict)

    @staticmethod
    def of(variables: Iterable[tuple[str, Domain]]) -> Scope:
        table: dict[str, Typed] = {}
        scope = Scope(table)
        for name, domain in variables:
            if name in table:
                scope = scope.declare(name, domain)
                table = cast(dict, scope.variables)
            else:
                table[name] = scope._member(name, name, domain)
        return scope

    def declare(self, name: str, domain: Domain) -> Scope:
        hidden = cast(Var, self.symbols.get(name, Var(name))).name
        symbol = f"{hidden}'" if name in self.variables else name  # which no text can hold
        symbols = self.symbols if symbol == name else {**self.symbols, name: Var(symbol)}
        return Scope({**self.variables, name: self._member(name, symbol, domain)}, symbols)

    def _member(self, name: str, symbol: str, domain: Domain) -> Typed:
        for parameter in domain.parameters:
            if not isinstance(parameter, Num) and (found := self.term(parameter)).random:
                raise IllTyped(f"the domain of {name} is random, as {min(found.random)} is")
        random = frozenset((symbol,)) if isinstance(domain, Random) else _FIXED
        return Typed(Var(name), filled(domain, self.symbols).sort, random)

    def term(self, expr: Expr, conditions: list[Condition] | None = None) -> Typed:
        """A value, or a relation as it holds at one outcome. It may also be a function or a family."""
        return _Elaboration(self, [] if conditions is None else conditions).typed(expr)

    def statement(self, relation: Expr, conditions: list[Condition] | None = None) -> Expr:
        """A relation, as one about laws."""
        if conditions is not None:
            return _Elaboration(self, conditions).about_laws(relation)
        if relation not in self._statements:
            self._statements[relation] = _Elaboration(self, []).about_laws(relation)
        return self._statements[relation]


def _is_quantified(relation: Expr) -> bool:
    if isinstance(relation, Call) and relation.op in ("and", "or", "not"):
        return any(map(_is_quantified, relation.args))
    return isinstance(relation, Bind) or (isinstance(relation, Call) and relation.op == "surely")


def as_probabilities(statement: Expr) -> Expr:
    """The same statement with `Prob(...) == 1` for each `surely`, so that it can stand under `not`."""
    match statement:
        case Call("surely", event):
            return call("==", Call("Prob", event), ONE)
        case Call("and" | "or" as op, parts):
            return Call(op, tuple(map(as_probabilities, parts)))
        case Bind("All", names, body, domain):
            return Bind("All", names, as_probabilities(body), domain)
    return statement


class _Elaboration:
    def __init__(self, scope: Scope, conditions: list[Condition]) -> None:
        self.scope, self.conditions = scope, conditions
        self.current: Expr = ONE  # the term whose signature is being applied

    # What a signature may ask of its place.

    def require(self, condition: Expr, complaint: str) -> None:
        self.conditions.append(Condition(condition, f"in `{self.text(self.current):.200}`, {complaint}"))

    def misuse(self, message: str) -> Exception:
        return InputError(message)

    def text(self, expr: Expr) -> str:
        return to_text(expr, self.scope.variables)

    def symbolic(self, size: Expr) -> Expr:
        return filled(size, self.scope.symbols)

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
        if isinstance(relation, Bind):
            inner, ranges = self._inside(relation)
            body = inner.about_laws(relation.body)
            self._leave(inner, relation)
            return Bind(relation.op, relation.names, body, (ranges,))
        relation = cast(Call, relation)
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
                Condition(joined("or", [*others, need]), complaint)
                for need, complaint in self.conditions[starts[0] :]
            ]
        return parts

    # Terms.

    def typed(self, expr: Expr) -> Typed:
        if isinstance(expr, Var):
            return self.scope.variables[expr.name]
        if isinstance(expr, Num):
            return Typed(expr, NUMBER)
        if isinstance(expr, Bind):
            return self._binder(expr)
        if not isinstance(expr, Call):
            raise self._ill_typed(expr, "a domain has no value")
        op = expr.op
        args = self._parts(expr, self.typed) if op == "or" else [self.typed(arg) for arg in expr.args]
        if op == "pow" and isinstance(base := args[0].sort, Array) and ONE not in (base.rows, base.columns):
            op = "matpow"
        sort = self._sort(expr, op, args)
        random = _FIXED.union(*(arg.random for arg in args))
        if op == "surely" and not random:
            return args[0]
        if op == "eye" and random:
            raise self._ill_typed(expr, "a size is random")
        parts = tuple(arg.expr for arg in args)
        same = op == expr.op and all(
            new is old or new == old for new, old in zip(parts, expr.args, strict=True)
        )
        return Typed(expr if same else Call(op, parts), sort, _FIXED if OPERATORS[op].averages else random)

    def _sort(self, expr: Expr, op: str, args: list[Typed]) -> Sort:
        signature, self.current = OPERATORS[op].signature, expr
        for arg in args:
            if (arg.sort == TRUTH) != (signature.takes == "relations"):
                raise self._ill_typed(expr, "a relation and a value are confused")
            if signature.takes == "values":
                require_value(self, arg)
        return signature.result(self, args)

    def _binder(self, expr: Bind) -> Typed:
        inner, ranges = self._inside(expr)
        body = inner.typed(expr.body)
        symbols = self._leave(inner, expr)
        if expr.op == "All":
            if isinstance(ranges, Random):
                raise self._ill_typed(expr, "an event cannot speak of all random variables")
            return Typed(
                Bind(expr.op, expr.names, body.expr, (ranges,)), self._sort(expr, "All", [body]), body.random
            )
        if isinstance(body.sort, Array) and free_names(body.sort.rows, body.sort.columns) & symbols:
            raise self._ill_typed(expr, f"the shape changes with {expr.names[0]}")
        args = [self.typed(arg) for arg in expr.args]
        sort = self._sort(expr, expr.op, [body, *args])
        random = body.random.union(*(arg.random for arg in args))
        return Typed(Bind(expr.op, expr.names, body.expr, tuple(arg.expr for arg in args)), sort, random)

    def _inside(self, binder: Bind) -> tuple[_Elaboration, Domain]:
        """The elaboration of the body. Only `All` gives its name a domain: for the others it is a number."""
        scope, ranges = self.scope, range_of(binder)
        if binder.op == "All":
            for parameter in ranges.parameters:
                self.current = binder
                fit(self, self.typed(parameter).sort, NUMBER)
        for name in binder.names:
            scope = scope.declare(name, ranges if binder.op == "All" else REAL)
        return _Elaboration(scope, []), ranges

    def _leave(self, inner: _Elaboration, binder: Bind) -> set[str]:
        """Take over the body's conditions, for all values of the bound names. Returns their symbols."""
        symbols = [cast(Var, inner.symbolic(Var(name))).name for name in binder.names]
        ranges = self.symbolic(range_of(binder)) if inner.conditions else None
        for relation, complaint in inner.conditions:
            for symbol in symbols:
                if binder.op == "All" or symbol in free_names(relation):
                    name = fresh_name("j", free_names(relation))
                    relation = Bind(
                        "All", (name,), substitute(relation, {symbol: Var(name)}), (cast(Expr, ranges),)
                    )
            self.conditions.append(Condition(relation, complaint))
        return set(symbols)


def _is_plain(written: Expr, elaborated: Expr) -> bool:
    """Whether this is a random part without a quantifier."""
    return isinstance(elaborated, Call) and elaborated.op == "surely" and not _is_quantified(written)
