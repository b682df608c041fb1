"""Reading domains, whose brackets do not pair as Python's do."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

from proofkit.language.domains import (
    REAL,
    SIZES,
    Anything,
    Arrays,
    ConvexSets,
    Copies,
    Domain,
    Ends,
    Filtrations,
    FunctionClass,
    Functions,
    Gaussian,
    Integers,
    Interval,
    Knowledge,
    Laws,
    Maps,
    Named,
    Partial,
    Random,
    Sequences,
    Sets,
    named,
)
from proofkit.language.errors import InputError
from proofkit.language.tokens import NAME, normal_name
from proofkit.language.tree import INFINITE, INFINITY, MINUS_INFINITY, Expr

_USAGE = {
    "real": "real",
    "int": "int [1, oo)",
    **{name: f"{name}({'m, n' if count == 2 else 'n'})" for name, count in Arrays.SIZES.items()},
    "set": "set",
    "convex_set": "convex_set(d)",
    "seq": "seq(0, T, real)",
    "sizes": "sizes",
    "map": "map(H, [0, 1])",
    "function": "function(vector(d), convex)",
    "law": "law(H)",
    "random": "random([0, 1])",
    "iid": "iid(n, [0, 1])",
    "gaussian": "gaussian(d)",
    "filtration": "filtration",
}
_FORMS = f"an interval such as [0, 1) or (0, oo), a declared set, {', '.join(_USAGE.values())}"
_CLASSES = (
    "convex, concave, increasing, decreasing, differentiable, smooth(L), strongly_convex(mu) or lipschitz(G)"
)
_WORD = re.compile(f"(?:{NAME})?")
_ALIASES = {"reals": "real", "integer": "int"}
_LETTERS = {"R": "R", "Z": "Z", "N": "N", "ℝ": "R", "ℤ": "Z", "ℕ": "N"}
_POWER = re.compile(r"(?:\^|\*\*)\s*(?:\((.+)\)|\{(.+)\}|(\w+))|([⁰¹²³⁴⁵⁶⁷⁸⁹]+)")
_BY = re.compile(r"×|(?<=\w) x (?=\w)")  # between the sizes of a matrix
WORDS = frozenset((*_USAGE, *_ALIASES, "value", "end", "partial"))  # which no variable hides in a domain
_MAX_LENGTH, _MAX_NESTING = 2_000, 20


@dataclass(frozen=True)
class DomainReader:
    read_end: Callable[[str], Expr]
    names: Collection[str]
    later: Collection[str] = ()  # declared too, so that none of them is short for a domain
    for_axiom: bool = False

    def read(self, text: str) -> Domain:
        if len(text) > _MAX_LENGTH:
            raise InputError(f"a domain has {len(text):,} characters; the limit is {_MAX_LENGTH:,}")
        try:
            return self._domain(text, 0)
        except InputError as error:
            raise error.within(f"in the domain {text.strip()!r}") from None

    def _size(self, text: str) -> Expr:
        if (value := self.read_end(text)) in INFINITE:
            raise InputError(f"`{text.strip()}` must be finite")
        return value

    def _domain(self, text: str, nesting: int, or_law: bool = False) -> Domain:
        if nesting > _MAX_NESTING:
            raise InputError(f"it is nested too deeply; the limit is {_MAX_NESTING} levels")
        name, brackets, parts = _split(text)
        if name in _LETTERS and name not in self.names and name not in self.later:
            return self._by_letter(_LETTERS[name], text.strip()[1:].strip())

        def inner(part: str) -> Domain:
            return self._domain(part, nesting + 1)

        def values(part: str, or_law: bool = False) -> Domain:
            domain = self._domain(part, nesting + 1, or_law)
            if any(isinstance(node, Random | Filtrations | Sets | ConvexSets) for node in _parts(domain)):
                raise InputError(f"`{name}` cannot take `{part.strip()}`, which holds no plain values")
            return domain

        match name, brackets, parts:
            case "real", "", []:
                return REAL
            case "int", "", []:
                return Integers(name, (REAL,))
            case "" | "real" | "int", _, [low, high]:
                ends = self.read_end(low), self.read_end(high)
                if ends[0] == INFINITY or ends[1] == MINUS_INFINITY:
                    raise InputError("the lower end comes first")
                return (
                    Integers(name, (Interval(brackets, ends),)) if name == "int" else Interval(brackets, ends)
                )
            case _, "()", _ if Arrays.SIZES.get(name) == len(parts):
                return Arrays(name, tuple(map(self._size, parts)))
            case "sizes", "", []:
                return SIZES
            case "set", "", []:
                return Sets(name)
            case "convex_set", "()", [size]:
                return ConvexSets(name, (self._size(size),))
            case "seq", "()", [first, last, part] if (end := self.read_end(last)) != MINUS_INFINITY:
                return Sequences(name, (self._size(first), end, inner(part)))
            case "map", "()", [*arguments, part] if arguments:
                return Maps(name, (*map(values, arguments), inner(part)))
            case "function", "()", [part, *classes]:
                if not isinstance(argument := inner(part), Interval | Named) and argument.op != "vector":
                    raise InputError(
                        "a function takes an interval, vector(d) or a convex set; write map(D, real)"
                    )
                return Functions(name, (argument, *map(self._function_class, classes)))
            case "law", "()", [part]:
                return Laws(name, (values(part),))
            case "random", "()", [part]:
                return Random(name, (values(part, or_law=True),))
            case "iid", "()", [count, part]:
                return Copies(name, (self._size(count), values(part, or_law=True)))
            case "gaussian", "()", [_] | [_, _]:
                return Gaussian(name, tuple(map(self._size, parts)))
            case "filtration", "", []:
                return Filtrations(name)
            case "value", "", [] if self.for_axiom:
                return Anything(name)
            case "information", "", [] if self.for_axiom:
                return Knowledge(name)
            case "end", "()", _ if self.for_axiom:
                return Ends(name, tuple(map(self.read_end, parts)))
            case "partial", "()", _ if self.for_axiom:
                return Partial(name, tuple(map(inner, parts)))
            case "", "()", [term]:
                return named(self._size(term))
        if normal_name(name) in self.names or (or_law and name not in _USAGE):
            return named(self._size(text))
        raise InputError(f"write it as in {_USAGE[name]}" if name in _USAGE else f"expected {_FORMS}")

    def _by_letter(self, letter: str, rest: str) -> Domain:
        if letter == "N":
            raise InputError(
                "the natural numbers may start at 0 or at 1; write `int [0, oo)` or `int [1, oo)`"
            )
        if not rest or rest[0] in "([":
            return self._domain(("real" if letter == "R" else "int") + rest, 0)
        if letter == "R" and (power := _POWER.fullmatch(rest)):
            sizes = _BY.split(power[1] or power[2] or power[3] or normal_name(power[4]), maxsplit=1)
            return Arrays("vector" if len(sizes) == 1 else "matrix", tuple(map(self._size, sizes)))
        raise InputError("write `R`, `Z`, `R^d` or `R^(m×n)`, or an interval such as [0, oo) or (0, oo)")

    def _function_class(self, text: str) -> FunctionClass:
        name, brackets, parts = _split(text)
        if FunctionClass.CONSTANTS.get(name) != len(parts) or brackets not in ("", "()"):
            raise InputError(f"a function is {_CLASSES}")
        return FunctionClass(name, tuple(map(self._size, parts)))


def _parts(domain: Domain) -> list[Domain]:
    return [domain, *(part for arg in domain.args if isinstance(arg, Domain) for part in _parts(arg))]


def _split(text: str) -> tuple[str, str, list[str]]:
    """The leading word, the brackets around all the rest, and what stands between their commas.

    The brackets are "?" if the rest has any other form.
    """
    text = text.strip()
    word = match[0] if (match := _WORD.match(text)) else ""
    name, rest = _ALIASES.get(word, word), text[len(word) :].lstrip()
    if not rest:
        return name, "", []
    if rest[0] not in "([" or rest[-1] not in ")]":
        return name, "?", []
    commas, depth = [0], 0
    for position, character in enumerate(rest[1:-1], 1):
        if (depth := depth + (character in "([") - (character in ")]")) < 0:
            return name, "?", []
        if character == "," and depth == 0:
            commas.append(position)
    return name, rest[0] + rest[-1], [rest[a + 1 : b] for a, b in zip(commas, [*commas[1:], -1], strict=True)]
