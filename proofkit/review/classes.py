"""What "convex", "L-smooth" and their kin say of a function, as inequalities between two of its points."""

from __future__ import annotations

from collections.abc import Iterator

from proofkit.reader.terms import ONE, SCALAR, TWO, VECTOR, Term, joined, negated, walk


def _scalar(op: str, *args: Term, name: str = "") -> Term:
    return Term(op, args, name, shape=SCALAR)


def _minus(left: Term, right: Term) -> Term:
    return joined("add", (left, negated(right)))


def inequalities(
    kind: str, name: str, constant: Term | None, step: Term
) -> Iterator[tuple[Term, frozenset[Term]]]:
    """Each with its variables. There are none unless the step applies the function to a vector."""
    uses = [part for part in walk(step) if part.form == "(#)" and part.name in (name, rf"\nabla {name}")]
    fits = all(
        use.args[0].shape == VECTOR and use.shape == (SCALAR if use.name == name else VECTOR) for use in uses
    )
    if not (uses and fits) or (kind not in ("convex", "concave") and not (constant and constant.is_plain)):
        return
    x, y = (Term("symbol", name=f"#{letter}", shape=VECTOR) for letter in "xy")
    f_x, f_y = (Term("symbol", (point,), name, "(#)", SCALAR) for point in (x, y))
    grad_x, grad_y = (Term("symbol", (point,), rf"\nabla {name}", "(#)", VECTOR) for point in (x, y))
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
