"""Vectors and matrices, the members of sequences, and the values of functions."""

from functools import partial

from proofkit.language.operators.record import POWER, PRODUCT, GrowthClass, Operator, Signs
from proofkit.language.operators.signatures import (
    APPLIED,
    COLUMN,
    GRADIENT,
    IDENTITY,
    INDEXED,
    POWER_OF_MATRIX,
    PROJECTION,
    shaped,
)

_operator = partial(Operator, measurable=True)
_size = partial(_operator, signature=shaped("mn -> 11"), signs=Signs.NOT_NEGATIVE)
_eigenvalue = partial(_operator, signature=shaped("nn -> 11"), needs=("u.T == u",))

OPERATORS = (
    _operator("matmul", shaped("mn np -> mp"), callable=False, infix=" @ ", level=PRODUCT),
    # What `**` becomes when its base may be a matrix. Where that has one row or column after all, this is
    # `pow`, and needs only what `pow` needs. So no value put for a variable can change what `**` means.
    _operator(
        "matpow",
        POWER_OF_MATRIX,
        callable=False,
        infix="**",
        level=POWER,
        needs=("v >= 0", "floor(v) == v"),
    ),
    _operator(
        "transpose", shaped("mn -> nm"), callable=False, latex=r"{#1}^{\top}", growth=GrowthClass.LINEAR
    ),
    _operator("inv", shaped("nn -> nn"), latex="{#1}^{-1}", needs=("det(u) != 0",)),
    _operator("hadamard", shaped("mn mn -> mn")),
    _operator("eye", IDENTITY, latex="I_{#1}"),
    _operator("ones", COLUMN, latex=r"\mathbf{1}_{#1}"),
    _operator("diag", shaped("n1 -> nn")),
    _operator("dim", shaped("n1 -> 11"), latex=r"\dim", whole=True, signs=Signs.POSITIVE),
    _operator("dot", shaped("n1 n1 -> 11"), latex=r"\left\langle #1, #2\right\rangle "),
    _operator("trace", shaped("nn -> 11"), latex=r"\operatorname{tr}"),
    _operator("det", shaped("nn -> 11"), latex=r"\det"),
    _size("norm", signature=shaped("n1 -> 11"), latex=r"\left\|#1\right\|", growth=GrowthClass.LINEAR),
    # `||x||`, which elaboration makes `norm` once it has seen that x is no matrix.
    Operator(
        "double_bars", shaped("n1 -> 11"), written="norm", latex=r"\left\|#1\right\|", definition="norm(u)"
    ),
    _size(
        "pnorm",
        signature=shaped("n1 11 -> 11"),
        written="norm",
        latex=r"\left\|#1\right\|_{#2}",
        definition="If(v >= 1, Sum(Abs(u[i])**v, (i, 1, dim(u)))**(1/v), 1/0)",
        needs=("v >= 1",),
    ),
    _size(
        "maxnorm",
        signature=shaped("n1 -> 11"),
        callable=False,  # it is written `norm(x, oo)`
        latex=r"\left\|#1\right\|_{\infty}",
        definition="Max(Abs(u[i]), (i, 1, dim(u)))",
    ),
    _size("fronorm", latex=r"\left\|#1\right\|_{\mathrm{F}}"),
    _size("opnorm", latex=r"\left\|#1\right\|_{\mathrm{op}}"),
    _size("smax", latex=r"\sigma_{\max}", definition="opnorm(u)"),
    _size("smin", latex=r"\sigma_{\min}"),
    _eigenvalue("lmin", latex=r"\lambda_{\min}"),
    _eigenvalue("lmax", latex=r"\lambda_{\max}"),
    _operator("index", INDEXED, callable=False),
    _operator("apply", APPLIED, callable=False),
    _operator("grad", GRADIENT),
    _operator("proj", PROJECTION, latex=r"\Pi_{#1}\left(#2\right)"),
)
