"""Work on the text of a general statement: fill in its variables, and find the premises that define one."""

import ast
from functools import cache

from tests.soundness.oracle import syntax


def _tree(text):
    return ast.parse(text.strip(), mode="eval").body


class _Filling(ast.NodeTransformer):
    def __init__(self, values):
        self.values = values

    def visit_Name(self, node):
        return _tree(self.values[node.id]) if node.id in self.values else node

    def visit_Call(self, node):
        if "->" not in (function := self.values.get(syntax.head(node), "")):
            return self.generic_visit(node)
        *names, body = map(str.strip, function.split("->"))
        args = (ast.unparse(self.visit(arg)) for arg in node.args)
        return _Filling(dict(zip(names, args, strict=True))).visit(_tree(body))


def filled(text, values):
    """Put terms, and functions written `x -> e`, for names. A bound name may capture them."""
    return ast.unparse(_Filling(values).visit(_tree(text)))


def expanded(text, abbreviations):
    """With abbreviations such as `{"defined(e)": "e == e"}` written out."""
    heads = {syntax.read(head): body for head, body in abbreviations.items()}
    return filled(
        text, {h.func.id: " -> ".join([*(a.id for a in h.args), body]) for h, body in heads.items()}
    )


@cache
def definitions(premise):
    """For `L == e` and `All(f(x) == e, ...)`, either way round: the name, the bound variables and `e`."""

    def within(node, bound):
        match node:
            case ast.BoolOp(ast.And(), parts):
                for part in parts:
                    yield from within(part, bound)
            case ast.Call(ast.Name("All"), [body, ast.Tuple([name, domain])]):
                yield from within(body, {**bound, name.id: domain.value})
            case ast.Compare(left, [ast.Eq()], [right]):
                for side, other in ((left, right), (right, left)):
                    name = syntax.head(side) or getattr(side, "id", None)
                    alone = syntax.spelling(side) == (f"{name}({', '.join(bound)})" if bound else name)
                    if alone and name not in syntax.free_names(other):
                        yield name, bound, syntax.spelling(other)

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
