"""Reading an extreme eigenvalue as the form at its eigenvector, which the other eigenvalues bound."""

from __future__ import annotations

from proofkit.language.tree import ONE, call
from proofkit.search.prove import shapes
from proofkit.search.prove.matrices import operands
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.signs import NEGATIVE, POSITIVE

_MAX_MATRICES = 4


def by_eigenvector(script: Script) -> None:
    gap, ends = script.gap, shapes.terms_of([script.gap.expr, *script.stated()], "lmin", "lmax")
    for term in script.terms("lmin", "lmax") if len(ends) > 1 else ():
        line, (matrix,) = shapes.linear_in_term(gap, term), term.args
        pressing = line and script.context.signs(line[0]) <= (POSITIVE if term.op == "lmin" else NEGATIVE)
        if pressing and script.first_time("eigenvector"):
            size, v = operands.shape(script, matrix)["n"], script.fresh("v")
            name = "least_eigenvector" if term.op == "lmin" else "greatest_eigenvector"
            script.theorem(name, n=size, A=matrix, v=v.name)
            others = dict.fromkeys(end.args[0] for end in ends if end != term)
            for other in [*others][:_MAX_MATRICES]:
                script.offer("rayleigh", n=size, A=other, p=ONE, V=v)
            script.replace(term, call("dot", v, call("matmul", matrix, v)))
            script.finish()
            return
    raise Stuck
