"""Parts (i) and (ii): the risk falls exponentially, and the parameters stay in a ball.

While the distance D = ‖θ − θ₀‖ is at most r, the Jacobian has moved by at most s/2, so the kernel is at least
s²/4. Then Grönwall's inequality gives (i), and ‖e‖ + sD/2 cannot grow, which gives (ii). That would leave D
short of r at the first time at which it reached r. So there is no such time, and both bounds hold for ever.
"""

from proofkit import Slip, Statement, Variable, fact, step, theorem

from ..moves import Move, cases, have, lemma, obtain, replace, use, witness
from .dynamics import DISPLACEMENT, DISPLACEMENT_MOVES, distance, gradient, residual_rate, squared_rate
from .errata import printed_radius, slack, strictness, tall
from .hypotheses import lazy, rank, smooth
from .notation import (
    CONSTANTS,
    COUNT,
    INSIDE,
    INSIDE_SO_FAR,
    LAZY,
    POSITIVE,
    SIZE,
    TIME,
    UNFITTED,
    UNFITTED_AT_FIRST,
    rate,
    so_far,
    velocity,
)
from .simulations import budget_along_flows, distance_along_flows, residual_along_flows, risk_along_flows


def _times(less: str, more: str, factor: str) -> Move:
    """Multiply an inequality by a factor. None of the three is negative."""
    return lemma("product_monotone", u=less, v=more, w=factor, z=factor)


_CONTINUOUS = "Exists(All(Abs(D(h)**2 - D(t)**2) <= eps, (h, '[t - delta, t + delta]')), (delta, '(0, oo)'))"

inside = step(
    "inside",
    r"""Fix a horizon $T > 0$. Let $t_*$ be the first time at which the distance $D$ reaches the radius $r$,
    or $T$ if that is sooner. There is such a time, and it is positive, since $D^2$ has a derivative and so is
    continuous. The next steps hold up to $t_*$.""",
    Statement(
        "Exists(All(D(t) < r, (t, '[0, t_star)')) and D(t_star) <= r and (t_star == T or D(t_star) == r),"
        " (t_star, '(0, T]'))",
        {"T": POSITIVE},
        outline=[
            have(
                _CONTINUOUS,
                *DISPLACEMENT_MOVES,
                lemma("derivative_of_squared_norm", **DISPLACEMENT),
                lemma("differentiable_is_continuous", f="h -> D(h)**2", t="t", s="eps"),
                t="[0, T]",
                eps=POSITIVE,
            ),
            lemma("first_exit", f="h -> D(h)**2", a=0, b="T", c="r**2"),
            obtain("stop"),
            have("D(t) < r", use("given", x="t"), t="[0, stop)"),
            lemma("from_squares", u="D(stop)", v="r"),
            cases(
                "stop < T",
                [
                    lemma("other_case", a="stop", b="T", u="D(stop)**2", v="r**2"),
                    lemma("from_squares", u="r", v="D(stop)"),
                    have("D(stop) == r"),
                ],
                [have("stop == T")],
            ),
            witness("stop"),
        ],
    ),
    title="The first exit time",
    uses=[gradient],
)

drift = step(
    "drift",
    r"Inside the ball, the Jacobian has moved by at most $LD \le s/2$.",
    "opnorm(J(t) - J(0)) <= s/2",
    outline=[use("smooth", u="theta(t)", v="theta(0)"), have("L*D(t) <= s/2")],
    title="The Jacobian moves little",
    uses=[smooth],
    variables=TIME,
    given=[INSIDE],
)

weyl = fact(
    "weyl",
    r"A change in a matrix moves its least singular value by no more than the norm of the change.",
    "smin(A) >= smin(B) - opnorm(A - B)",
    title="Weyl's inequality",
    variables={"k": COUNT, "m": COUNT, "A": "matrix(k, m)", "B": "matrix(k, m)"},
)

singular = step(
    "singular-value",
    r"So half of the least singular value remains.",
    "smin(J(t)) >= s/2",
    outline=[use("drift", t="t"), use("weyl", k="n", m="p", A="J(t)", B="J(0)")],
    title="The Jacobian keeps its rank",
    uses=[rank, drift, weyl],
    variables=TIME,
    given=[INSIDE],
)

kernel = step(
    "kernel",
    r"The kernel's eigenvalues are the squared singular values, so it stays positive definite.",
    "lmin(K(t)) >= s**2/4",
    outline=[
        use("singular-value", t="t"),
        use("too-few-parameters", n="n", p="p", J="J(t)"),
        have("smin(J(t))**2 >= s**2/4"),
    ],
    title="The kernel stays positive",
    uses=[singular, tall],
    variables=TIME,
    given=[INSIDE],
)

decay = step(
    "decay",
    r"So the squared residual falls at least at the rate $\lambda_0 = s^2/2n$.",
    f"{rate('norm(e(h))**2')} <= -lambda0*norm(e(t))**2",
    outline=[
        use("squared-residual", t="t"),
        use("kernel", t="t"),
        lemma("rayleigh", n="n", A="K(t)", p=1, V="e(t)"),
        _times("s**2/4", "lmin(K(t))", "norm(e(t))**2"),
        have("2*dot(e(t), K(t) @ e(t))/n >= lambda0*norm(e(t))**2"),
    ],
    title="The residual shrinks",
    uses=[squared_rate, kernel],
    variables=TIME,
    given=[INSIDE],
)

gronwall = fact(
    "gronwall",
    r"""If $V' \le -aV$ from time 0, then $V_t \le V_0 e^{-at}$. For $e^{at}V$ has no positive derivative, so
    by the mean value theorem it never exceeds $V_0$.""",
    "V(t) <= V(0)*exp(-a*t)",
    outline=[lemma("gronwall", f="h -> V(h)", a=0, b="t", c="-a")],
    title="Grönwall's inequality",
    variables={"V": "map(real, real)", "a": "real", **TIME},
    given=[so_far(f"{rate('V(h)', 'tau')} <= -a*V(tau)")],
)


def _as_map(term: str) -> str:
    return f"Map({term}, (h, 'real'))"


def _by_gronwall(sign: int, a: str, *by: Move) -> list[Move]:
    """Apply it to this multiple of the squared residual. The moves bound the rate of that at the time tau."""
    V = _as_map(f"{sign}*norm(e(h))**2")
    scaled = lemma("derivative_of_multiple", f=f"h -> {V}(h)", g="h -> norm(e(h))**2", c=sign, t="tau")
    return [
        have(
            f"{rate(f'{V}(h)', 'tau')} <= -({a})*{V}(tau)", use("given", tau="tau"), *by, scaled, tau="[0, t]"
        ),
        use("gronwall", V=V, a=a, t="t"),
    ]


_FALLS = _by_gronwall(1, "lambda0", use("decay", t="tau"))

until_exit = step(
    "until-exit",
    r"By Grönwall's inequality, $\|e\|^2$ falls exponentially up to $t_*$. Divide by $2n$: so does the risk.",
    Statement("norm(e(t))**2 <= E0**2*exp(-lambda0*t)", outline=_FALLS),
    Statement(
        "R(theta(t)) <= R(theta(0))*exp(-lambda0*t)",
        outline=[*_FALLS, have("norm(e(t))**2 <= E0**2*exp(-lambda0*t)")],
    ),
    title="The risk falls until the exit",
    uses=[decay, gronwall],
    variables=TIME,
    given=[INSIDE_SO_FAR],
)

speed = step(
    "speed",
    r"""The speed is $\|J^\top e\|/n$, and $\|J^\top e\| \ge (s/2)\|e\|$. So each unit of distance costs at
    least $s/2$ of residual.""",
    f"(s/2)*norm({velocity()}) <= -{rate('norm(e(h))')}",
    outline=[
        use("singular-value", t="t"),
        lemma("least_stretch", m="p", n="n", A="J(t).T", v="e(t)"),
        _times("s/2", "smin(J(t))", "norm(e(t))"),
        _times("(s/2)*norm(e(t))", "norm(J(t).T @ e(t))", "norm(J(t).T @ e(t))/(n*norm(e(t)))"),
        use("residual", t="t"),
    ],
    title="Distance costs residual",
    uses=[residual_rate, singular],
    variables=TIME,
    given=[INSIDE, UNFITTED],
)

_M = "(opnorm(J(0)) + s/2)"

positive = step(
    "positive",
    r"""If $E_0 > 0$, the residual is not 0 up to $t_*$. For in the ball $\|J\| \le M = \|J_0\| + s/2$, so by
    Grönwall's inequality in the other direction, $\|e\| \ge E_0 e^{-M^2 t/n}$.""",
    Statement(
        UNFITTED,
        outline=[
            *_by_gronwall(
                -1,
                f"2*{_M}**2/n",
                use("squared-residual", t="tau"),
                use("drift", t="tau"),
                lemma("operator_triangle", m="n", n="p", A="J(tau) - J(0)", B="J(0)"),
                lemma("stretch_squared", m="p", n="n", A="J(tau).T", p=1, C="e(tau)"),
                have(f"opnorm(J(tau)) <= {_M}"),
                have(f"opnorm(J(tau))**2 <= {_M}**2"),
                _times("opnorm(J(tau))**2", f"{_M}**2", "norm(e(tau))**2"),
                have(f"2*dot(e(tau), K(tau) @ e(tau))/n <= 2*{_M}**2*norm(e(tau))**2/n"),
            ),
            have(f"E0**2*exp(-2*{_M}**2*t/n) > 0"),
            have("norm(e(t))**2 > 0"),
        ],
    ),
    residual_along_flows,
    title="The residual never reaches 0",
    uses=[squared_rate, drift, gronwall],
    variables=TIME,
    given=[INSIDE_SO_FAR, UNFITTED_AT_FIRST],
    constrains=[],
)


def _paid_for(g: str, *by: Move) -> list[Move]:
    """The distance is at most the rise of g. The moves show that its slope at tau bounds the speed."""
    earlier = have("D(z) <= r", use("given", tau="z"), z="[0, tau]")
    outpaces = f"norm({velocity('tau')}) <= {rate(f'{g}(h)', 'tau')}"
    return [have(outpaces, earlier, *by, tau="[0, t]"), use("distance", t="t", g=g)]


_SPENT = _as_map("-2*norm(e(h))/s")

budget = step(
    "budget",
    r"""Integrate: up to $t_*$, $\|e\| + (s/2) D \le E_0$. If $E_0 = 0$, the residual stays 0 and the flow
    never moves.""",
    Statement(
        "norm(e(t)) + s*D(t)/2 <= E0",
        outline=[
            cases(
                UNFITTED_AT_FIRST,
                [
                    *_paid_for(
                        _SPENT,
                        use("given", z="tau"),
                        use("positive", t="tau"),
                        use("speed", t="tau"),
                        lemma(
                            "derivative_of_multiple",
                            f=f"h -> {_SPENT}(h)",
                            g="h -> norm(e(h))",
                            c="-2/s",
                            t="tau",
                        ),
                        have(f"norm({velocity('tau')}) <= -2/s*{rate('norm(e(h))', 'tau')}"),
                    ),
                    have("s*D(t)/2 <= E0 - norm(e(t))"),
                ],
                [
                    have("E0**2 == 0"),
                    *_paid_for(
                        _as_map("0"),
                        use("until-exit", t="tau"),
                        have("norm(e(tau))**2 <= 0"),
                        have("norm(e(tau)) <= 0"),
                        lemma("stretch", m="p", n="n", p=1, A="J(tau).T/n", B="e(tau)"),
                    ),
                    use("until-exit", t="t"),
                    have("norm(e(t))**2 <= 0"),
                    have("norm(e(t)) <= 0"),
                ],
            )
        ],
    ),
    budget_along_flows,
    title="The budget",
    uses=[until_exit, speed, positive, distance],
    variables=TIME,
    given=[INSIDE_SO_FAR],
    constrains=[],
    slips=[Slip("s for s/2", {"spent": "E_t + s*D"})],
)

short = step(
    "radius",
    r"Under the lazy condition, such a budget and a residual $E_t > 0$ leave $D$ short of $r$.",
    "D < 2*E0/s",
    "... <= r",
    title="The budget falls short of the radius",
    variables={**CONSTANTS, "D": SIZE, "E_t": Variable(POSITIVE, "the norm of the residual")},
    given=[LAZY, "E_t + s*D/2 <= E0"],
    slips=[Slip("the radius as printed", {"... <= r": "... <= s**2/(2*L*n)"})],
)

_SHORT_AT_EXIT = have(
    "D(stop) < r",
    have(
        "D(tau) <= r", cases("tau < stop", [use("given", t="tau")], [replace("tau", "stop")]), tau="[0, stop]"
    ),
    use("budget", t="stop"),
    cases(
        UNFITTED_AT_FIRST,
        [use("positive", t="stop"), use("radius", s="s", L="L", E0="E0", D="D(stop)", E_t="norm(e(stop))")],
        [have("s*D(stop) <= 0"), have("D(stop) <= 0")],
    ),
)

_AT_HORIZON = cases(
    "stop < t", [lemma("other_case", a="stop", b="t", u="D(stop)", v="r")], [replace("t", "stop")]
)

stays = step(
    "never-leaves",
    r"""So $D < r$ at $t_*$, which must then be the horizon. That was arbitrary, so the flow never reaches the
    radius.""",
    "D(t) < r",
    outline=[
        cases(
            "t > 0",
            [use("inside", T="t"), obtain("stop"), _SHORT_AT_EXIT, _AT_HORIZON],
            [replace("t", "0")],
        )
    ],
    title="The flow never reaches the radius",
    uses=[lazy, inside, positive, budget, short],
    variables=TIME,
)

_ALWAYS_INSIDE = have("D(tau) <= r", use("never-leaves", t="tau"), tau="[0, t]")

part_i = theorem(
    "part-i",
    r"Under the hypotheses, $R(\theta_t) \le R(\theta_0) e^{-\lambda_0 t}$ for all $t \ge 0$.",
    Statement(
        "R(theta(t)) <= R(theta(0))*exp(-lambda0*t)", TIME, outline=[_ALWAYS_INSIDE, use("until-exit", t="t")]
    ),
    risk_along_flows,
    title="(i) The risk falls exponentially",
    uses=[until_exit, stays],
    constrains=[],
    slips=[Slip("1/n dropped from the rate", {"bound": "R0*exp(-s**2*t/2)"})],
)

part_ii = theorem(
    "part-ii",
    r"Under the hypotheses, $\|\theta_t - \theta_0\| \le 2E_0/s$ for all $t \ge 0$.",
    Statement("D(t) <= 2*E0/s", TIME, outline=[_ALWAYS_INSIDE, use("budget", t="t"), have("s*D(t) <= 2*E0")]),
    distance_along_flows,
    title="(ii) The parameters stay close",
    uses=[budget, stays, printed_radius, strictness],
    constrains=[],
    slips=[Slip("the linear model's distance", {"bound": "E0/s"})],
)

NODES = [
    *(inside, drift, weyl, singular, tall, kernel, decay, gronwall, until_exit, speed, positive, budget),
    *(short, stays, printed_radius, strictness, part_i, part_ii, slack),
]
