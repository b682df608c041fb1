"""The hypotheses can all be met at once, so nothing here is true merely for want of a case.

No finite table of numbers holds a flow, so this is shown by a proof. The model is f(u) = u in the plane,
and the flow θ(t) = (1 − exp(−t/2))·y goes from 0 to a unit vector y.
"""

from proofkit import Statement, fact

from ..moves import lemma, replace, witness
from .notation import (
    DESCENT,
    FULL_RANK,
    INSIDE,
    INSIDE_SO_FAR,
    JACOBIAN,
    LAZY,
    LIPSCHITZ,
    MOVED,
    OUTPACES,
    PARAMETER,
    SAMPLE,
    SIZE,
    UNFITTED,
    UNFITTED_AT_FIRST,
    VARIABLES,
)

_PARTS = [
    *(JACOBIAN, LIPSCHITZ, DESCENT, *FULL_RANK, LAZY),
    *(INSIDE, INSIDE_SO_FAR, UNFITTED_AT_FIRST, UNFITTED, MOVED, OUTPACES),
]
_LOCAL = {"t": SIZE, "i": SAMPLE, "k": PARAMETER, "g": "map(real, real)"}
_DOMAINS = {name: variable.domain for name, variable in VARIABLES.items()} | _LOCAL
_CLAUSES = ", ".join(f"({name}, '{domain}')" for name, domain in _DOMAINS.items())
_PLANE = "vector(2)"
_F, _PATH = f"Map(u, (u, '{_PLANE}'))", "Map((1 - exp(-h/2))*unit, (h, 'real'))"
_VALUES = {
    **{"n": "2", "p": "2", "y": "unit", "f": _F, "Df": f"Map(eye(2), (u, '{_PLANE}'))", "theta": _PATH},
    **{"s": "1", "L": "1/4", "t": "1", "i": "1", "k": "1", "g": "Map(-exp(-h/2), (h, 'real'))"},
}

example = fact(
    "example",
    """The hypotheses below, and all that single steps suppose, can be met together: by a linear model whose
    flow has moved, and has not yet fitted its targets.""",
    Statement(
        f"Exists({' and '.join(_PARTS)}, {_CLAUSES})",
        outline=[
            lemma("least_stretched", obtain=["unit"], m=2, n=2, A="eye(2)"),
            replace("dot(unit, unit)", "1"),
            *map(witness, _VALUES.values()),
        ],
    ),
    title="The hypotheses have a model",
)
