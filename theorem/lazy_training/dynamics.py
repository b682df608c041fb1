"""The equations of the flow: θ̇ = Jᵀe/n and ė = −Ke/n, and from them the rates of ‖e‖ and of ‖θ − θ₀‖.

Here e = y − f(θ) is the residual, J the Jacobian and K = JJᵀ the kernel.
"""

from proofkit import Slip, Statement, step

from ..moves import Move, have, lemma, replace, use
from .hypotheses import flow, model, smooth
from .notation import MOVED, OUTPACES, PARAMETER, POINT, SAMPLE, TIME, UNFITTED, rate, velocity
from .simulations import velocities


def residual_moves(outputs: str, change: str, at: str) -> Move:
    """If the outputs move at this rate, the residual moves at the opposite one."""
    paths = {"x": f"h -> {outputs}", "y": f"h -> y - {outputs}"}
    return lemma(
        "velocity_of_image", d="n", m="n", t=at, **paths, u=change, A="-eye(n)", c="y", v=f"-({change})"
    )


def parameters_move(at: str = "t") -> Move:
    return have(f"{rate('theta(h)[k]', at)} == {velocity(at)}[k]", use("gradient", t=at, k="k"), k=PARAMETER)


_NUDGED = "f(theta(t) + h*v)"

gradient = step(
    "gradient",
    r"""The risk falls in the direction $v$ at the rate $\langle e, Jv \rangle/n$, where $e = y - f(\theta_t)$
    and $J = Df(\theta_t)$ is $n \times p$. So $\dot\theta = J^\top e/n$.""",
    Statement(
        f"{rate('theta(h)[k]')} == {velocity()}[k]",
        {**TIME, "k": PARAMETER},
        outline=[
            have(
                f"{rate('dot(v, theta(h))')} == dot(v, {velocity()})",
                have(
                    f"{rate(f'{_NUDGED}[i]', '0')} == (J(t) @ v)[i]",
                    use("model", u="theta(t)", v="v", i="i"),
                    i=SAMPLE,
                ),
                residual_moves(_NUDGED, "J(t) @ v", "0"),
                lemma("derivative_of_squared_norm", d="n", t=0, x=f"h -> y - {_NUDGED}", u="-(J(t) @ v)"),
                lemma(
                    "derivative_of_multiple",
                    f="h -> R(theta(t) + h*v)",
                    g=f"h -> norm(y - {_NUDGED})**2",
                    c="1/(2*n)",
                    t=0,
                ),
                use("flow", t="t", v="v"),
                replace(rate(f"norm(y - {_NUDGED})**2", "0"), "-2*dot(e(t), J(t) @ v)"),
                v=POINT,
            ),
            lemma("velocity_by_directions", d="p", t="t", x="h -> theta(h)", u=velocity()),
            use("given", i="k"),
        ],
    ),
    title="The gradient of the risk",
    uses=[model, flow],
)

_CHANGE = "(-K(t) @ e(t)/n)"

dynamics = step(
    "dynamics",
    r"By the chain rule $\dot{f} = J\dot\theta$. So $\dot{e} = -Ke/n$, with $K = JJ^\top$.",
    Statement(
        f"{rate('e(h)[i]')} == {_CHANGE}[i]",
        {**TIME, "i": SAMPLE},
        outline=[
            parameters_move(),
            lemma(
                "chain_rule_along_path",
                d="p",
                m="n",
                t="t",
                x="h -> theta(h)",
                u=velocity(),
                f="u -> f(u)",
                J="u -> Df(u)",
                L="L",
            ),
            residual_moves("f(theta(h))", f"J(t) @ {velocity()}", "t"),
            use("given", j="i"),
        ],
    ),
    velocities,
    title="The flow",
    uses=[model, smooth, gradient],
    constrains=[],
    slips=[Slip("1/n dropped", {"output_velocity": "J @ J.T @ e"})],
)

_RESIDUAL = {"d": "n", "t": "t", "x": "h -> e(h)", "u": _CHANGE}
_RESIDUAL_MOVES = have(f"{rate('e(h)[i]')} == {_CHANGE}[i]", use("dynamics", t="t", i="i"), i=SAMPLE)

squared_rate = step(
    "squared-residual",
    r"So $\|e\|^2$ changes at the rate $2 \langle e, \dot{e} \rangle$.",
    f"{rate('norm(e(h))**2')} == -2*dot(e(t), K(t) @ e(t))/n",
    outline=[_RESIDUAL_MOVES, lemma("derivative_of_squared_norm", **_RESIDUAL)],
    title="The rate of the squared residual",
    uses=[dynamics],
    variables=TIME,
)

residual_rate = step(
    "residual",
    r"While the residual is not 0, its norm has a derivative too.",
    f"{rate('norm(e(h))')} == -norm(J(t).T @ e(t))**2/(n*norm(e(t)))",
    outline=[_RESIDUAL_MOVES, lemma("derivative_of_norm", **_RESIDUAL)],
    title="The rate of the residual",
    uses=[dynamics, "transpose"],
    variables=TIME,
    given=[UNFITTED],
)

DISPLACEMENT = {"d": "p", "t": "t", "x": "h -> theta(h) - theta(0)", "u": velocity()}
DISPLACEMENT_MOVES = [
    parameters_move(),
    lemma(
        "velocity_of_image",
        **(DISPLACEMENT | {"x": "h -> theta(h)", "y": DISPLACEMENT["x"]}),
        m="p",
        A="eye(p)",
        c="-theta(0)",
        v=velocity(),
    ),
]

distance = step(
    "distance",
    r"""The distance $D = \|\theta_t - \theta_0\|$ grows no faster than the speed. The notes integrate this
    from time 0, where $D$ has a kink. The mean value inequality does that with no derivative of $D$.""",
    Statement(
        f"{rate('D(h)')} <= norm({velocity()})",
        given=[MOVED],
        outline=[
            *DISPLACEMENT_MOVES,
            lemma("derivative_of_norm", **DISPLACEMENT),
            lemma("cauchy_schwarz", m="p", n=1, A="theta(t) - theta(0)", B=velocity()),
            have(f"dot(theta(t) - theta(0), {velocity()})/D(t) <= norm({velocity()})"),
        ],
    ),
    Statement(
        "D(t) <= g(t) - g(0)",
        {"g": "map(real, real)"},
        [OUTPACES],
        outline=[
            have(
                f"{rate('theta(h)[k]', 'tau')} == {velocity('tau')}[k]",
                use("gradient", t="tau", k="k"),
                tau="[0, t]",
                k=PARAMETER,
            ),
            lemma(
                "mean_value_inequality",
                d="p",
                x="h -> theta(h)",
                v=f"h -> {velocity('h')}",
                g="h -> g(h)",
                a=0,
                b="t",
            ),
        ],
    ),
    title="The rate of the distance",
    uses=[gradient],
    variables=TIME,
)

NODES = [gradient, dynamics, squared_rate, residual_rate, distance]
