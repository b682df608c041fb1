"""Claims as Python's own syntax trees, with exact numbers, and what can be read off them."""

import ast
import re
from functools import lru_cache

from gmpy2 import mpq

QUANTIFIERS = ("All", "Exists")
STATISTICS = ("Expect", "Var", "Prob")
ABOUT_LAWS = ("Cov", "independent", "known", "information", "lesssim", "At", "Vanishes", "Tight")
BINDERS = ("Sum", "Product", "Integral", "Lebesgue", "Limit", "FromAbove", "Diff", "Sup", "Inf", "Max", "Min")
BINDERS += ("Family", "Map", "Limsup", "Vanishes", "Tight", *STATISTICS, *QUANTIFIERS)


def _requoted(text):
    """Domains nest within the same quotes. One opens after a comma, and the outermost become double."""
    depth = 0

    def quote(match):
        nonlocal depth
        opens = match[1] is not None
        depth += 1 if opens else -1
        return (match[1] or "") + ('"' if depth == opens else "'")

    return text if '"' in text else re.sub(r"(,\s*)?'", quote, text)


def parsed(text):
    return ast.parse(_requoted(text.strip()), mode="eval").body


@lru_cache(maxsize=5000)
def read(text):
    text = _requoted(text.strip())
    root = parsed(text)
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
    return getattr(node.func, "id", None) or getattr(node.func, "attr", None)


def items(node):
    return node.elts if isinstance(node, ast.Tuple) else [node]


def _clauses(node):
    if head(node) not in BINDERS:
        return []
    return [arg for arg in node.args[1:] if isinstance(arg, ast.Tuple) or head(node) == "Diff"]


@remembered
def bound_names(node):
    return [name.id for clause in _clauses(node) for name in items(items(clause)[0])]


def _names(node, below):
    if isinstance(node, ast.Name):
        return frozenset([node.id])
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return names_in_domain(node.value)
    if bound := bound_names(node):
        outside = (part for clause in _clauses(node) for part in items(clause)[1:] or [clause])
        inside = frozenset().union(*map(below, [node.args[0], *node.keywords]))
        return frozenset().union(*map(below, outside), inside - set(bound))
    return frozenset().union(*map(below, ast.iter_child_nodes(node)))


def names_in_domain(text):
    """Every word of it, which is more than its variables."""
    return frozenset(re.findall(r"(?<![\w.])[^\W\d]\w*", text))


@remembered
def free_names(node):
    return _names(node, free_names)


@remembered
def names_outside_laws(node):
    """Those whose values at the outcome may matter."""
    if head(node) in STATISTICS and not bound_names(node):
        return frozenset().union(*map(names_outside_laws, node.keywords))
    return frozenset() if head(node) in ABOUT_LAWS else _names(node, names_outside_laws)


@remembered
def is_quantified(node):
    if isinstance(node, ast.BoolOp):
        return any(map(is_quantified, node.values))
    if isinstance(node, ast.UnaryOp):
        return is_quantified(node.operand)
    return head(node) in (*QUANTIFIERS, "lesssim")


@remembered
def spelling(node):
    return ast.unparse(node).replace('"', "'").replace("\\", "")
