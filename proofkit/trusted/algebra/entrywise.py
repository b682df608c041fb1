"""Normal forms of what is defined entry by entry, and of the entries of a vector or a matrix."""

from __future__ import annotations

from proofkit.language import to_text
from proofkit.language.domains import Integers
from proofkit.language.operators import OPERATORS, is_scalar, signatures
from proofkit.language.tree import INFINITY, Bind, Call, Expr, Var, call, defined, num, opened
from proofkit.trusted.algebra import arrays, readings
from proofkit.trusted.algebra.choices import holds
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.needs import Needs
from proofkit.trusted.algebra.polynomial import ONE, ZERO, Poly
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.algebra.words import Array, Value, Word, flip, word_expr
from proofkit.trusted.errors import Rejected

OPS = ("ones", "diag", "dim")
_LINEAR = ("add", "neg", "mul", "div")


def normal(context: Context, expr: Call) -> Value:
    (arg,) = expr.args
    if expr.op == "ones":
        n = arrays.size(context, arg)
        return ONE if n == ONE else _made(context, call("ones", n.expr), n, ONE)
    vector = arrays.as_array(context, value := context.normal(arg))
    arrays.fit(context, (vector.columns, ONE))
    if expr.op == "dim" or isinstance(value, Poly):
        return vector.rows if expr.op == "dim" else value
    return _made(context, call("diag", arrays.plain(context, arg)), vector.rows, vector.rows, symmetric=True)


def acts_on_array(context: Context, expr: Expr) -> bool:
    """Whether this is a function of numbers with a vector or a matrix among its arguments."""
    if not (isinstance(expr, Call) and is_scalar(expr)) or expr.op in _LINEAR:
        return False
    return any(isinstance(context.normal(arg), Array) for arg in expr.args)


def of_function(context: Context, expr: Call) -> Value:
    values, signature = [context.normal(arg) for arg in expr.args], OPERATORS[expr.op].signature
    first, *others = (value for value in values if isinstance(value, Array))
    arrays.fit(
        context, *((first.rows, b.rows) for b in others), *((first.columns, b.columns) for b in others)
    )
    if signature not in (signatures.SCALAR, signatures.ENTRYWISE) and (
        ONE not in (first.rows, first.columns) or not all(isinstance(value, Poly) for value in values[1:])
    ):
        raise Rejected(f"{to_text(expr)} has no single reading")
    if signature.result is signatures.ENTRYWISE.result and len(others) + 1 < len(values):
        readings.sort_of(context, expr)  # only a number stands for each entry, and no array of size 1
    term = Call(expr.op, tuple(arrays.plain(context, arg) for arg in expr.args))
    inner, place = context, []
    for count in (first.rows, first.columns)[: 1 if first.columns == ONE else 2]:
        place.append(Var(inner.fresh("k", expr)))
        inner = inner.declare(place[-1].name, Integers.between(num(1), count.expr))
    if missing := _missing(context, inner, _of_entries(context, expr, place), place):
        if not context.is_defined(expr) and not context.is_defined(term):
            raise Needs(canonical(defined(expr)), True, missing)
        context.need_defined(term)
        if missing.necessary:  # so that a hypothesis with `log(v)` in it says that the entries are positive
            raise missing
    return _made(context, term, first.rows, first.columns)


def _missing(context: Context, inner: Context, entry: Expr, place: list[Var]) -> Needs | None:
    """What an entry needs at every place in order to be defined, and no fact says."""
    try:
        inner.scalar(entry)
    except Needs as cause:
        everywhere = cause.condition
        for k in reversed(place):
            everywhere = Bind("All", (k.name,), everywhere, (inner.domains[k.name],))
        everywhere = context.statement(everywhere)
        if cause.condition in inner.facts or not holds(context, everywhere):
            return Needs(everywhere, cause.necessary and cause.condition not in inner.facts)
        return _missing(context, inner.supposing(cause.condition), entry, place)
    return None


def _made(context: Context, term: Call, rows: Poly, columns: Poly, symmetric: bool = False) -> Value:
    if not context.by_entries:
        return arrays.letter(context, term, rows, columns, symmetric)
    places = [(i, j) for i in arrays.indices(rows) for j in arrays.indices(columns)]
    numbers = ([num(k + 1) for k in place[: 1 if columns == ONE else 2]] for place in places)
    entries = (context.scalar(_of_entries(context, term, place)) for place in numbers)
    return Array.sum(rows, columns, zip(places, entries, strict=True))


def _of_entries(context: Context, term: Expr, place: list) -> Expr:
    """One entry of an array, from the entries of what it is made of, if it is made so."""

    def part(arg: Expr) -> Expr:
        return call("index", arg, *place) if isinstance(context.normal(arg), Array) else arg

    match term:
        case Call("ones"):
            return num(1)
        case Call("eye"):
            return call("Indicator", call("==", place[0], place[-1]))
        case Call("diag", (vector,)):
            return call(
                "mul", call("index", vector, place[0]), call("Indicator", call("==", place[0], place[-1]))
            )
        case Call("hadamard", factors):
            return Call("mul", tuple(map(part, factors)))
        case Call(op, args) if is_scalar(term):
            return Call(op, tuple(map(part, args)))
        case Bind("Sum", _, _, ends) if INFINITY not in ends:
            k = Var(context.fresh("k", term, *place))
            return Bind("Sum", (k.name,), call("index", opened(term, k), *place), ends)
    return call("index", term, *place)


def entry(context: Context, owner: Expr, *indices: Expr) -> Poly:
    a = context.normal(owner)
    if not isinstance(a, Array) or len(indices) != (1 if a.columns == ONE else 2):
        raise Rejected(f"{to_text(owner)} does not take {len(indices)} indices")
    place = [_position(context, k, n) for k, n in zip(indices, (a.rows, a.columns), strict=False)]
    if context.by_entries:
        numbers = (context.scalar(k) for k in (*place, num(1)))
        return a.terms.get(tuple(arrays.indices(k)[-1] for k in numbers)[:2], ZERO)
    return Poly.sum(weight * _of_word(context, a, word, place) for word, weight in a.terms.items())


def _of_word(context: Context, a: Array, word: Word, place: list[Expr]) -> Poly:
    readings = [(word, place), *([(flip(word), place[::-1])] if a.rows != ONE != a.columns else [])]
    word, place = min(readings, key=lambda reading: (reading[0], repr(reading[1])))
    if len(word) > 1 and isinstance(first := word[0].source, Call) and first.op == "diag":
        rest = call("index", word_expr(word[1:], a.rows), *place)
        return context.scalar(call("mul", call("index", first.args[0], place[0]), rest))
    simpler = _of_entries(context, whole := word_expr(word, a.rows), place)
    return context.atom(simpler) if simpler == call("index", whole, *place) else context.scalar(simpler)


def _position(context: Context, index: Expr, count: Poly) -> Expr:
    if not context.is_integer(context.scalar(index)):
        raise Rejected(f"the index {to_text(index)} is not evidently whole")
    context.need(call(">=", index, num(1)), call("<=", index, count.expr))
    return context.scalar(index).expr
