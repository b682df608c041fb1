"""The hypotheses of the theorem."""

from proofkit import Statement, hypothesis

from .notation import INDEPENDENCE, derivative_at, for_all

WEIGHTS = hypothesis(
    "H-weights",
    "The layers of the initial parameters are independent, as are their rows and the entries of each row.",
    *INDEPENDENCE,
    title="Independent initial parameters",
    uses=["example"],
)

REPRESENTS = for_all(
    f"not defined({derivative_at('y')}) or not E0(y) == 0 or {derivative_at('y')} == s(y)", y="real"
)
SLOPES = hypothesis(
    "H-slope",
    r"Outside a null set, $s$ agrees with the derivative of $\sigma$ wherever there is one.",
    "null(E0)",
    Statement(
        f"{derivative_at('y')} == s(y)", {"y": "real"}, [f"defined({derivative_at('y')})", "E0(y) == 0"]
    ),
    title="A representative of the derivative",
    uses=["example"],
)
NODES = [WEIGHTS, SLOPES]
