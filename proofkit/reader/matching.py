"""Finds the values of a fact's variables at which it speaks of a given term."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from fractions import Fraction
from functools import lru_cache

from proofkit.reader.terms import (
    BINDERS,
    INCREMENT,
    SCALAR,
    SEALED,
    Term,
    base_letter,
    joined,
    key,
    loose,
    negated,
    number,
    renamed,
    stems,
    substituted,
    value_of,
    walk,
)

Values = dict[Term, Term]


@lru_cache(maxsize=2**12)
def offset(index: Term) -> tuple[Term | None, Fraction]:
    """`t + 1` as t and 1."""
    parts = index.args if index.op == "add" else (index,)
    rest = [part for part in parts if value_of(part) is None]
    return joined("add", rest) if rest else None, sum(filter(None, map(value_of, parts)), Fraction(0))


def shifted(index: Term, by: Fraction) -> Term:
    base, constant = offset(index)
    total = constant + by
    amount = number(total) if total >= 0 else negated(number(-total))
    return amount if base is None else joined("add", (base, amount)) if total else base


def tidied(term: Term) -> Term:
    """With `t - 1 + 1` as `t` in every index."""
    args = tuple(map(tidied, term.args))
    if term.op == "symbol":
        args = tuple(
            shifted(joined("add", arg.args), Fraction(0)) if _has_numbers(arg) else arg for arg in args
        )
    return term.with_args(args)


def _has_numbers(term: Term) -> bool:
    return term.op == "add" and any(value_of(part) is not None or part.op == "add" for part in term.args)


def match(
    pattern: Term, term: Term, variables: Collection[Term], values: Values | None = None
) -> Values | None:
    found = dict(values or {})
    return found if _match(pattern, term, variables, found) else None


def _match(pattern: Term, term: Term, variables: Collection[Term], found: Values) -> bool:
    if pattern in variables:
        return pattern.shape == term.shape and key(found.setdefault(pattern, term)) == key(term)
    if pattern.op == "add" and (parts := offset(pattern))[0] in variables and term.shape == SCALAR:
        value = shifted(term, -parts[1])
        return _match(parts[0], value, variables, found) and not (value_of(value) or 0) < 0  # type: ignore[arg-type]
    if (pattern.op, pattern.form, len(pattern.args)) != (term.op, term.form, len(term.args)):
        return False
    if pattern.op in BINDERS:
        before = set(found)
        term = term.with_args((renamed(term.args[0], term.name, pattern.name), *term.args[1:]))
        fits = all(_match(a, b, variables, found) for a, b in zip(pattern.args, term.args, strict=True))
        return fits and not any(pattern.name in loose(found[new]) for new in found.keys() - before)
    return (pattern.name == term.name or term.op == "eye") and all(
        _match(a, b, variables, found) for a, b in zip(pattern.args, term.args, strict=True)
    )


def instance(term: Term, values: Mapping[Term, Term]) -> Term | None:
    """None if a variable also occurs in a way that its value cannot take the place of."""
    changed = tuple((old, new) for old, new in values.items() if old != new)
    return _instance(term, changed) if changed else term


@lru_cache(maxsize=2**12)
def _instance(term: Term, pairs: tuple[tuple[Term, Term], ...]) -> Term | None:
    changed = dict(pairs)
    names = {old.name: new for old, new in changed.items() if old.is_plain}
    disguised = {
        base_letter(old.name) for old in changed if not old.is_plain or base_letter(old.name) != old.name
    }
    for part in walk(term):
        if part.op == "mean" and any(stems(new) & set(part.name.split()) for new in changed.values()):
            return None
        if part.form == SEALED and any(arg.name in disguised for arg in part.args):
            return None
        if part.name.startswith(INCREMENT) and base_letter(part.name.removeprefix(INCREMENT)) in names:
            return None
        is_member = part.op == "symbol" and part not in changed and base_letter(part.name) in names
        is_same = is_member and (part.name in names or part.name.startswith(r"\nabla"))
        if is_same and not names[base_letter(part.name)].is_plain:
            return None
    return tidied(_restemmed(term, changed, names))


def _restemmed(term: Term, values: Mapping[Term, Term], names: Mapping[str, Term]) -> Term:
    """Where f stands for g, f(x) stands for g(x)."""

    def visit(part: Term) -> Term:
        if part in values:
            return part
        args, letter = tuple(map(visit, part.args)), base_letter(part.name)
        if part.op == "symbol" and letter in names and part.name.endswith(letter) and part.form != SEALED:
            return Term(
                "symbol", args, part.name.removesuffix(letter) + names[letter].name, part.form, part.shape
            )
        return part.with_args(args)

    return substituted(visit(term), values)
