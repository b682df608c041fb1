"""A variable that falls to a point, and the forms of an expression near that point."""

from __future__ import annotations

from dataclasses import dataclass, field

from flint import arb, fmpq

from proofkit.language.domains import Interval
from proofkit.language.tree import MINUS_INFINITY, Expr, Num, Var, call, defined, free_names, joined, num
from proofkit.search.prove import sampling, shapes
from proofkit.search.prove.sampling import Point
from proofkit.search.prove.script import Function, Script, Split, Stuck
from proofkit.trusted.algebra.needs import Needs
from proofkit.trusted.algebra.polynomial import ONE, Atom, Monomial, Poly, fraction, tidy
from proofkit.trusted.from_above import Indeterminate, limit

_LARGE = 100
_NODE_COST = 12


@dataclass(frozen=True)
class Approach:
    """`name` falls to `point`, through values below `near`."""

    name: str
    point: Expr
    near: Expr
    attempts: list[Expr] = field(default_factory=list, compare=False)

    def function(self, expr: Expr) -> Function:
        return Function((self.name,), expr)

    def moves(self, atom: Atom) -> bool:
        return self.name in free_names(atom.expr)

    def plain_limit(self, script: Script, expr: Expr) -> Expr | None:
        """The limit, if the checker reads it off unaided."""
        try:
            return limit(script.context, expr, self.name, self.point)
        except (Indeterminate, Needs):
            return None

    def form(self, script: Script, expr: Expr) -> Poly:
        """The normal form near the point. Whether it is defined there is for a later step to show."""
        script.spend(_NODE_COST * shapes.size(expr))
        sketch = script.sketch(self.name, Interval("()", (self.point, self.near)), defined(expr))
        for _ in range(4):
            poly = sketch.scalar(expr)
            questions = sketch.context.questions(expr)
            if questions and self.name not in free_names(questions[0]):
                raise Split(questions[0])
            if not (questions and sketch.attempt(Script.decide, questions[0])):
                break
        return poly

    def magnitude(self, script: Script, expr: Expr) -> arb:
        """A size close to the point, at some values of the parameters that meet the facts."""
        variables = [Var(name) for name in sorted(free_names(expr, self.point) - {self.name})]
        points = sampling.samples(
            script, *filter(None, map(script.context.scalar_if_defined, variables)), count=1
        )
        point: Point = points[0] if points else dict.fromkeys(variables, arb(0.7))
        close = arb(-1e6) if self.point == MINUS_INFINITY else sampling.value(self.point, point) + 1e-9
        return abs(sampling.value(expr, {**point, Var(self.name): close}))

    def largest(self, script: Script, poly: Poly) -> Expr:
        """The moving part of the term that is largest near the point."""
        parts = (shapes.unit(part).expr for part in shapes.grouped(poly, self.moves))
        return max(parts, key=lambda part: float(self.magnitude(script, part).log()))

    def leading_form(self, script: Script, poly: Poly) -> Expr:
        """Take the largest term out of each sum under a power or logarithm, where it can cancel."""
        terms = [
            term
            for monomial, weight in poly.terms.items()
            for term in self._leading(script, monomial, weight)
        ]
        plain = Poly.sum(term for term in terms if isinstance(term, Poly))
        others = [term for term in terms if not isinstance(term, Poly)]
        return joined("add", others if others and not plain.terms else [plain.expr, *others])

    def _leading(self, script: Script, monomial: Monomial, weight: fmpq) -> list[Poly | Expr]:
        plain, brackets = [Poly.number(weight).expr], []
        for atom, k in monomial:
            found = None
            if self.moves(atom) and (atom.op == "add" or (atom.op, k) == ("log", 1)):
                found = self._size_and_rest(script, atom.expr if atom.op == "add" else shapes.argument(atom))
            if found is None:
                plain.append(shapes.unit(((atom, k),)).expr)
            elif atom.op == "add":
                plain.append(call("pow", found[0], num(k)))
                brackets.append(call("pow", found[1], num(k)))
            else:
                others = Poly({tuple(power for power in monomial if power[0] != atom): weight}).expr
                large, small = (call("mul", others, call("log", part)) for part in found)
                return [self.form(script, large), small]
        first = self.form(script, joined("mul", plain))
        return [call("mul", first.expr, *brackets) if brackets else first]

    def _size_and_rest(self, script: Script, total: Expr) -> tuple[Expr, Expr] | None:
        """A growing sum, as the size of its largest term times what is left."""
        poly = self.form(script, total)
        size = call("Abs", self.largest(script, poly))
        if len(poly.terms) == 1 or not self.magnitude(script, size) > _LARGE:
            return None
        return size, self.form(script, call("div", total, size)).expr

    def by_logarithms(self, script: Script, poly: Poly) -> Expr:
        """With each logarithm written once, so that a coefficient that tends to 0 can tame it."""
        groups = shapes.grouped(poly, lambda atom: atom.op == "log" and self.moves(atom))
        if all(len(weight.terms) == 1 for part, weight in groups.items() if part):
            raise Stuck
        script.spend(_NODE_COST * shapes.size(poly.expr))
        return joined("add", [call("mul", c.expr, shapes.unit(part).expr) for part, c in groups.items()])

    def with_one_logarithm(self, script: Script, poly: Poly) -> Expr:
        """Gather logarithms that share a coefficient up to a rational factor, so that growth can cancel."""
        groups: dict[Poly, list[Expr]] = {}
        rest: list[Expr] = []
        for monomial, weight in poly.terms.items():
            logs, coefficient = shapes.separated(monomial, lambda atom: atom.op == "log" and self.moves(atom))
            if len(logs) == 1 and logs[0][1] == 1:
                power = call("pow", shapes.argument(logs[0][0]), Num(fraction(weight)))
                groups.setdefault(shapes.unit(coefficient), []).append(power)
            else:
                rest.append(Poly({monomial: weight}).expr)
        if list(groups) == [ONE] and len(groups[ONE]) == 1:
            growing = [
                term for term in rest if self.name in free_names(term) and self.magnitude(script, term) > 10
            ]
            groups[ONE] += [call("exp", term) for term in growing]
            rest = [term for term in rest if term not in growing]
        if all(len(group) == 1 for group in groups.values()):
            raise Stuck
        for factor, group in groups.items():
            inside = tidy(self.form(script, joined("mul", group)))
            rest.append(call("mul", factor.expr, call("log", inside.expr)))
        return joined("add", rest)
