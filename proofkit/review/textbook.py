"""What standard notation implies by itself: of suprema, sums, norms, entries and entropies."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, islice, product

from proofkit.reader.matching import offset, shifted, tidied
from proofkit.reader.ranges import UNSTATED
from proofkit.reader.terms import (
    ONE,
    SCALAR,
    SEALED,
    ZERO,
    Term,
    atoms,
    call,
    is_joint_entropy,
    joined,
    joint_entropy,
    key,
    loose,
    negated,
    relation,
    substituted,
    value_of,
    visible,
    walk,
)
from proofkit.reader.usage import Conventions
from proofkit.review import extremes

MAX_TERMS = 8  # of one kind in a step


def implied_by(
    step: Term, conventions: Conventions, dimension_of: Callable[[Term], str]
) -> Iterator[extremes.General]:
    parts = list(dict.fromkeys(visible(step)))
    for extreme in islice((part for part in parts if part.op in ("sup", "inf")), MAX_TERMS):
        yield from extremes.of_bound(relation("==", extreme, extreme), sides=(0,))
    for total in islice((part for part in parts if part.op == "sum"), MAX_TERMS):
        if (ends := _telescoped(total)) is not None:
            yield relation("==", total, ends).shaped(SCALAR), ()
        for part in parts:
            if (term := _by_entries(part, total, dimension_of)) is not None:
                yield relation("==", part, term).shaped(SCALAR), ()
    norms = [part for part in parts if _is_another_norm(part)][:MAX_TERMS]
    entropies = [part for part in parts if conventions.has_entropy and is_joint_entropy(part)][:MAX_TERMS]
    for small, large in (
        *_triangles(norms),
        *_duals(norms, [part for part in parts if part.op == "inner"]),
        *_shannon(entropies, conventions.has_densities),
    ):
        yield relation("<=", small, large).shaped(SCALAR), ()


def _telescoped(total: Term) -> Term | None:
    """What is left of a sum of differences, so that facts about its two ends are found."""
    body, *ends = total.args
    if len(ends) != 2 or body.op != "add" or len(body.args) != 2 or total.shape != SCALAR or loose(total):
        return None
    start, (letter, more) = value_of(ends[0]), offset(ends[1])
    if start is None or letter is None or not letter.is_plain or more < start - 1:
        return None
    index = Term("bound", name=total.name, shape=SCALAR)

    def at(term: Term, place: Term) -> Term:
        return tidied(substituted(term, {index: place}))

    for newer, older in (body.args, body.args[::-1]):
        is_explicit = all(total.name in loose(atom) and atom.form != SEALED for atom in atoms(newer))
        if is_explicit and key(at(negated(older), shifted(index, Fraction(1)))) == key(newer):
            return joined("add", (at(newer, ends[1]), at(older, ends[0])))
    return None


def _by_entries(measure: Term, total: Term, dimension_of: Callable[[Term], str]) -> Term | None:
    """A norm or an inner product as a sum like `total`, if that runs over all entries of its vectors."""
    if measure.op not in ("norm", "inner") or measure.name not in ("", "1", "2") or loose(measure):
        return None
    index = Term("bound", name=total.name, shape=SCALAR)
    vectors = [part for part in atoms(measure) if part.shape != SCALAR]
    entries = {vector: Term("symbol", (index,), vector.name, "_#", SCALAR) for vector in vectors}
    ends = total.args[1:]
    is_whole = ends[0].name.startswith(UNSTATED) or (
        ends[0] == ONE and ends[-1].is_plain and all(dimension_of(x) == ends[-1].name for x in vectors)
    )
    is_linear = all(part.op in ("symbol", "add", "neg", "mul", "number") for part in walk(*measure.args))
    if not (is_whole and is_linear and all(x.is_plain and entries[x] in walk(total) for x in vectors)):
        return None

    def entry(term: Term) -> Term:
        return entries.get(term) or (
            term if term.shape == SCALAR else term.with_args(map(entry, term.args)).shaped(SCALAR)
        )

    factors = [entry(arg) for arg in measure.args]
    if measure.name == "1":
        return total.with_args((call("Abs", *factors).shaped(SCALAR), *ends)).shaped(SCALAR)
    products = total.with_args((joined("mul", (factors[0], factors[-1])), *ends)).shaped(SCALAR)
    return products if measure.op == "inner" else call("sqrt", products).shaped(SCALAR)


def _is_another_norm(term: Term) -> bool:
    """One that the claim language lacks. The count of entries, and other p below 1, are no norms."""
    is_norm = term.op == "symbol" and term.name.startswith(r"\mathrm{norm")
    return is_norm and not any(index == ZERO or index.op == "div" for index in term.args[:-1])


def _summands(term: Term, sign: int = 1) -> Counter[str]:
    """With what cancels left out."""
    if term.op == "neg":
        return _summands(term.args[0], -sign)
    if term.op != "add":
        return Counter({key(term): sign})
    return _total([_summands(arg, sign) for arg in term.args])


def _total(parts: Sequence[Counter[str]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for part in parts:
        total.update(part)
    return Counter({name: count for name, count in total.items() if count})


def _is_signed_sum(whole: Term, parts: Sequence[Term]) -> bool:
    choices = product((1, -1), repeat=len(parts))
    return any(_summands(whole) == _total([*map(_summands, parts, signs)]) for signs in choices)


def _triangles(norms: Sequence[Term]) -> Iterator[tuple[Term, Term]]:
    for whole in norms:
        alike = [
            other
            for other in norms
            if other is not whole and (other.head, other.args[:-1]) == (whole.head, whole.args[:-1])
        ]
        for parts in (parts for count in (1, 2, 3) for parts in combinations(alike, count)):
            if _is_signed_sum(whole.args[-1], [part.args[-1] for part in parts]):
                yield whole, joined("add", parts)


def _duals(norms: Sequence[Term], inners: Sequence[Term]) -> Iterator[tuple[Term, Term]]:
    plain = [norm for norm in norms if norm.head == (r"\mathrm{norm}", "(#)")]
    dual = [norm for norm in norms if len(norm.args) == 2 and norm.args[0].name == "*"]
    for inner, first, second in product(inners, plain, dual):
        if any(
            _is_signed_sum(first.args[-1], [left]) and _is_signed_sum(second.args[-1], [right])
            for left, right in (inner.args, inner.args[::-1])
        ):
            yield inner, joined("mul", (first, second))


def _shannon(entropies: Sequence[Term], has_densities: bool) -> Iterator[tuple[Term, Term]]:
    """A differential entropy may be negative, so it does not grow with more variables."""
    present = {frozenset(entropy.args): entropy for entropy in entropies}
    yield from ((ZERO, entropy) for entropy in entropies if not has_densities)
    for first, second in combinations(present, 2):
        if first < second or second < first:
            small, large = sorted((first, second), key=len)
            yield from [(present[small], present[large])] * (not has_densities)
        elif first | second in present:
            common = [joint_entropy(first & second).shaped(SCALAR)] if first & second else []
            yield (
                joined("add", [present[first | second], *common]),
                joined("add", (present[first], present[second])),
            )
