"""The hypotheses: a model with a Lipschitz Jacobian of full rank, a small residual, and its gradient flow."""

from proofkit import hypothesis

from .example import example
from .notation import DESCENT, FULL_RANK, JACOBIAN, LAZY, LIPSCHITZ

model = hypothesis(
    "model",
    r"The outputs $f$ have the Jacobian $Df$: at $u$, their derivative in the direction $v$ is $Df(u) v$.",
    JACOBIAN,
    title="A differentiable model",
    uses=[example],
)

smooth = hypothesis(
    "smooth",
    r"The Jacobian is $L$-Lipschitz in the operator norm.",
    LIPSCHITZ,
    title="A Lipschitz Jacobian",
    uses=[example],
)

flow = hypothesis(
    "flow",
    r"""For all $t \ge 0$, $\theta_t$ follows the gradient flow of the risk $R(u) = \|y - f(u)\|^2/2n$: in
    each direction, it moves as fast as the risk falls. That such a path exists for all time is assumed, not
    proved. Derivatives are two-sided, so continue the path before time 0 along its tangent.""",
    DESCENT,
    title="The flow exists for all time",
    uses=[example],
)

rank = hypothesis(
    "rank",
    r"There are at least as many parameters as samples, and the first Jacobian has full rank.",
    *FULL_RANK,
    title="Enough parameters",
    uses=[example],
)

lazy = hypothesis(
    "lazy",
    r"The first residual, of norm $E_0$, is small beside $s^2/L$.",
    LAZY,
    title="The lazy condition",
    uses=[example],
)

NODES = [example, model, smooth, flow, rank, lazy]
