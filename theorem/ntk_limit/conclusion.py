"""The theorem: the kernel has a deterministic limit at initialisation, and stays there in training."""

from proofkit import Statement, fact, theorem

from ..moves import fix, use
from .notation import vanishes
from .step_4_1 import AT_INITIALISATION, ERROR_VANISHES, INITIAL_ERROR, KERNEL_STAYS, OUTPUT_EQUATION
from .training import HYPOTHESES, IN_TRAINING, TRAINING

MEASURABILITY = fact(
    "measurability",
    r"""Two inferences of the text are about measurability. In 1.1, the upper limit of difference quotients is
    a Borel representative of $\sigma'$. In 4.1, the suprema over time are random variables.""",
    title="Measurability",
    uses=["1.1d"],
    constrains=[],
    unchecked="""It is not checked that a bounded Borel s exists: the theorem takes one as given. Nor is it
    checked that the suprema over time are measurable: a claim leaves out any point at which they are not.""",
)

SEMIDEFINITE = fact(
    "semidefinite",
    r"""Two inferences of 2.1 speak of all $N$ inputs at once: each Gram matrix $C$ is positive semidefinite,
    and so is its limit $\Sigma^r$. The recursion needs that only at each pair of inputs.""",
    title="Positive semidefinite matrices",
    constrains=[],
    unchecked="""That C and Σ are positive semidefinite is certified only for their 2 × 2 principal parts.
    Nothing rests on the N × N statements.""",
)

THEOREM = theorem(
    "theorem",
    r"""Fix $N$ inputs, a depth $L \ge 2$, a bias scale $\beta > 0$ and a Lipschitz activation $\sigma$, whose
    derivative is a bounded Borel $s$ almost everywhere. The parameters start as independent standard
    normals. Put $\Theta^1_{ij} = \Sigma^1_{ij} = x_i \cdot x_j/n_0 + \beta^2$. For a
    Gaussian pair $(U, V)$ with its covariance taken from $\Sigma^{r-1}$, put
    $\Sigma^r = \mathbb{E}\,\sigma(U)\sigma(V) + \beta^2$, $\dot\Sigma^r = \mathbb{E}\, s(U)s(V)$ and
    $\Theta^r = \Theta^{r-1} \dot\Sigma^r + \Sigma^r$, entry by entry. As the hidden widths tend to infinity,
    first $n_1$, then $n_2$ and so on, the tangent kernel $K_0$ tends in probability to $K_\infty = \Theta^L$.

    Suppose also that $\sigma''$ is continuous and bounded, and that $d$ and $\theta$ are jointly measurable
    in the outcome and the time. For almost every outcome, let $d$ be integrable on $[0, T]$, and $\theta$
    differentiable there, from both sides at the ends, with $\dot\theta = -J^\top d(t)/N$. Let $\theta(0)$ be
    the initial parameters, and $\int_0^T \|d\|_N$ be stochastically bounded
    in the same iterated limit. Then $\dot f_t = -K_t d/N$, and in that limit both
    $\sup_t \|K_t - K_\infty\|$ and $\sup_t \|f_t - f_0 + N^{-1} \int_0^t K_\infty d\|_N$ tend to 0 in
    probability. This half rests on F6, which the text cites without proof.""",
    Statement(vanishes(INITIAL_ERROR, "L - 1"), about="At initialisation.", outline=AT_INITIALISATION),
    Statement(KERNEL_STAYS, TRAINING, HYPOTHESES, "In training.", [use("4.1", **IN_TRAINING)]),
    Statement(OUTPUT_EQUATION, TRAINING, HYPOTHESES, outline=[fix("n"), use("4.1", **IN_TRAINING, n="n")]),
    Statement(ERROR_VANISHES, TRAINING, HYPOTHESES, outline=[use("4.1", **IN_TRAINING)]),
    title="The infinite-width limit of the tangent kernel",
    uses=["3.1", "4.1", MEASURABILITY],
)

NODES = [MEASURABILITY, SEMIDEFINITE, THEOREM]
