"""The meaning of a term in a finite model, by brute force on Python's own syntax tree.

It shares no code with the product. Every term is read at an outcome, and every mean lists all the outcomes.
"""

import ast
import itertools
import math
import operator
from collections import Counter
from fractions import Fraction

ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
ORDER = {ast.Lt: operator.lt, ast.LtE: operator.le, ast.Eq: operator.eq, ast.NotEq: operator.ne}


class NoValue(Exception):
    pass


def decoded(data):
    if isinstance(data, str):
        return data if data.isalpha() else Fraction(data)
    if isinstance(data, list):
        return {k: decoded(part) for k, part in enumerate(data, 1)}
    if "points" in data:
        return [*range(1, int(data["points"]) + 1)]
    if "at" in data:
        return {
            tuple(map(Fraction, at)): decoded(x) for at, x in zip(data["at"], data["values"], strict=True)
        }
    rows = data.get("values") or data["joint values"]
    return [(Fraction(p), decoded(x)) for p, x in zip(data["probabilities"], rows, strict=True)]


class Oracle:
    """`shared` names the variables on the common table, and `copies` counts those on their own."""

    def __init__(self, witness, shared, copies):
        known = {name: decoded(data) for name, data in witness.items()}
        self.outcomes = [
            (p, known | {name: known[name][k][1] for name in shared})
            for k, (p, _) in enumerate(known[shared[0]])
        ]
        for name, count in copies.items():
            self.outcomes = [
                (
                    p * math.prod(q for q, _ in draws),
                    values | {name: {k: x for k, (_, x) in enumerate(draws, 1)}},
                )
                for p, values in self.outcomes
                for draws in itertools.product(known[name], repeat=count)
            ]

    def number(self, text):
        return self.at(ast.parse(text, mode="eval").body, self.outcomes[0][1], {})

    def at(self, node, outcome, bound):
        def read(part):
            return self.at(part, outcome, bound)

        try:
            match node:
                case ast.Constant(value):
                    return Fraction(value)
                case ast.Name(name):
                    return bound[name] if name in bound else outcome[name]
                case ast.BinOp(left, op, right):
                    return ARITHMETIC[type(op)](read(left), read(right))
                case ast.Compare(left, [op], [right]):
                    return ORDER[type(op)](read(left), read(right))
                case ast.Tuple(parts):
                    return tuple(map(read, parts))
                case ast.Subscript(ast.Name("F"), time):
                    return [branch for k, branch in outcome["F"].items() if k <= read(time) + 1]
                case ast.Subscript(owner, ast.Slice(first, last)):
                    return {k: read(owner)[k] for k in range(int(read(first)), int(read(last)) + 1)}
                case ast.Subscript(owner, index):
                    return read(owner)[read(index)]
                case ast.Call(ast.Name(name), args) if name in outcome:
                    return outcome[name][tuple(map(read, args))]
                case ast.Call(ast.Name(name), args, keywords):
                    return self.form(name, args, {k.arg: k.value for k in keywords}, outcome, bound)
        except (KeyError, ZeroDivisionError):
            raise NoValue from None
        raise NotImplementedError(ast.dump(node))

    def form(self, name, args, keywords, outcome, bound):
        def column(node):
            return [self.at(node, values, bound) for _, values in self.outcomes]

        def law(*nodes):
            found = Counter()
            for (p, _), row in zip(self.outcomes, zip(*map(column, nodes), strict=True), strict=True):
                found[tuple(map(repr, row))] += p
            return found

        if name == "Indicator":
            return Fraction(self.at(args[0], outcome, bound))
        if name == "If":
            return self.at(args[1 if self.at(args[0], outcome, bound) else 2], outcome, bound)
        if name == "known":
            return len(law(*args)) == len(law(args[1]))
        if name == "independent":
            margins, joint = [law(arg) for arg in args], law(*args)
            cells = itertools.product(*margins)
            return all(
                joint[sum(cell, ())] == math.prod(map(operator.getitem, margins, cell)) for cell in cells
            )
        if args[1:]:
            return self.binder(name, args[0], args[1].elts, keywords.get("where"), outcome, bound)
        cases = [(p, x) for (p, _), x in zip(self.outcomes, column(args[0]), strict=True)]
        if (given := keywords.get("given")) is not None:
            seen = self.at(given, outcome, bound)
            cases = [case for case, other in zip(cases, column(given), strict=True) if other == seen]
        return statistic(name, cases)

    def binder(self, name, body, clause, where, outcome, bound):
        variable, *rest = clause

        def read(node, point):
            return self.at(node, outcome, bound | {variable.id: Fraction(point)})

        if name in ("Expect", "Prob", "Var"):
            return statistic(name, [(p, read(body, x)) for p, x in self.at(rest[0], outcome, bound)])
        ends = [int(self.at(end, outcome, bound)) for end in rest[:2] if rest[1:]]
        points = range(ends[0], ends[1] + 1) if ends else outcome[rest[0].value]
        found = [read(body, x) for x in points if where is None or read(where, x)]
        if not found and name in ("Max", "Min", "Sup", "Inf"):
            raise NoValue
        combine = {"Max": max, "Sup": max, "Min": min, "Inf": min, "All": all, "Exists": any, "Sum": sum}
        found = combine.get(name, math.prod)(found)
        return found if isinstance(found, bool) else Fraction(found)


def statistic(name, cases):
    total = sum(p for p, _ in cases)
    mean = sum(p * x for p, x in cases) / total
    return sum(p * (x - mean) ** 2 for p, x in cases) / total if name == "Var" else mean
