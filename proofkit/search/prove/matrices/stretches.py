"""To bound an operator norm from above, bound the image of the vector that attains it."""

from __future__ import annotations

from proofkit.language.tree import Call, Expr, Var, call, minus, num
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import roots
from proofkit.search.prove.matrices import operands
from proofkit.search.prove.script import Script, Stuck


def by_stretched_vector(script: Script) -> None:
    terms = [term for term in script.terms("opnorm") if operands.is_bounded_above(script, term)]
    if not terms or not script.first_time("stretch"):
        raise Stuck
    matrix, v = terms[0].args[0], script.fresh("v")
    image = call("matmul", matrix, v)
    script.theorem("greatest_stretch", **operands.shape(script, matrix), A=matrix, v=v.name)
    script.replace(terms[0], call("norm", image))
    if inverses := shapes.terms_of([matrix], "inv"):
        _add_inverted_form(script, inverses[0].args[0], v, image)
        if script.attempt(_by_squaring, share=0.8):
            return
    script.finish()


def _by_squaring(script: Script) -> None:
    script.tried |= {"spectrum"}  # the one quadratic form that matters is there already
    roots.by_squaring(script)


def _add_inverted_form(script: Script, inverted: Expr, v: Expr, image: Expr) -> None:
    """The signs of the parts of an inverted matrix at the image, which cancelling the inverse hides."""
    for part in shapes.outside_binders(inverted):
        match part:
            case Call("matmul", (left, right)) if script.normal(left) == script.normal(
                call("transpose", right)
            ):
                half = call("matmul", right, image)
                vectors: list[Expr] = [half]
                if operands.shape(script, half) == operands.shape(script, v):
                    vectors.append(minus(call("mul", num(2), half), v))  # completes the square
                for vector in vectors:
                    script.can_have(call(">=", call("dot", vector, vector), num(0)))
            case Var(name) if script.context.domains[name].op in ("symmetric", "psd", "pd"):
                operands.offer_square(script, "rayleigh", part, p=num(1), V=image)
