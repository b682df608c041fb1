"""Work on the text of a general statement: fill in its variables, and find the premises that define one."""

import ast
from functools import cache
from typing import NamedTuple

from tests.soundness.oracle import syntax
from tests.soundness.oracle.judge import RELATIONS


class _Filling(ast.NodeTransformer):
    def __init__(self, values):
        self.values = values

    def visit_Name(self, node):
        return syntax.parsed(self.values[node.id]) if node.id in self.values else node

    def visit_Call(self, node):
        if "->" not in (function := self.values.get(syntax.head(node), "")):
            return self.generic_visit(node)
        *names, body = map(str.strip, function.split("->"))
        args = (syntax.spelling(self.visit(arg)) for arg in node.args)
        return _Filling(dict(zip(names, args, strict=True))).visit(syntax.parsed(body))


def filled(text, values):
    """Put terms, and functions written `x -> e`, for names. A bound name may capture them."""
    return syntax.spelling(_Filling(values).visit(syntax.parsed(text)))


def without_outcome(text, outcome):
    """With `e` for each `At(e, outcome)`."""

    class Stripping(ast.NodeTransformer):
        def visit_Call(self, node):
            here = syntax.head(node) == "At" and syntax.spelling(node.args[1]) == outcome
            return self.visit(node.args[0]) if here else self.generic_visit(node)

    return syntax.spelling(Stripping().visit(syntax.parsed(text))) if "At(" in text else text


def expanded(text, abbreviations):
    """With abbreviations such as `{"number(e)": "e <= e"}` written out, unless the oracle knows them."""
    heads = {syntax.read(head): body for head, body in abbreviations.items()}
    names = syntax.free_names(syntax.read(text)) - RELATIONS.keys()
    used = {h.func.id: " -> ".join([*(a.id for a in h.args), body]) for h, body in heads.items()}
    return filled(text, used) if names & used.keys() else text


class Definition(NamedTuple):
    name: str
    bound: dict  # the arguments or the index, each with its domain
    text: str


def _proposals(node):
    """A term, what to put for it so that this relation holds, and whether that is made from the term."""
    match node:
        case ast.Compare(left, [op], [right]):
            for side, other in ((left, right), (right, left)):
                if isinstance(op, ast.Eq):
                    yield side, other, False
                if isinstance(op, ast.Eq | ast.LtE | ast.GtE) and syntax.head(side) == "Expect":
                    gap = ast.BinOp(other, ast.Sub(), side)
                    yield side.args[0], ast.BinOp(side.args[0], ast.Add(), gap), True
        case ast.Call(ast.Name("known"), [term, given]):
            yield term, ast.Call(ast.Name("Expect"), [term], [ast.keyword("given", given)]), True


@cache
def definitions(premise, adjusting=False):
    """For `L == e`, `All(f(x) == e, ...)` and `All(a[k] == e, ...)`, either way round, or last in an `or`.

    With `adjusting`, also what centres a variable, or makes it known, in terms of its present value.
    """

    def within(node, bound):
        match node:
            case ast.BoolOp(ast.And(), parts):
                for part in parts:
                    yield from within(part, bound)
            case ast.BoolOp(ast.Or(), [*_, last]) if not bound:
                yield from within(last, bound)
            case ast.Call(ast.Name("All"), [body, ast.Tuple([name, domain])]):
                yield from within(body, {**bound, name.id: domain.value})
        for side, other, adjusts in _proposals(node):
            name = syntax.head(side) or getattr(getattr(side, "value", side), "id", None)
            listed = ", ".join(bound)
            spellings = [f"{name}({listed})", *[f"{name}[{listed}]"] * adjusting] if bound else [name]
            if syntax.spelling(side) in spellings and (
                adjusting if adjusts else name not in syntax.free_names(other)
            ):
                yield Definition(name, bound, syntax.spelling(other))

    return list(within(syntax.read(premise), {}))


def matched(pattern, node, variables):
    """Values of the variables that make one syntax tree the other, or None. `f(k)` matches any term."""
    values = {}

    def assign(name, text):
        return values.setdefault(name, text) == text

    def fits(left, right, bound):
        if isinstance(left, ast.Name) and left.id in variables and left.id not in bound:
            return assign(left.id, syntax.spelling(right))
        if syntax.head(left) in variables and all(getattr(arg, "id", None) in bound for arg in left.args):
            return assign(
                left.func.id, " -> ".join([*(bound[a.id] for a in left.args), syntax.spelling(right)])
            )
        if type(left) is not type(right) or syntax.head(left) != syntax.head(right):
            return False
        if isinstance(left, ast.Name):
            return bound.get(left.id, left.id) == right.id
        if isinstance(left, ast.Constant):
            return left.value == right.value
        bound = bound | dict(zip(syntax.bound_names(left), syntax.bound_names(right), strict=False))
        parts = [list(ast.iter_child_nodes(side)) for side in (left, right)]
        return len(parts[0]) == len(parts[1]) and all(fits(*pair, bound) for pair in zip(*parts, strict=True))

    return values if fits(pattern, node, {}) else None
