"""How a paper uses each letter, counted from its notation alone. This is the evidence for `phrasing`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from proofkit.reader.syntax.parser import Notation

Tally = Counter[tuple[str, str]]  # by role and letter
_SET_SIGNS = (r"\in", r"\notin", r"\subset", r"\subseteq", r"\cup", r"\cap", r"\setminus")


def base_of(factor: Notation) -> Notation:
    return factor.parts[0] if factor.kind == "scripted" else factor


def scripts_of(factor: Notation) -> list[tuple[str, Notation | None]]:
    """Each `_`, `^`, `'` or `!` on it, with what follows that sign."""
    parts = factor.parts[1:] if factor.kind == "scripted" else ()
    return [
        (part.text, parts[at + 1].parts[1] if part.kind == "SCRIPT" else None)
        for at, part in enumerate(parts)
        if part.kind != "argument"
    ]


def inside(group: Notation) -> Notation | None:
    """What a bracket or an argument holds."""
    return group.parts[1] if len(group.parts) == 3 else None


def opening(factor: Notation) -> str:
    base = base_of(factor)
    return base.parts[0].text if base.kind == "bracket" else ""


def bracketed(items: Sequence[Notation], mark: str = "[") -> Notation:
    held, closing = Notation("row", "", tuple(items)), {"(": ")", "[": "]"}[mark]
    return Notation("bracket", "", (Notation("OPEN", mark), held, Notation("CLOSE", closing)))


def letter_of(factor: Notation) -> str:
    """A letter with a subscript is often another thing than the bare one."""
    return base_of(factor).text + "_" * any(sign == "_" for sign, _ in scripts_of(factor))


def is_argument_list(bracket: Notation) -> bool:
    """No one writes a factor as `(x)` or `(x, y)`."""
    held = inside(base_of(bracket))
    if held is None or held.kind in (
        "items",
        "relation",
        "statement",
        "LETTER",
        "NUMBER",
        "MARK",
        "WORD",
        "BLOB",
    ):
        return True
    is_power = any(sign == "^" and top and top.kind == "NUMBER" for sign, top in scripts_of(held))
    return held.kind == "scripted" and base_of(held).kind == "LETTER" and not is_power


def is_its_own_transpose(item: Notation, bracket: Notation) -> bool:
    """In W^t (W^t)^T, the brackets only keep two superscripts apart."""
    held = inside(base_of(bracket))
    is_transposed = any(top and top.text in (r"\top", "T", r"\mathrm{T}") for _, top in scripts_of(bracket))
    return is_transposed and held is not None and base_of(held) == base_of(item)


def _is_an_activation(item: Notation, bracket: Notation) -> bool:
    """As in σ(w·x): a factor that is one product needs no brackets."""
    held = inside(bracket) if bracket.kind == "bracket" else None
    is_product = held is not None and held.kind == "row" and all(part.kind != "SIGN" for part in held.parts)
    return item.text in (r"\sigma", r"\phi", r"\varphi", r"\psi", r"\ell") and is_product


def _is_transposed_by_a_prime(item: Notation, following: Sequence[Notation]) -> bool:
    """As in X'X and x'Ax."""
    if base_of(item).kind != "LETTER" or ("'", None) not in scripts_of(item) or not following:
        return False
    is_matrix = re.match(r"(?:\\\w+\{)*\\?[A-Z]", base_of(following[0]).text)
    twin = following[-1] if is_matrix and base_of(following[0]).text != base_of(item).text else following[0]
    return letter_of(twin) == letter_of(item) and ("'", None) not in scripts_of(twin)


def tally(sides: Iterable[Notation]) -> Tally:
    found: Tally = Counter()
    for side in sides:
        _count(side, found)
    return found


def _count(node: Notation, found: Tally, multiplied: bool = False) -> None:
    if node.kind == "row":
        _count_row(node.parts, found)
        return
    base = base_of(node)
    if base.kind in ("LETTER", "WORD"):
        tops = [top for sign, top in scripts_of(node) if sign == "^" and top]
        found["seen", letter_of(node)] += 1
        if tops and [leaf.text for leaf in tops[0].leaves()] == ["-", "1"]:
            found["inverted", letter_of(node)] += 1
        if tops and tops[0].text in ("1", "*"):
            found["numbered above" if tops[0].text == "1" else "starred", base.text] += 1
        for below in (top for sign, top in scripts_of(node) if sign == "_" and top):
            found.update(("index", leaf.text) for leaf in below.leaves() if leaf.text in ("i", "j"))
        if tops and tops[0].text in ("0", "1"):
            found["indexed above", base.text] += 1
        elif not tops or tops[0].kind == "NUMBER":
            found["bare", letter_of(node)] += 1
        if multiplied or (tops and tops[0].kind == "NUMBER" and tops[0].text not in "01"):
            found["factor", letter_of(node)] += 1
    if opening(node) == r"\|" and any(
        sign == "_" and top and top.text == "*" for sign, top in scripts_of(node)
    ):
        found["dual norm", ""] += 1
    if node.kind in ("relation", "union"):
        for sign, member in zip(node.parts[1::2], node.parts[2::2], strict=True):
            if sign.text in _SET_SIGNS:
                found["set", letter_of(member)] += 1
    for part in node.parts[1:] if node.kind == "scripted" and base.kind in ("LETTER", "WORD") else node.parts:
        if part.kind == "argument" and (held := inside(part)):
            _count(held, found, multiplied=node.kind == "fraction")
        elif not part.kind.isupper() or part.kind in ("LETTER", "WORD"):
            _count(part, found)


def _count_row(parts: Sequence[Notation], found: Tally) -> None:
    for at, part in enumerate(parts):
        if part.kind in ("SIGN", "TIMES"):
            continue
        before = parts[at - 1] if at else None
        after = parts[at + 1] if at + 1 < len(parts) else None
        bracketed = after is not None and opening(after) in ("(", "[")
        differentiated = before is not None and base_of(before).text == r"\nabla"
        bracketed = bracketed and not (after and is_its_own_transpose(part, after))
        if base_of(part).kind == "LETTER" and (
            differentiated
            or (after and bracketed and (is_argument_list(after) or _is_an_activation(part, after)))
        ):
            found["called", letter_of(part)] += 1
        if after and bracketed and any(leaf.text == base_of(part).text for leaf in after.leaves()):
            found["factor", letter_of(part)] += base_of(part).text not in "fgh"
        if part.text == r"\Delta" and after and base_of(after).kind == "LETTER":
            found["before a letter", part.text] += 1
        if _is_transposed_by_a_prime(part, parts[at + 1 : at + 3]):
            found["prime transposes", ""] += 1
        if part.text == r"\pi" and [other.text for other in parts[:at]] == ["1", "-"] and after is None:
            found["variable", part.text] += 1
        neighbours = [
            other
            for other in (before, after)
            if other is not None
            and other.kind != "SIGN"
            and base_of(other).kind != "WORD"
            and other.text != r"\circ"
        ]
        with_number = len(parts) == 3 and "NUMBER" in (parts[0].kind, parts[2].kind)
        _count(part, found, multiplied=bool(neighbours or with_number) and not (bracketed or differentiated))


@dataclass(frozen=True)
class Conventions:
    """What a paper's words say of all its formulas."""

    log_bases: tuple[str, ...] = ("e",)  # those that `\log` may have
    general_norm: bool = False  # a bare norm may be other than Euclidean
    matrix_norms: tuple[str, ...] = ("op", "F")
    has_entropy: bool = False
    has_densities: bool = False  # so an entropy may be a differential one

    @staticmethod
    def of(words: str, letters: Tally) -> Conventions:
        binary = re.search(
            r"(?i)\blog[^.]{0,80}\bbase[- ](?:2|two|\$)|binary logarithm|base[- ](?:2|two|\$) log", words
        )
        natural = re.search(r"(?i)natural log|\bnats\b", words)
        has_entropy = len(re.findall(r"(?i)\bentropy|mutual information", words)) > 2
        beside_ln = letters["seen", r"\ln"] > 0 and not letters["seen", r"\log_"]
        in_bits = has_entropy and re.search(r"\bbits\b", words)
        in_doubt = binary or (not natural and (beside_ln or in_bits))
        spectral = re.search(r"(?i)(?:spectral|operator)[- ]norm", words)
        return Conventions(
            ("2",) if binary and in_bits and not natural else ("e", "2") if in_doubt else ("e",),
            matrix_norms=("op",) if spectral and letters["seen", "F"] else ("op", "F"),
            has_entropy=has_entropy,
            has_densities=bool(
                re.search(r"(?i)differential entrop|continuous random|densit(?:y|ies)", words)
            ),
        )


@dataclass(frozen=True)
class Usage:
    """The evidence at one place: from the formula itself, then its proof, then the whole paper."""

    tallies: Sequence[Tally] = ()
    conventions: Conventions = Conventions()
    declared: dict[str, str] = field(default_factory=dict)  # "called" or "factor", by letter

    def count(self, role: str, letter: str, depth: int | None = None) -> int:
        return sum(found[role, letter] for found in self.tallies[:depth])

    def is_factor(self, letter: str) -> bool:
        """Whether `a(b + c)` is surely a product."""
        if letter in self.declared:
            return self.declared[letter] == "factor"
        if self.count("function", letter, 2) or self.count("operator", letter, 2):
            return False
        if self.count("operator", letter) and not self.count("factor", letter, 1):
            return False
        for depth, found in enumerate(self.tallies):
            called, factor = found["called", letter], found["factor", letter]
            if called or factor:
                near = self.count("called", letter, 2)
                is_mostly_called = depth > 0 and self.count("called", letter) > self.count("factor", letter)
                return factor > 4 * called if depth > 1 else not (near or is_mostly_called)
        return False

    def is_complex(self, node: Notation | None) -> bool:
        """Whether it holds a complex number, or an i that multiplies and is nowhere an index."""
        letters = {leaf.text for leaf in node.leaves()} - self.declared.keys() if node else set()
        units = letters & ({"i", "j"} if r"\omega" in letters else {"i"})
        return any(self.count("complex", letter, 2) for letter in letters) or any(
            self.count("factor", unit, 1) and not self.count("index", unit, 2) for unit in units
        )

    def is_called(self, letter: str) -> bool:
        return self.declared.get(letter) == "called" or self.count("called", letter) > 0
