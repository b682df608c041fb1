"""Reading domains, whose brackets do not pair as Python's do."""

from __future__ import annotations

import re
from collections.abc import Callable

from proofkit.language import tree
from proofkit.language.errors import InputError
from proofkit.language.tree import INFINITY, MINUS_INFINITY, REAL, Call, Domain, Expr, call

_FORMS = (
    "real, int, an interval such as [0, 1) or (0, oo), int [1, oo), vector(n), matrix(m, n), symmetric(n), "
    "psd(n), pd(n), random([0, 1]), gaussian(d), iid(n, [0, 1]), seq(0, T, real) "
    "or function(vector(d), convex)"
)
_SHAPE = re.compile(r"\s*([A-Za-z_ℝℤ]*)\s*(?:([\[(])(.*)([\])]))?\s*", re.DOTALL)
_ALIASES = {"reals": "real", "ℝ": "real", "integer": "int", "ℤ": "int"}
_MAX_LENGTH = 2_000


def read_domain(text: str, read_end: Callable[[str], Expr]) -> Domain:
    if len(text) > _MAX_LENGTH:
        raise InputError(f"a domain has {len(text):,} characters; the limit is {_MAX_LENGTH:,}")
    try:
        return _domain(text, read_end, nesting=0)
    except InputError as error:
        raise InputError(f"in the domain {text.strip()!r}, {error}") from None


def _domain(text: str, read_end: Callable[[str], Expr], nesting: int) -> Domain:
    name, brackets, parts = _split(text)

    def size(part: str) -> Expr:
        if (value := read_end(part)) in (INFINITY, MINUS_INFINITY):
            raise InputError(f"`{part.strip()}` must be finite")
        return value

    def values(part: str, *allowed: str) -> Domain:
        inner = _domain(part, read_end, nesting + 1) if nesting < 2 else call("")
        if inner.op not in (*tree.INTERVALS, *allowed):
            raise InputError(f"`{name}` cannot take `{part.strip()}`")
        return inner

    match name, brackets, parts:
        case "real", "", []:
            return REAL
        case "int", "", []:
            return call("int", REAL)
        case "" | "real" | "int", _, [low, high]:
            interval = _interval(brackets, read_end(low), read_end(high))
            return call("int", interval) if name == "int" else interval
        case _, "()", _ if tree.ARRAYS.get(name, name == "gaussian") == len(parts):
            return call(name, *map(size, parts))
        case "random", "()", [inner]:
            return call(name, values(inner, "int", *tree.ARRAYS))
        case "iid", "()", [count, inner]:
            return call(name, size(count), values(inner, "int", *tree.ARRAYS))
        case "seq", "()", [first, last, inner] if (end := read_end(last)) != MINUS_INFINITY:
            return call(name, size(first), end, values(inner, "int", *tree.ARRAYS))
        case "function", "()", [inner, *classes] if (
            argument := values(inner, "vector")
        ).op == "vector" or argument == REAL:
            return call(name, argument, *(_function_class(part, size) for part in classes))
    raise InputError(f"expected {_FORMS}")


def _interval(brackets: str, low: Expr, high: Expr) -> Domain:
    if low == INFINITY or high == MINUS_INFINITY:
        raise InputError("the lower end comes first")
    opening = "(" if low == MINUS_INFINITY else brackets[0]
    return call(opening + (")" if high == INFINITY else brackets[1]), low, high)


def _function_class(text: str, read_constant: Callable[[str], Expr]) -> Call:
    name, _, parts = _split(text)
    if tree.CLASSES.get(name) != len(parts):
        raise InputError("a function is convex, smooth(L), strongly_convex(mu) or lipschitz(G)")
    return call(name, *map(read_constant, parts))


def _split(text: str) -> tuple[str, str, list[str]]:
    """The leading word, the outer brackets, and what stands between their commas."""
    match = _SHAPE.fullmatch(text.strip())
    if match is None:
        raise InputError(f"expected {_FORMS}")
    name = _ALIASES.get(match[1], match[1])
    if match[2] is None:
        return name, "", []
    parts, depth = [""], 0
    for character in match[3]:
        depth += (character in "([") - (character in ")]")
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return name, match[2] + match[4], parts
