"""What a bound on a supremum, or the choice of a minimiser, says of each member of its set."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from proofkit.formats.latex.manuscript import FORMULA
from proofkit.reader.links import Link, Side
from proofkit.reader.terms import SCALAR, Term, substituted, walk

_CHOSEN = {r"\mathrm{argmin}": r"\min", r"\mathrm{argmax}": r"\max"}
_SIDES = {"sup": {"<=": 0, "<": 0, ">=": 1, ">": 1}, "inf": {"<=": 1, "<": 1, ">=": 0, ">": 0}}
_EXTREME = re.compile(r"\\(?:mathrm\{arg)?(?:min|max|sup|inf)(?![a-z])")
_SUBJECT_TO = r"s\.t\.|subject ?to|such ?that"
_IN_WORDS = re.compile(rf"[,\s]*(?:{_SUBJECT_TO}|over\b|among\b|(?:under|with) the constraint)")

RangedVariable = tuple[Term, tuple[Term, ...]]  # a variable, with its two ends or its set
General = tuple[Term, tuple[RangedVariable, ...]]  # a relation, and the variables for which it holds


def with_value_for_point(link: Link) -> Link | None:
    """`x = argmin f` as `x = min f`, which says nothing true, but can be read."""
    first = link.right.lexemes[0] if link.right.lexemes else None
    if first is None or first.text not in _CHOSEN or link.sign not in ("=", ":=", r"\in"):
        return None
    if has_a_constraint_apart(link):
        return None
    return replace(
        link, sign="=", right=Side([first._replace(text=_CHOSEN[first.text]), *link.right.lexemes[1:]])
    )


def has_a_constraint_apart(link: Link) -> bool:
    """As in `min f(x) subject to g(x) ≤ 0`: the scripts alone do not give the set."""
    if link.position < 0 or not _EXTREME.match(link.right.tex):
        return False
    printed = "".join(token.text for token in link.sentence.formulas[link.index].tokens)
    is_in_its_formula = re.search(_SUBJECT_TO, printed) and not re.search(_SUBJECT_TO, link.tex)
    return bool(is_in_its_formula or _IN_WORDS.match(link.sentence.words.split(FORMULA)[link.index + 1]))


def _opened(extreme: Term, value: Term | None = None) -> General | None:
    """Its body at a value, or at a new variable."""
    uses = {part for part in walk(extreme.args[0]) if part.op == "bound" and part.name == extreme.name}
    if len(uses) != 1 or any(part.form.startswith("@") for part in walk(extreme)):
        return None
    (bound,) = uses
    value = value or Term("symbol", name=f"#{bound.name}", shape=bound.shape)
    return (
        (substituted(extreme.args[0], {bound: value}), ((value, extreme.args[1:]),))
        if value.shape == bound.shape
        else None
    )


def _ordered(op: str, member: Term, extreme: Term) -> Term:
    return Term("relation", (member, extreme), "<=" if op == "sup" else ">=", shape=SCALAR)


def of_bound(fact: Term, sides: Sequence[int] = (0, 1)) -> Iterator[General]:
    """From sup f <= c, f(x) <= c for each x."""
    for at in sides:
        side = fact.args[at]
        if side.op in _SIDES and (fact.name == "==" or _SIDES[side.op].get(fact.name) == at):
            body, variables = side, tuple[RangedVariable, ...]()
            while body.op == side.op and (opened := _opened(body)):
                body, variables = opened[0], variables + opened[1]
            if variables:
                yield _ordered(side.op, body, fact.args[1 - at]), variables


def of_choice(point: Term, extreme: Term) -> Iterator[General]:
    """From x = argmin f, f(x) <= f(y) for each y, and f(x) = min f."""
    best, other = (_opened(extreme, value) if extreme.op in _SIDES else None for value in (point, None))
    if best and other:
        yield _ordered(extreme.op, other[0], best[0]), other[1]
        yield Term("relation", (extreme, best[0]), "==", shape=SCALAR), ()
