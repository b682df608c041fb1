"""One-sided limits: the checker's own reading of an expression, helped by rewriting and l'Hôpital's rule."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from proofkit.language import derivative
from proofkit.language.tree import (
    INFINITE,
    MINUS_INFINITY,
    Call,
    Expr,
    call,
    children,
    free_names,
    joined,
    num,
    op_of,
    walk,
)
from proofkit.search.prove import shapes
from proofkit.search.prove.calculus.approach import Approach
from proofkit.search.prove.script import Function, Script, Split, Stuck, Tactic
from proofkit.trusted.algebra.polynomial import Poly, tidy
from proofkit.trusted.algebra.signs import NONZERO
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.from_above import Indeterminate, limit

MAX_REWRITES = 14
MAX_ATTEMPTS = 150
_WAVES = ("sin", "cos")


def find(script: Script, expr: Expr, approach: Approach, depth: int = 0) -> Expr:
    """The limit, after adding the facts that the `limit` rule will need to see it."""
    expr = canonical(expr)
    resolved: list[Expr] = []
    for _ in range(MAX_REWRITES):
        script.spend(100 + 25 * shapes.size(expr))
        try:
            found = script.providing(lambda: limit(script.context, expr, approach.name, approach.point))
            return found if found in INFINITE else script.scalar(found).expr
        except Indeterminate as trouble:
            part = trouble.part
        if op_of(part) in _WAVES:
            # A wave has no limit of its own, but a product that holds it may.
            products = [node for node in walk(expr) if op_of(node) in ("mul", "div") and part in walk(node)]
            part = next((node for node in reversed(products) if node not in resolved), part)
        resolved.append(part)
        approach.attempts.append(part)
        if depth > MAX_REWRITES or len(approach.attempts) > MAX_ATTEMPTS:
            break
        Trouble(part, approach.form(script, part), approach, depth + 1).resolve(script)
    raise Stuck


@dataclass(frozen=True)
class Trouble:
    """A part whose limit the checker cannot read off, and the tactics that make that limit a fact."""

    part: Expr
    poly: Poly
    approach: Approach
    depth: int

    def resolve(self, script: Script) -> None:
        if op_of(self.part) in ("mul", "pow", "div"):
            for arg in children(self.part):
                _ask_for_sign(script, self.approach.plain_limit(script, arg))
        if not any(script.attempt(tactic, share=0.8, splits=True) for tactic in self._tactics(script)):
            raise Stuck

    def _tactics(self, script: Script) -> Iterator[Tactic]:
        part, poly, approach = self.part, self.poly, self.approach
        moving, single = list(filter(approach.moves, poly.atoms)), len(poly.terms) == 1
        groups = shapes.grouped(poly, approach.moves)
        if len(groups) < len(poly.terms):
            terms: list[Expr] = [call("mul", c.expr, shapes.unit(m).expr) for m, c in groups.items()]
            yield partial(self._rewrite, other=joined("add", terms))
        logarithms = shapes.terms_of((atom.expr for atom in moving if atom.op == "exp"), "log")
        if single and approach.name in free_names(*logarithms):
            ((powers, scale),) = groups.items()
            for signed in (scale, -scale):
                yield partial(self._as_exponential, scale=signed, rest=call("Abs", shapes.unit(powers).expr))
        match part:
            case Call("div", (above, below)) if approach.point != MINUS_INFINITY:
                yield partial(self._lhopital, above=above, below=below)
            case Call("mul", (*factors, Call("log", (Call("add" | "mul"),)) as last)) if not single:
                yield partial(
                    self._lhopital, above=last, below=call("pow", call("mul", num(1), *factors), num(-1))
                )
        finite = approach.point != MINUS_INFINITY
        if finite and any(atom.op == "log" for atom in moving) and script.first_time(("logarithms", poly)):
            yield lambda trial: self._rewrite(trial, approach.by_logarithms(trial, poly))
        if script.first_time(("leading", part, approach)):
            yield lambda trial: self._rewrite(trial, approach.leading_form(trial, poly))
        if single:
            yield from self._for_one_term(script)
        elif any(atom.op == "log" for atom in moving):
            yield lambda trial: self._rewrite(trial, approach.with_one_logarithm(trial, poly))
        for denominator in self._denominators():
            yield partial(self._as_quotient, below=denominator)
        if isinstance(part, Call) and part.op == "pow":
            size = call("pow", call("Abs", part.args[0]), part.args[1])
            yield from (partial(self._rewrite, other=other) for other in (size, call("neg", size)))
        if len(poly.terms) > 1:
            yield self._by_largest_term

    def _for_one_term(self, script: Script) -> Iterator[Tactic]:
        ((monomial, weight),) = self.poly.terms.items()
        moves = self.approach.moves
        waves = shapes.unit(tuple((a, k) for a, k in monomial if moves(a) and a.op in _WAVES and k > 0))
        if self.approach.plain_limit(script, waves.expr) is None:
            yield partial(self._squeeze, waves=waves.expr)
        exponentials, rest = shapes.separated(monomial, lambda atom: moves(atom) and atom.op == "exp")
        if len(exponentials) > 1:
            yield partial(
                self._as_exponential, scale=Poly({rest: weight}), rest=shapes.unit(exponentials).expr
            )

    def _denominators(self) -> list[Expr]:
        moving, _ = shapes.separated(self.poly.cleared[0], self.approach.moves)
        choices: list[list[Expr]] = [
            [call("pow", atom.expr, num(-k)) for atom, k in moving if k < 0],
            [call("pow", atom.expr, num(-k)) for atom, k in moving if not shapes.is_transcendental(atom)],
        ]
        exponential = tuple((atom, -k) for atom, k in shapes.exponential_part(moving))
        if exponential and len(self.poly.terms) == 1 and all(atom.op != "add" for atom, _ in moving):
            choices.insert(0, [shapes.unit(exponential).expr])
        return list(dict.fromkeys(joined("mul", choice) for choice in choices if choice))

    def _find(self, script: Script, expr: Expr) -> Expr:
        return find(script, expr, self.approach, self.depth)

    def _conclude(self, script: Script, theorem: str, value: Expr | None, **functions: Expr) -> None:
        values: dict[str, Expr | Function] = {
            name: self.approach.function(f) for name, f in functions.items()
        }
        if value is not None:
            values["L"] = value
        script.theorem(theorem, **values, a=self.approach.point, b=self.approach.near)

    def _rewrite(self, script: Script, other: Expr) -> None:
        other = canonical(other)
        if other == self.part:
            raise Stuck
        self._conclude(script, "same_limit", self._find(script, other), f=self.part, g=other)

    def _as_exponential(self, script: Script, scale: Poly, rest: Expr) -> None:
        exponent = self.approach.form(script, call("log", rest))
        self._rewrite(script, call("mul", scale.expr, call("exp", exponent.expr)))

    def _as_quotient(self, script: Script, below: Expr) -> None:
        below = self.approach.form(script, below).expr
        self._lhopital(
            script, tidy(self.approach.form(script, call("mul", self.poly.expr, below))).expr, below
        )

    def _lhopital(self, script: Script, above: Expr, below: Expr) -> None:
        above, below, name = canonical(above), canonical(below), self.approach.name
        if self.part in (above, below):
            raise Stuck
        size = self._find(script, below)
        if size not in INFINITE and (size != num(0) or self._find(script, above) != num(0)):
            self._rewrite(script, call("div", above, below))
            return
        slopes = call("div", derivative(above, name), derivative(below, name))
        ratio = canonical(tidy(self.approach.form(script, slopes)).expr)
        if not script.first_time(("ratio", ratio, self.approach)):
            raise Stuck
        theorem = "lhopital_infinite" if size in INFINITE else "lhopital_zero"
        self._conclude(script, theorem, self._find(script, ratio), f=above, g=below, h=ratio, q=self.part)
        script.tried -= {("ratio", ratio, self.approach)}  # the other side of the point may lead here too

    def _squeeze(self, script: Script, waves: Expr) -> None:
        bound = call("Abs", self.approach.form(script, call("div", self.part, waves)).expr)
        if self._find(script, bound) != num(0):
            raise Stuck
        self._conclude(script, "squeeze", None, f=self.part, g=bound)

    def _by_largest_term(self, script: Script) -> None:
        largest = self.approach.largest(script, self.poly)
        ratio = self.approach.form(script, call("div", self.poly.expr, largest)).expr
        value = self._find(script, ratio)
        if value == num(0):
            self._as_quotient(script, call("pow", largest, num(-1)))
            return
        if value not in INFINITE and not script.context.signs(script.scalar(value)) <= NONZERO:
            _ask_for_sign(script, value)
        self._rewrite(script, call("mul", largest, ratio))


def _ask_for_sign(script: Script, value: Expr | None) -> None:
    if value is not None and value not in INFINITE:
        found = script.context.signs(script.scalar(value))
        if len(found) > 1:
            raise Split(call(">" if 1 in found else "<", value, num(0)))
