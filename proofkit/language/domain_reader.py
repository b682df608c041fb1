"""Reading domains, whose brackets do not pair as Python's do."""

from __future__ import annotations

import re
from collections.abc import Callable

from proofkit.language.domains import (
    REAL,
    Anything,
    Arrays,
    Copies,
    Domain,
    Ends,
    FunctionClass,
    Functions,
    Gaussian,
    Integers,
    Interval,
    Partial,
    Random,
    Sequences,
)
from proofkit.language.errors import InputError
from proofkit.language.tree import INFINITE, INFINITY, MINUS_INFINITY, Expr

_FORMS = (
    "real, int, an interval such as [0, 1) or (0, oo), int [1, oo), vector(n), matrix(m, n), symmetric(n), "
    "psd(n), pd(n), random([0, 1]), gaussian(d), iid(n, [0, 1]), seq(0, T, real) "
    "or function(vector(d), convex)"
)
_SHAPE = re.compile(r"\s*([A-Za-z_ℝℤ]*)\s*(?:([\[(])(.*)([\])]))?\s*", re.DOTALL)
_ALIASES = {"reals": "real", "ℝ": "real", "integer": "int", "ℤ": "int"}
_MAX_LENGTH = 2_000


def read_domain(text: str, read_end: Callable[[str], Expr], for_axiom: bool = False) -> Domain:
    if len(text) > _MAX_LENGTH:
        raise InputError(f"a domain has {len(text):,} characters; the limit is {_MAX_LENGTH:,}")
    try:
        return (_schematic if for_axiom else _domain)(text, read_end)
    except InputError as error:
        raise InputError(f"in the domain {text.strip()!r}, {error}") from None


def _domain(text: str, read_end: Callable[[str], Expr], nesting: int = 0) -> Domain:
    name, brackets, parts = _split(text)

    def size(part: str) -> Expr:
        if (value := read_end(part)) in INFINITE:
            raise InputError(f"`{part.strip()}` must be finite")
        return value

    def values(part: str) -> Domain:
        inner = _domain(part, read_end, nesting + 1) if nesting < 2 else None
        if not isinstance(inner, Interval | Integers | Arrays):
            raise InputError(f"`{name}` cannot take `{part.strip()}`")
        return inner

    match name, brackets, parts:
        case "real", "", []:
            return REAL
        case "int", "", []:
            return Integers(name, (REAL,))
        case "" | "real" | "int", _, [low, high]:
            ends = read_end(low), read_end(high)
            if ends[0] == INFINITY or ends[1] == MINUS_INFINITY:
                raise InputError("the lower end comes first")
            return Integers(name, (Interval(brackets, ends),)) if name == "int" else Interval(brackets, ends)
        case _, "()", _ if Arrays.SIZES.get(name) == len(parts):
            return Arrays(name, tuple(map(size, parts)))
        case "gaussian", "()", [count]:
            return Gaussian(name, (size(count),))
        case "random", "()", [inner]:
            return Random(name, (values(inner),))
        case "iid", "()", [count, inner]:
            return Copies(name, (size(count), values(inner)))
        case "seq", "()", [first, last, inner] if (end := read_end(last)) != MINUS_INFINITY:
            return Sequences(name, (size(first), end, values(inner)))
        case "function", "()", [inner, *classes] if (
            argument := values(inner)
        ).op == "vector" or argument == REAL:
            return Functions(name, (argument, *(_function_class(part, size) for part in classes)))
    raise InputError(f"expected {_FORMS}")


def _schematic(text: str, read_end: Callable[[str], Expr]) -> Domain:
    """A domain, or one of the further kinds over which an axiom may range."""
    match _split(text):
        case "value", "", []:
            return Anything("value")
        case "end", "()", infinities:
            return Ends("end", tuple(map(read_end, infinities)))
        case "partial", "()", parts:
            return Partial("partial", tuple(_schematic(part, read_end) for part in parts))
        case "random", "()", [inner]:
            return Random("random", (_schematic(inner, read_end),))
        case "iid", "()", [count, inner]:
            return Copies("iid", (read_end(count), _schematic(inner, read_end)))
    return _domain(text, read_end)


def _function_class(text: str, read_constant: Callable[[str], Expr]) -> FunctionClass:
    name, _, parts = _split(text)
    if FunctionClass.CONSTANTS.get(name) != len(parts):
        raise InputError("a function is convex, smooth(L), strongly_convex(mu) or lipschitz(G)")
    return FunctionClass(name, tuple(map(read_constant, parts)))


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
