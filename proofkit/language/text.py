"""The tree as text that parses back to the same meaning."""

from __future__ import annotations

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from proofkit.language import tree
from proofkit.language.binder_reader import NEUTRAL, sliced
from proofkit.language.domain_reader import WORDS
from proofkit.language.domains import REAL, SIZES, Domain, Integers, Interval, Named, Subset
from proofkit.language.operators import ALONG_SIZES, COMPARISONS, OPERATORS, OVER_DOMAINS
from proofkit.language.operators.record import ATOM, OR, POWER, PRODUCT, SIGN, SUM
from proofkit.language.tree import Bind, Call, Expr, Num, PlainNode, Var


def to_text(expr: Expr, declared: Iterable[str] = ()) -> str:
    """Print an expression, relation or domain. A built-in that a variable hides is `builtin.E`."""
    hidden = set(declared)
    for node in tree.walk(expr):
        hidden.update((node.name,) if isinstance(node, Var) else node.names if isinstance(node, Bind) else ())
    return _Printer(hidden).show(expr)


def number_text(value: Fraction) -> str:
    """A whole number or a terminating decimal as such, and any other rational as a quotient."""
    numerator, denominator = value.numerator, value.denominator
    places = denominator.bit_length()
    if denominator == 1 or 10**places % denominator:
        return f"{Decimal(numerator)}" + (f"/{Decimal(denominator)}" if denominator > 1 else "")
    digits = str(Decimal(abs(numerator) * 10**places // denominator))
    kept = digits.rstrip("0")
    return "-" * (numerator < 0) + str(Decimal(f"{kept}e{len(digits) - len(kept) - places}")).lower()


def level(expr: Expr) -> int:
    """How tightly an expression binds."""
    if isinstance(expr, Num):
        return PRODUCT if "/" in number_text(expr.value) else SIGN if expr.value < 0 else ATOM
    if not isinstance(expr, Call) or OPERATORS[expr.op].callable:
        return ATOM
    return level(expr.args[0]) if expr.op == "surely" else OPERATORS[expr.op].level


def chain_links(expr: Expr) -> list[Call]:
    """The comparisons of `a <= b < c`, or none if the relation is not such a chain."""
    parts = tree.conjuncts(expr)
    links = [part for part in parts if isinstance(part, Call) and part.op in COMPARISONS]
    joined = len(links) == len(parts) and all(a.args[1] == b.args[0] for a, b in pairwise(links))
    return links if joined else []


def subtracted(term: Expr) -> Expr | None:
    """What a sum takes away, if this term is negated."""
    if isinstance(term, Num) and term.value < 0:
        return Num(-term.value)
    return term.args[0] if isinstance(term, Call) and term.op == "neg" else None


class Restricted(NamedTuple):
    """A binder as it is written: without its `where=`, and that condition."""

    binder: Bind
    where: Expr | None


def restricted(binder: Bind) -> Restricted:
    match binder:
        case Bind(op, names, Call("If", (condition, body, otherwise)), args) if NEUTRAL.get(op) == otherwise:
            return Restricted(Bind(op, names, body, args), condition)
        case Bind(op, (name,), _, (Subset() as domain,)):
            if name in tree.free_names(domain.clause):
                name = tree.fresh_name(name, tree.free_names(binder))
            plain = Bind(op, (name,), tree.opened(binder, Var(name)), (domain.base,))
            return Restricted(plain, domain.condition(Var(name)))
    return Restricted(binder, None)


def finite_range(binder: Bind) -> tuple[Expr, ...]:
    """The ends of a supremum or infimum that is written as `Max` or `Min`."""
    match binder:
        case Bind("Sup" | "Inf", _, _, (Integers("int", (Interval("[]", ends),)),)):
            return ends
    return ()


def sliced_from(binder: Bind) -> Expr | None:
    """The X of `X[1:t]`."""
    match binder:
        case Bind("Family", _, Call("index", (owner, _)), ends) if binder == sliced(owner, *ends):
            return owner
    return None


class _Printer:
    def __init__(self, hidden: set[str]) -> None:
        self.hidden = hidden

    def show(self, expr: Expr, at_least: int = OR) -> str:
        if isinstance(expr, Num):
            text = number_text(expr.value)
        elif isinstance(expr, Var):
            text = expr.name
        elif isinstance(expr, Domain):
            text = self.domain(expr)
        else:
            text = self.binder(expr) if isinstance(expr, Bind) else self.call(expr)
        return f"({text})" if level(expr) < at_least else text

    def built_in(self, name: str) -> str:
        return f"builtin.{name}" if name in self.hidden else name

    def listed(self, exprs: Iterable[Expr]) -> str:
        return ", ".join(self.show(expr) for expr in exprs)

    def domain(self, domain: Domain) -> str:
        if isinstance(domain, Interval):
            return "real" if domain == REAL else f"{domain.op[0]}{self.listed(domain.args)}{domain.op[1]}"
        if domain == SIZES:
            return "sizes"
        if isinstance(domain, Integers):
            return "int" if domain.span == REAL else f"int {self.show(domain.span)}"
        if isinstance(domain, Subset):
            return (
                f"{{{domain.clause.names[0]} in {self.show(domain.base)}: {self.show(domain.clause.body)}}}"
            )
        if isinstance(domain, Named):
            text = self.show(domain.term)
            mistakable = isinstance(domain.term, Num) or not tree.free_names(domain.term).isdisjoint(WORDS)
            return f"({text})" if mistakable else text
        return f"{domain.op}({self.listed(domain.args)})" if domain.args else domain.op

    def call(self, expr: PlainNode) -> str:
        op, args, operator = expr.op, expr.args, OPERATORS[expr.op]
        if links := chain_links(expr):
            return self.show(links[0].args[0]) + "".join(f" {k.op} {self.show(k.args[1])}" for k in links)
        if op in ALONG_SIZES and isinstance(term := args[0], Bind):
            return f"{self.built_in(op)}({self.show(term.body)}, ({term.names[0]}, {self.listed(args[1:])}))"
        if operator.keyword:
            last = f"{operator.keyword}={self.show(args[-1])}"
            return f"{self.built_in(operator.word)}({self.listed(args[:-1])}, {last})"
        if operator.callable:
            return self.built_in(operator.word) + f"({self.listed(args)})" * bool(args)
        match op:
            case "tuple":
                return f"({self.listed(args)}{',' * (len(args) == 1)})"
            case "maxnorm":
                return f"{self.built_in('norm')}({self.show(args[0])}, {self.built_in('oo')})"
            case "belongs":
                return f"{self.built_in(op)}({self.show(args[0])}, '{self.show(args[1])}')"
            case "surely":
                return self.show(args[0])
            case "add":
                return self.first(expr) + "".join(map(self.term, args[1:]))
            case "neg":
                return f"-{self.show(args[0], POWER)}"
            case "not":
                return f"not {self.show(args[0], SUM)}"
            case "pow" | "matpow":
                return f"{self.show(args[0], ATOM)}**{self.show(args[1], SIGN)}"
            case "transpose":
                return (
                    f"({self.show(args[0])}).T"
                    if isinstance(args[0], Num)
                    else f"{self.show(args[0], ATOM)}.T"
                )
            case "index" if args[0] == Call("E"):  # `E[X]` is a mean
                return f"builtin.E[{self.listed(args[1:])}]"
            case "index":
                return f"{self.show(args[0], ATOM)}[{self.listed(args[1:])}]"
            case "apply":
                return f"{self.show(args[0], ATOM)}({self.listed(args[1:])})"
        rest = (self.show(arg, operator.level + 1) for arg in args[1:])
        return operator.infix.join((self.first(expr), *rest))

    def first(self, expr: PlainNode) -> str:
        part = expr.args[0]
        part = part.args[0] if isinstance(part, Call) and part.op == "surely" else part
        regrouped = isinstance(part, Call) and part.op == expr.op and part.op not in ("div", "matmul")
        return self.show(part, OPERATORS[expr.op].level + regrouped)

    def term(self, term: Expr) -> str:
        taken = subtracted(term)
        return f" + {self.show(term, PRODUCT)}" if taken is None else f" - {self.show(taken, PRODUCT)}"

    def binder(self, expr: Bind) -> str:
        if (owner := sliced_from(expr)) is not None:
            return f"{self.show(owner, ATOM)}[{':'.join(map(self.show, expr.args))}]"
        expr, where = restricted(expr)
        op, body, names = expr.op, expr.body, ", ".join(expr.names)
        word = OPERATORS[op].word
        if ends := finite_range(expr):
            word, clause = "Max" if op == "Sup" else "Min", f"({names}, {self.listed(ends)})"
        elif op in ("Mean", "Variance"):
            clause = f"({names}, {self.show(tree.children(expr.args[0])[0])})"
        elif op in OVER_DOMAINS:
            pairs = zip(expr.names, expr.args, strict=True)
            clause = ", ".join(f"({name}, '{self.show(domain)}')" for name, domain in pairs)
        elif op == "Diff" and expr.args[0] == Var(names):
            clause = names
        elif op in ("Normal", "Normal2"):
            word, law = "Expect", f"{self.built_in(op)}({self.listed(expr.args)})"
            clause = f"({names if op == 'Normal' else f'({names})'}, {law})"
        else:
            clause = f"({names}, {self.listed(expr.args)})"
        if word == "Expect" and isinstance(body, Call) and body.op == "Indicator":
            word, body = "Prob", body.args[0]
        clause += "" if where is None else f", where={self.show(where)}"
        return f"{self.built_in(word)}({self.show(body)}, {clause})"
