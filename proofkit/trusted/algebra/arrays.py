"""Normal forms of vectors and matrices: sums of words in the matrices, which hold in every dimension.

An inner product is then a polynomial in the entries of a Gram matrix. A context that works
`by_entries` takes the matrix units as its words instead. A number is a 1 × 1 matrix.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from itertools import product

from proofkit.language import sorts, to_text
from proofkit.language.formulas import needs
from proofkit.language.tree import Call, Expr, call, joined, minus, num
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import ONE, ZERO, Exponent, Poly, raised, tidy
from proofkit.trusted.algebra.scalars import magnitude
from proofkit.trusted.algebra.signs import NONZERO, NULL
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.algebra.words import Array, Letter, Value, Word, flip, word_expr
from proofkit.trusted.errors import Rejected

OPS = (
    *("add", "neg", "mul", "div", "matmul", "matpow", "transpose", "dot", "hadamard"),
    *("trace", "det", "inv", "eye", "norm", "opnorm", "fronorm", "smin", "lmin", "lmax"),
)
MAX_MULTIPLIED = 12  # a higher power of a matrix stays a letter
MAX_SIZE_BY_ENTRIES = 8
MAX_SQUARED = 200  # the norm of more terms than this stays an atom whose square is not expanded


def value_expr(context: Context, value: Value, original: Expr) -> Expr:
    """A normal form as an expression, where it has one."""
    if isinstance(value, Poly):
        return tidy(value).expr
    if context.by_entries or not value.terms:
        return original
    parts = ((word_expr(word, value.rows), weight) for word, weight in value.terms.items())
    return joined(
        "add", [word if weight == ONE else call("mul", weight.expr, word) for word, weight in parts]
    )


def plain(context: Context, expr: Expr) -> Expr:
    return value_expr(context, context.normal(expr), expr)


def as_array(context: Context, value: Value) -> Array:
    return (
        value if isinstance(value, Array) else Array(ONE, ONE, {(0, 0) if context.by_entries else (): value})
    )


def _collapsed(array: Array) -> Value:
    if not array.rows == ONE == array.columns:
        return array
    if any(word not in ((), (0, 0)) for word in array.terms):
        raise Rejected("a vector or matrix is mixed with a number")
    return Poly.sum(array.terms.values())


def fit(context: Context, *pairs: tuple[Poly, Poly]) -> None:
    for left, right in pairs:
        if left != right and not context.signs(left - right) <= NULL:
            raise Rejected(f"the sizes {to_text(left.expr)} and {to_text(right.expr)} were not shown equal")


def size(context: Context, expr: Expr) -> Poly:
    context.need(call(">=", expr, num(1)), necessary=False)
    if not context.is_integer(context.scalar(expr)):
        raise Rejected(f"the size {to_text(expr)} is not evidently whole")
    return context.scalar(expr)


def shape(context: Context, sort: sorts.Sort) -> tuple[Poly, Poly]:
    if not isinstance(sort, sorts.Array):
        raise Rejected("only numbers, vectors and matrices have a shape")
    return (ONE, ONE) if sort == sorts.NUMBER else (size(context, sort.rows), size(context, sort.columns))


def letter(
    context: Context,
    expr: Expr,
    rows: Poly,
    columns: Poly,
    symmetric: bool = False,
    inverse_of: Array | None = None,
) -> Value:
    expr = canonical(expr)
    if rows == ONE == columns or expr in context.values:
        return context.normal(context.values[expr]) if expr in context.values else context.atom(expr)
    if not context.by_entries:
        return Array(
            rows, columns, {(Letter(repr(expr), False, expr, rows, columns, symmetric, inverse_of),): ONE}
        )
    entries = {}
    for place in product(indices(rows), indices(columns)):
        numbers = (sorted(place) if symmetric else place)[: 1 if columns == ONE else 2]
        entries[place] = context.atom(call("index", expr, *(num(k + 1) for k in numbers)))
    return Array(rows, columns, dict(entries))


def indices(count: Poly) -> range:
    if count.constant is None or count.constant > MAX_SIZE_BY_ENTRIES:
        raise Rejected("only small matrices of fixed size are expanded by entries")
    return range(int(count.constant.p))


def multiply(context: Context, left: Array, right: Array) -> Value:
    fit(context, (left.columns, right.rows))
    terms: list[tuple[Word, Poly]] = []
    for (u, a), (v, b) in product(left.terms.items(), right.terms.items()):
        if not context.by_entries:
            terms += _reduced(context, u + v, a * b)
        elif u[1] == v[0]:
            terms.append(((u[0], v[1]), a * b))
    return _collapsed(Array.sum(left.rows, right.columns, terms))


def _reduced(context: Context, word: Word, weight: Poly) -> list[tuple[Word, Poly]]:
    """Cancel a matrix against its inverse, and take out each stretch that is a number."""
    for k, item in enumerate(word):
        if item.inverse_of is None:
            continue
        longest, lead = max(item.inverse_of.terms.items(), key=lambda term: (len(term[0]), term[0]))
        for start, end in ((k - len(longest), k + 1), (k, k + 1 + len(longest))):
            if start >= 0 and word[start:end] in ((*longest, item), (item, *longest)):
                if not context.signs(lead) <= NONZERO:
                    continue
                weight *= context.scalar(call("div", num(1), lead.expr))
                rest = [(w, -c) for w, c in item.inverse_of.terms.items() if w != longest]
                middles = [((), ONE), *(((*w, item) if start < k else (item, *w), c) for w, c in rest)]
                return [
                    t
                    for m, c in middles
                    for t in _reduced(context, word[:start] + m + word[end:], weight * c)
                ]
    first: int | None = None
    for k, item in enumerate(word):
        first = k if item.rows == ONE else first
        if item.columns == ONE and first is not None:
            inner = min(word[first : k + 1], flip(word[first : k + 1]))
            half = len(inner) // 2
            number = context.atom(
                call("dot", word_expr(flip(inner[:half]), ONE), word_expr(inner[half:], ONE))
            )
            return _reduced(context, word[:first] + word[k + 1 :], weight * number)
    return [(word, weight)]


def normal(context: Context, expr: Call) -> Value:
    op, args = expr.op, expr.args
    if op == "div":
        context.scalar(args[1])
        return context.normal(call("mul", args[0], call("pow", args[1], num(-1))))
    if op == "matpow":
        return _power(context, expr)
    if op == "eye":
        n = size(context, args[0])
        return _collapsed(Array(n, n, {(k, k): ONE for k in indices(n)} if context.by_entries else {(): ONE}))
    values = [context.normal(arg) for arg in args]
    numbers = [value for value in values if isinstance(value, Poly)]
    if op in ("mul", "neg"):
        factor = math.prod(numbers, start=ONE if op == "mul" else -ONE)
        matrices = [value for value in values if isinstance(value, Array)]
        if len(matrices) > 1:
            raise Rejected("`*` only scales")
        return matrices[0].scaled(factor) if matrices else factor
    if op == "add" and len(numbers) == len(values):
        return Poly.sum(numbers)
    a, *others = (as_array(context, value) for value in values)
    if op in ("add", "hadamard", "dot"):
        fit(context, *((a.rows, b.rows) for b in others), *((a.columns, b.columns) for b in others))
    if op in ("dot", "norm"):
        fit(context, (a.columns, ONE))
    match op:
        case "add":
            return _collapsed(
                Array.sum(a.rows, a.columns, (t for b in (a, *others) for t in b.terms.items()))
            )
        case "transpose":
            return _collapsed(a.flipped)
        case "matmul" | "dot":
            return multiply(context, a if op == "matmul" else a.flipped, others[0])
        case "hadamard" if context.by_entries or len(numbers) == 2:
            terms = ((place, c * others[0].terms.get(place, ZERO)) for place, c in a.terms.items())
            return _collapsed(Array.sum(a.rows, a.columns, terms))
        case "hadamard":
            factors = sorted(
                (value_expr(context, *pair) for pair in zip(values, args, strict=True)), key=repr
            )
            return letter(
                context, call(op, *factors), a.rows, a.columns, all(b == b.flipped for b in (a, *others))
            )
        case "norm" | "fronorm" | "opnorm" | "smin":
            return _norm(context, op, _collapsed(a), args[0])
    fit(context, (a.rows, a.columns))
    if op == "trace":
        return _trace(context, a)
    context.need(*needs(expr))
    if op == "inv":
        return context.normal(call("div", num(1), args[0])) if numbers else _inverse(context, a, args[0])
    if op == "det" and context.by_entries:
        return _minor(a, *[tuple(indices(a.rows))] * 2)
    return numbers[0] if numbers else context.atom(call(op, value_expr(context, a, args[0])))


def _power(context: Context, expr: Call) -> Value:
    base, count = expr.args
    if isinstance(a := context.normal(base), Poly):
        return context.normal(call("pow", base, count))
    fit(context, (a.rows, a.columns))
    context.need(*needs(expr), necessary=False)
    if (constant := context.scalar(count).constant) is not None and 0 <= constant <= MAX_MULTIPLIED:
        product_of_copies: Expr = call("eye", a.rows.expr)
        for _ in range(int(constant.p)):
            product_of_copies = call("matmul", product_of_copies, base)
        return context.normal(product_of_copies)
    fewer = minus(count, num(1))
    if 1 <= context.scalar(count).offset <= MAX_MULTIPLIED and context.evident(call(">=", fewer, num(0))):
        return context.normal(call("matmul", base, call("matpow", base, fewer)))
    term = call("matpow", value_expr(context, a, base), context.scalar(count).expr)
    return letter(context, term, a.rows, a.rows, a == a.flipped)


def _trace(context: Context, a: Array) -> Poly:
    if context.by_entries:
        return Poly.sum(weight for (i, j), weight in a.terms.items() if i == j)
    terms = []
    for word, weight in a.terms.items():
        turns = [w[k:] + w[:k] for w in (word, flip(word)) for k in range(len(word))]
        reducible = next((turn for turn in turns if _reduced(context, turn, ONE) != [(turn, ONE)]), None)
        if reducible:
            n = reducible[0].rows
            terms.append(_trace(context, Array.sum(n, n, _reduced(context, reducible, weight))))
        else:
            terms.append(
                weight * (context.atom(call("trace", word_expr(min(turns), ONE))) if word else a.rows)
            )
    return Poly.sum(terms)


def _norm(context: Context, op: str, a: Value, original: Expr) -> Poly:
    if isinstance(a, Poly) or not a.terms:
        return magnitude(context, a) if isinstance(a, Poly) else ZERO
    factor = ONE
    if not context.by_entries:
        op = "norm" if ONE in (a.rows, a.columns) else op
        a = a.flipped if a.rows == ONE or (a.columns != ONE and list(a.flipped.terms) < list(a.terms)) else a
        word, factor = next(iter(a.terms.items()))
        if len(a.terms) > 1:
            factor, a = _without_common_factor(a)
        elif word or op == "fronorm":
            a = Array(a.rows, a.columns, {word: ONE})
        else:
            return magnitude(context, factor)
    reduces = None
    if op in ("norm", "fronorm") and sum(len(weight.terms) for weight in a.terms.values()) <= MAX_SQUARED:
        reduces = (2, _trace(context, as_array(context, multiply(context, a.flipped, a))))
        if context.values and reduces[1].constant is not None and reduces[1].constant > 0:
            return magnitude(context, factor) * magnitude(context, reduces[1], Fraction(1, 2))
    atom = context.atom(call(op, value_expr(context, a, original)), reduces)
    return magnitude(context, factor) * atom


def _without_common_factor(a: Array) -> tuple[Poly, Array]:
    factored = {word: (weight.factors[0], dict(weight.factors[1])) for word, weight in a.terms.items()}
    (_, first), *others = factored.values()
    common = {f: k for f, k in first.items() if all(own.get(f) == k for _, own in others)}

    def product_of(powers: Mapping[Poly, Exponent]) -> Poly:
        return math.prod((raised(f, k) for f, k in powers.items()), start=ONE)

    if common:
        rests = (
            (w, c, {f: k for f, k in own.items() if f not in common}) for w, (c, own) in factored.items()
        )
        a = Array.sum(a.rows, a.columns, ((w, product_of(own).scaled(c)) for w, c, own in rests))
    lead = next(iter(a.terms.values())).lead
    return product_of(common).scaled(lead), a.scaled(Poly.number(1 / lead))


def _minor(a: Array, rows: tuple[int, ...], columns: tuple[int, ...]) -> Poly:
    @cache
    def expanded(rest: tuple[int, ...]) -> Poly:
        if not rest:
            return ONE
        entries = (a.terms.get((rows[-len(rest)], j), ZERO) for j in rest)
        return Poly.sum(
            (-c if k % 2 else c) * expanded(rest[:k] + rest[k + 1 :]) for k, c in enumerate(entries)
        )

    return expanded(columns)


def _inverse(context: Context, a: Array, original: Expr) -> Value:
    if context.by_entries:
        places = indices(a.rows)
        without = [tuple(k for k in places if k != skipped) for skipped in places]
        terms = (
            ((i, j), _minor(a, without[j], without[i]) * (-ONE) ** (i + j)) for i in places for j in places
        )
        return Array.sum(a.rows, a.rows, terms).scaled(
            context.scalar(call("pow", call("det", original), num(-1)))
        )
    if list(a.terms) == [()]:
        return context.normal(call("div", call("eye", a.rows.expr), a.terms[()].expr))
    if not a.terms or list(a.flipped.terms) < list(a.terms):
        if not a.terms:
            raise Rejected("the zero matrix has no inverse")
        return as_array(context, _inverse(context, a.flipped, call("transpose", original))).flipped
    return letter(context, call("inv", value_expr(context, a, original)), a.rows, a.rows, a == a.flipped, a)
