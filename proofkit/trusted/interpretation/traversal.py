"""Scope, indices, functions and laws, written once. A subclass brings the arithmetic.

There is no default branch. An operator is one of the arithmetic's `operations`, or has a rule here, or has a
definition in simpler operators, or is refused.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from proofkit.language.errors import Unhandled
from proofkit.language.formulas import ARGUMENTS, template, unfolded
from proofkit.language.operators import COMPARISONS, OPERATORS, names_outside_laws
from proofkit.language.outcomes import at_outcome, indicator
from proofkit.language.tree import ONE, Bind, Call, Expr, Num, Var, call, num
from proofkit.trusted.interpretation.values import (
    Drawn,
    Endless,
    Listed,
    Normal,
    Spline,
    SplineFunction,
    Table,
    Values,
)

# The operators that do not simply take the values of their arguments, with the method that serves each.
RULES = {
    **dict.fromkeys(("Sum", "Product"), "series"),
    **{
        **dict.fromkeys(("Integral", "Lebesgue"), "integral"),
        "Limit": "limit",
        "Diff": "slope",
        "Normal": "normal",
        "Normal2": "normal_pair",
    },
    **{"index": "index", "apply": "application", "grad": "application"},
    **{"Expect": "mean", "Prob": "probability", "surely": "surely", "independent": "independent"},
    **{"and": "connective", "or": "connective", "not": "connective", "All": "for_all"},
    **dict.fromkeys(COMPARISONS, "comparison"),
    **{"If": "choice", "Exists": "exists", "Sup": "extreme", "Inf": "extreme", "proj": "projection"},
    **{"Family": "closure", "Map": "closure", "tuple": "joint"},
    **dict.fromkeys(("normal_law", "Bernoulli", "Rademacher", "Uniform", "Categorical"), "law"),
    **{"Mean": "mean_under", "density": "density", "KL_of_laws": "divergence"},
    **{"Expect_given": "conditional_mean", "known": "known", "joint_entropy": "entropy"},
    "independent_members": "independent_members",
}
_HALF = Fraction(1, 2)


class Interpretation:
    operations: Collection[str] = ()  # those that `operate` takes

    def refusal(self, reason: str) -> Exception:
        return Unhandled(reason)

    def number(self, value: Fraction) -> Any:
        raise NotImplementedError

    def operate(self, op: str, *args: Any) -> Any:
        raise NotImplementedError

    def is_number(self, value: Any) -> bool:
        """If not, `operate` takes each function of numbers entry by entry."""
        return True

    def value(self, expr: Expr, values: Values) -> Any:
        if isinstance(expr, Var):
            found = values[expr.name]
            if isinstance(found, Table | Normal):
                raise self.refusal(f"{expr.name} is random, and stands outside Expect, Var and Prob")
            return found.value if isinstance(found, Drawn) else found
        if isinstance(expr, Num):
            return self.number(expr.value)
        op = expr.op
        if op in self.operations:
            return self.operation(expr, values)
        if op in RULES and (rule := getattr(self, RULES[op], None)):
            return rule(expr, values)
        if not isinstance(expr, Call) or (simpler := unfolded(expr)) is None:
            raise self.refusal(f"`{op}` cannot be evaluated here")
        of_values = OPERATORS[op].signature.takes == "values" and not OPERATORS[op].averages
        return self.operation(expr, values) if of_values else self.value(simpler, values)

    def operation(self, expr: Any, values: Values) -> Any:
        return self.apply(expr.op, *[self.value(arg, values) for arg in expr.args])

    def apply(self, op: str, *args: Any) -> Any:
        if op in self.operations:
            return self.operate(op, *args)
        if OPERATORS[op].signature.entrywise and not all(map(self.is_number, args)):
            return self.operate(op, *args)
        if not (definition := OPERATORS[op].definition):
            raise self.refusal(f"`{op}` cannot be evaluated here")
        return self.value(template(definition), dict(zip(ARGUMENTS, args, strict=False)))

    def body(self, binder: Bind, values: Values) -> Callable[..., Any]:
        """A binder's body as a function of the names that it binds, which hide any outer ones."""
        return lambda *point: self.value(binder.body, values | dict(zip(binder.names, point, strict=True)))


class Structures(Interpretation):
    """An interpretation that also knows the sequences, functions and laws of `values`."""

    def entry(self, array: Any, *indices: Any) -> Any:
        """The entry of a vector or a matrix at these indices."""
        raise NotImplementedError

    def item(self, sequence: Listed, index: Any) -> Any:
        raise NotImplementedError

    def from_first(self, first: int, index: Any) -> Any:
        """The index itself, which must be a whole number from `first` on."""
        raise NotImplementedError

    def matrix(self, rows: Sequence[Sequence[Any]]) -> Any:
        raise NotImplementedError

    def coordinates(self, vector: Any, size: int) -> Sequence[Any]:
        raise NotImplementedError

    def positive(self, value: Any, otherwise: str) -> Any:
        """The value itself, which is undefined unless it is positive."""
        raise NotImplementedError

    def average(
        self, body: Expr, tables: Mapping[str, Table], values: Values, at: Callable[[Values], Any]
    ) -> Any:
        """The mean of `at` over the joint outcomes of the tables, as `drawn` gives them."""
        raise NotImplementedError

    def over_normals(self, body: Expr, normals: Mapping[str, Normal], values: Values) -> Any:
        """The mean of a body in which each of these names is a plain vector."""
        raise NotImplementedError

    def whole_value(self, expr: Expr, values: Values) -> Any:
        """Like `value`, at a place where a whole number must stay one."""
        return self.value(expr, values)

    def index(self, expr: Call, values: Values) -> Any:
        owner = self.value(expr.args[0], values)
        return self.part(owner, [self.whole_value(index, values) for index in expr.args[1:]])

    def part(self, owner: Any, indices: Sequence[Any]) -> Any:
        if isinstance(owner, Endless):
            return self.value(
                owner.formula, {**owner.parameters, "t": self.from_first(owner.first, *indices)}
            )
        if isinstance(owner, Listed):
            return self.item(owner, *indices)
        return self.entry(owner, *indices)

    def application(self, expr: Call, values: Values) -> Any:
        f, *point = (self.value(arg, values) for arg in expr.args)
        if not isinstance(f, SplineFunction) or f.within:
            raise self.refusal("this kind of function cannot be evaluated here")
        return self.spline(expr.op, f, *point)

    def spline(self, op: str, f: SplineFunction, x: Any) -> Any:
        pairs = zip(f.splines, self.coordinates(self._reflected(f, x), len(f.splines)), strict=True)
        if op == "apply":
            return self.apply("add", f.constant, *(self._height(g, y) for g, y in pairs))
        return self._reflected(f, self.matrix([[self._slope(g, y)] for g, y in pairs]))

    def _reflected(self, f: SplineFunction, x: Any) -> Any:
        return (
            x
            if f.mirror is None
            else self.value(template("u - 2*dot(u, v)/dot(v, v)*v"), {"u": x, "v": f.mirror})
        )

    def _height(self, g: Spline, x: Any) -> Any:
        apply, half, terms = self.apply, self.number(_HALF), []
        for past, jump, bend in [
            (x, g.slope, g.curvature),
            *((apply("relu", apply("add", x, -at)), j, b) for at, j, b in g.knots),
        ]:
            terms.append(apply("mul", past, apply("add", jump, apply("mul", bend * half, past))))
        return apply("add", *terms)

    def _slope(self, g: Spline, x: Any) -> Any:
        apply, terms = self.apply, [g.slope, self.apply("mul", g.curvature, x)]
        for knot, jump, bend in g.knots:
            past = apply("add", x, -knot)
            terms += [self.jump(jump, past), apply("mul", bend, apply("relu", past))]
        return apply("add", *terms)

    def jump(self, size: Any, past: Any) -> Any:
        return self.apply("mul", size, self.apply("step", past))

    def probability(self, expr: Call, values: Values) -> Any:
        try:
            found = self.mean(call("Expect", indicator(expr.args[0])), values)
        except Unhandled as reason:
            raise self.refusal(str(reason)) from None
        if not self.is_number(found):
            raise self.refusal("an event compares arrays, and has no indicator")
        return found

    def mean(self, expr: Call, values: Values) -> Any:
        body, laws = expr.args[0], laws_in(values, expr.args[0])
        tables = {name: law for name, law in laws.items() if isinstance(law, Table)}
        normals = {name: law for name, law in laws.items() if isinstance(law, Normal)}
        for name, law in {law.source: (name, law) for name, law in normals.items()}.values():
            if table := next((table for table in tables.values() if table.source == law.source), None):
                # The table has drawn the sign of this entry, so only that half of the Gaussian counts.
                sides = [self.number(Fraction(side)) for side in (law.sign, -law.sign)]
                tables[side := f"#side of {name}"] = Table(sides, table.probabilities, source=law.source)
                half = call("step", call("mul", Var(side), call("index", Var(name), ONE)))
                body = call("mul", num(2), half, body)
        return self.average(body, tables, values, lambda drawn: self.without_normals(body, normals, drawn))

    def without_normals(self, body: Expr, normals: Mapping[str, Normal], values: Values) -> Any:
        """The mean over these variables alone. Conditioning on one of them is refused later."""
        if not normals:
            return self.value(body, values)
        plain = at_outcome(body, {name: f"{name}#" for name in normals}, lambda mean: mean)
        return self.over_normals(plain, {f"{name}#": law for name, law in normals.items()}, values)

    def drawn(self, tables: Mapping[str, Table], positions: Mapping[str, Sequence[Any]]) -> Values:
        """The tables at the outcome where each source has drawn these positions."""
        found: Values = {}
        for name, law in tables.items():
            table = Listed(0, law.values)
            items = [self.item(table, k) for k in positions[law.source][: law.copies or 1]]
            found[name] = Drawn(law, Listed(1, items) if law.copies else items[0])
        return found


def laws_in(values: Values, *exprs: Expr) -> dict[str, Table | Normal]:
    """The random variables that stand outside every statistic."""
    found = {name: values.get(name) for expr in exprs for name in sorted(names_outside_laws(expr))}
    laws = {name: value.law if isinstance(value, Drawn) else value for name, value in found.items()}
    return {name: law for name, law in laws.items() if isinstance(law, Table | Normal)}


def sources(tables: Iterable[Table]) -> dict[str, tuple[Sequence[Any], int]]:
    """For each source, its probabilities and how many positions it must draw."""
    found: dict[str, tuple[Sequence[Any], int]] = {}
    for law in tables:
        found[law.source] = law.probabilities, max(law.copies, found.get(law.source, ((), 1))[1])
    return found
