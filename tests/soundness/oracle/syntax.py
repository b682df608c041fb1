"""Claims as Python's own syntax trees, with exact numbers, and what can be read off them."""

import ast
from functools import lru_cache

from gmpy2 import mpq

from tests.soundness.oracle import domains

QUANTIFIERS = ("All",)
ABOUT_LAWS = ("Var", "Prob", "independent")
BINDERS = ("Sum", "Product", "Integral", "Limit", "FromAbove", "Diff", "Expect", *QUANTIFIERS)


@lru_cache(maxsize=5000)
def read(text):
    text = text.strip()
    root = ast.parse(text, mode="eval").body
    for node in ast.walk(root):
        if isinstance(node, ast.Constant) and not isinstance(node.value, str):
            node.exact = mpq(
                node.value if isinstance(node.value, int) else ast.get_source_segment(text, node)
            )
        elif head(node) in QUANTIFIERS:
            _nest(node)
    return root


def _nest(node):
    """Give each variable a quantifier of its own."""
    if len(node.args) > 2:
        body, first, *others = node.args
        node.args = [ast.Call(node.func, [body, *others], []), first]
        _nest(node.args[0])


def remembered(function):
    """Keep the answer on the node."""

    def answer(node):
        if function not in (answers := node.__dict__.setdefault("answers", {})):
            answers[function] = function(node)
        return answers[function]

    return answer


def head(node):
    """The name that is called, also if it is written `builtin.name`."""
    if not isinstance(node, ast.Call):
        return None
    return node.func.id if isinstance(node.func, ast.Name) else node.func.attr


def items(node):
    return node.elts if isinstance(node, ast.Tuple) else [node]


def bound_names(node):
    binds = head(node) in BINDERS and len(node.args) == 2
    return [name.id for name in items(items(node.args[1])[0])] if binds else []


def _names(node, below):
    if isinstance(node, ast.Name):
        return frozenset([node.id])
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return names_in_domain(node.value)
    if bound := bound_names(node):
        first, *rest = items(node.args[1])
        return frozenset().union(*map(below, rest or [first]), below(node.args[0]) - set(bound))
    return frozenset().union(*map(below, ast.iter_child_nodes(node)))


def names_in_domain(text):
    name, _, parts = domains.split(text)
    letters = domains.KINDS[name][0] if name in domains.KINDS else "nn" * (name in ("", "int"))
    found = (
        free_names(read(p)) if k == "n" else names_in_domain(p) for k, p in zip(letters, parts, strict=False)
    )
    return frozenset().union(*found)


@remembered
def free_names(node):
    return _names(node, free_names)


@remembered
def names_outside_laws(node):
    if head(node) in ABOUT_LAWS or (head(node) == "Expect" and len(node.args) == 1):
        return frozenset()
    return _names(node, names_outside_laws)


@remembered
def is_quantified(node):
    if isinstance(node, ast.BoolOp):
        return any(map(is_quantified, node.values))
    return is_quantified(node.operand) if isinstance(node, ast.UnaryOp) else head(node) in QUANTIFIERS


@remembered
def spelling(node):
    return ast.unparse(node)
