"""The hypotheses can all be met at once, so nothing here is true merely for want of a case.

No finite table of numbers can hold an infinite Gaussian array or a limit, so this is shown by a proof. The
example is the simplest: a constant activation, and training that stands still.
"""

import re

from proofkit import Statement, Variable, fact

from ..moves import fix, have, lemma, obtain, unfold, witness
from .analysis import CONVERGES, SEQUENCE
from .chain_rule import PATH, VELOCITY
from .gaussian import GAUSSIAN_MEAN, TERMS, TEST_FUNCTION, UNCORRELATED, VECTORS
from .hypotheses import REPRESENTS
from .limits import zero
from .notation import (
    COUNT,
    DEFINED,
    FUNCTION,
    GIVEN,
    INDEPENDENCE,
    NETWORK,
    ORIGIN,
    derivative_at,
    for_all,
    regular,
)
from .pull_back import EARLIER_WIDTHS, ERRORS, ERRORS_VANISH, VANISHING_ERROR
from .step_4_1 import DESCENDS, DESCENT
from .training import EFFORT, HYPOTHESES, TRAINING

_LOCAL = (NETWORK, SEQUENCE, VECTORS, TEST_FUNCTION, TERMS, PATH, DESCENT, ERRORS, TRAINING)
_DOMAINS = {
    name: variable.domain if isinstance(variable, Variable) else variable
    for table in (GIVEN, DEFINED, *_LOCAL)
    for name, variable in table.items()
} | {"E": FUNCTION}

_ZERO = "Map(0, (y, 'real'))"
_EVERY_TIME = "(n, 'sizes'), (t, 'real')"
VALUES = {
    **{"N": "2", "L": "2", "Lip": "0", "sigma": "constant", "S": "0", "s": _ZERO, "E0": _ZERO, "W": "array"},
    **{"E": _ZERO, "X": "Map(0, (n, 'sizes'))", "last": "0"},
    **{"count": "1", "Y": "Family(0, (a, 1, 1))", "mu": "0", "M": "0"},
    **{"k": "1", "left": "Family(0, (q, 0, 1))", "right": "Family(0, (q, 0, 1))"},
    **{"psi": "Map(0, (u, 'real'), (v, 'real'))", "theta": ORIGIN, "n": "Family(1, (r, 1, oo))"},
    **{"path": f"Map({ORIGIN}, (h, 'real'))", "t0": "0", "v": ORIGIN, "direction": "0*ones(2)"},
    **{"error": f"Map(0, (a, '{COUNT}'), (b, '{COUNT}'), (n, 'sizes'))", "layer": "1"},
    **{"sigma1": _ZERO, "curvature": "0", "sigma2": _ZERO, "T": "0"},
    **{"d": f"Map(0*ones(2), {_EVERY_TIME})", "flow": f"Map(array, {_EVERY_TIME})"},
}
# Whatever the definitions make of these, the hypotheses hold.
_ARBITRARY = ("U", "width", "J")

_PARTS = [
    *INDEPENDENCE,
    *UNCORRELATED,
    *("null(E0)", REPRESENTS, "null(E)", CONVERGES, f"defined({GAUSSIAN_MEAN})"),
    *(regular("theta"), VELOCITY, regular("path(t0)"), DESCENDS, ERRORS_VANISH, *HYPOTHESES),
]


def _statement() -> str:
    claim = for_all(" and ".join(_PARTS), **{name: _DOMAINS[name] for name in _ARBITRARY})
    clauses = ", ".join(f"({name}, '{_DOMAINS[name]}')" for name in VALUES)
    return f"Exists({claim}, {clauses})"


def _at_values(text: str) -> str:
    """`n` is bound in each text that this is used on."""
    return re.sub(
        r"\w+", lambda word: f"({VALUES[word[0]]})" if word[0] in VALUES.keys() - {"n"} else word[0], text
    )


EXAMPLE = fact(
    "example",
    """The hypotheses of all the nodes below can be met together: by a constant activation, an array of
    independent normals, and training that stands still.""",
    Statement(
        _statement(),
        outline=[
            obtain("array"),
            lemma("inhabited", obtain=["constant"], H="'function(real, smooth(0), lipschitz(0))'"),
            have(
                f"{_at_values(derivative_at('y'))} == 0",
                lemma("lipschitz", d=1, G=0, f="constant", x="y", y="y"),
                y="real",
            ),
            have(f"null({_ZERO})", unfold("null")),
            have(f"continuous({_ZERO})", unfold("continuous"), fix("y"), fix("eps"), witness(1)),
            *zero(_at_values("X(n)"), "0"),
            lemma(
                "tight_by_moment",
                f=f"n -> {_at_values(EFFORT).replace('Integral', 'Lebesgue')}",
                B=1,
                r="2 - 1",
            ),
            *map(witness, VALUES.values()),
            *map(fix, _ARBITRARY),
            have(
                _at_values(ERRORS_VANISH),
                fix("a"),
                fix("b"),
                *zero(_at_values(VANISHING_ERROR), _at_values(EARLIER_WIDTHS)),
            ),
        ],
    ),
    title="The hypotheses have a model",
    uses=["A1"],
)

NODES = [EXAMPLE]
