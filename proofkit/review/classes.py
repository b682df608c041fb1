"""What "convex", "L-smooth" and their kin say of a function, as inequalities between two of its points."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from proofkit.reader.matching import shifted
from proofkit.reader.terms import ONE, SCALAR, TWO, VECTOR, Term, joined, key, loose, negated, value_of, walk


def _scalar(op: str, *args: Term, name: str = "") -> Term:
    return Term(op, args, name, shape=SCALAR)


def _minus(left: Term, right: Term) -> Term:
    return joined("add", (left, negated(right)))


def is_general(function: Term) -> bool:
    """What is said of f_t is said of each, and what is said of f_1 is not."""
    return not function.is_called and all(index.is_plain and index.name in "ijkt" for index in function.args)


def inequalities(
    kind: str, function: Term, constant: Term | None, terms: Sequence[Term]
) -> Iterator[tuple[Term, frozenset[Term]]]:
    """Each with its variables, for each member of the family that these terms apply to a point."""
    name, form = function.name, function.form.partition("(")[0]
    uses = [
        part
        for part in dict.fromkeys(walk(*terms))
        if part.form == form + "(#)" and part.name in (name, rf"\nabla {name}")
    ]
    if kind in ("convex", "concave"):
        for use in uses:
            if use.name == name and use.shape == SCALAR and (mixed := _mixture(use)):
                yield _scalar("relation", use, mixed, name="<=" if kind == "convex" else ">="), frozenset()
    fits = all(
        use.args[-1].shape == VECTOR and use.shape == (SCALAR if use.name == name else VECTOR) for use in uses
    )
    if fits and (kind in ("convex", "concave") or (constant and constant.is_plain)):
        for indices in dict.fromkeys(use.args[:-1] for use in uses):
            yield from _between_points(kind, Term("symbol", indices, name, form + "(#)", SCALAR), constant)


def _mixture(use: Term) -> Term | None:
    """The mean of the function's values, if it is applied to a mean of points."""
    *indices, point = use.args

    def at(inner: Term) -> Term:
        return use.with_args((*indices, inner))

    if point.op == "mean" and point.form != "integral" and not indices:
        return point.with_args((at(point.args[0]), point.args[1])).shaped(SCALAR)
    if point.op == "div" and point.args[0].op == "add" and value_of(point.args[1]) == len(point.args[0].args):
        return _scalar("div", joined("add", map(at, point.args[0].args)), point.args[1])
    is_scaled = point.op == "mul" and len(point.args) == 2 and point.args[0].op == "div"
    if is_scaled and point.args[0].args[0] == ONE:
        point = Term("div", (point.args[1], point.args[0].args[1]))
    total, count = point.args if point.op == "div" else (point, point)
    if total.op != "sum" or len(total.args) != 3 or total.name in loose(use) or any(map(loose, indices)):
        return None
    body, first, last = total.args
    if (start := value_of(first)) is None or key(shifted(last, 1 - start)) != key(count):
        return None
    return _scalar("div", total.with_args((at(body), first, last)).shaped(SCALAR), count)


def _between_points(kind: str, member: Term, constant: Term | None) -> Iterator[tuple[Term, frozenset[Term]]]:
    """`member` is the function with its indices, and no point yet."""
    x, y = (Term("symbol", name=f"#{letter}", shape=VECTOR) for letter in "xy")
    f_x, f_y = (member.with_args((*member.args, point)) for point in (x, y))
    grad_x, grad_y = (Term("symbol", f.args, rf"\nabla {f.name}", f.form, VECTOR) for f in (f_x, f_y))
    scale = constant.shaped(SCALAR) if constant else ONE
    distance = _scalar("norm", _minus(y, x), name="2")
    tangent = joined("add", (f_x, _scalar("inner", grad_x, _minus(y, x))))
    parabola = joined(
        "add", (tangent, _scalar("mul", _scalar("div", scale, TWO), _scalar("pow", distance, TWO)))
    )
    stretch = _scalar("mul", scale, distance)
    pairs = {
        "convex": [(tangent, f_y)],
        "concave": [(f_y, tangent)],
        "strongly_convex": [(parabola, f_y)],
        "smooth": [(f_y, parabola), (_scalar("norm", _minus(grad_y, grad_x), name="2"), stretch)],
        "lipschitz": [(_scalar("call", _minus(f_y, f_x), name="Abs"), stretch)],
    }
    for small, large in pairs[kind]:
        yield _scalar("relation", small, large, name="<="), frozenset((x, y))
    if kind == "lipschitz":
        yield _scalar("relation", _scalar("norm", grad_x, name="2"), scale, name="<="), frozenset((x,))
