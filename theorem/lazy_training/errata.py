"""What is false as printed in the proof of parts (i) and (ii), and the slack in its constants.

These claims are algebra, on variables of their own.
"""

from proofkit import Note, Statement, Variable, erratum, fact

from .notation import CONSTANTS, COUNT, LAZY, OURS, POSITIVE, SHAPES, SIZE

NOT_SEEN = (
    "No quotation: the copy of the notes that was checked lacks this passage. The claim follows a summary of "
    "it, so compare it with the original."
)

transpose = erratum(
    "transpose",
    r"""The notes are reported to write the speed with $\|Je\|$ where $\|J^\top e\|$ is meant, and to put
    $J_0^\top$ for $J_0$ in the linearised risk. For $p \ne n$ the shapes do not fit. For $p = n$ they do, and
    the value is wrong.""",
    Statement("norm(J.T @ e)**2 == dot(e, J @ J.T @ e)", {**SHAPES, "e": "vector(n)"}),
    printed=Statement(
        "norm(J @ e)**2 == dot(e, J @ J.T @ e)",
        {"n": COUNT, "J": "matrix(n, n)", "e": "vector(n)"},
        about=NOT_SEEN,
    ),
    title="Two transposes are misplaced",
    provenance=OURS,
)

tall = erratum(
    "too-few-parameters",
    r"""The notes are reported to put no condition on $p$ or $s$. With $p < n$, the kernel is singular
    although every singular value of $J$ may be positive. The theorem needs $p \ge n$, and $s > 0$ to
    divide by.""",
    Statement("lmin(J @ J.T) >= smin(J)**2", given=["p >= n"]),
    printed=Statement("lmin(J @ J.T) >= smin(J)**2", about=NOT_SEEN),
    title="The theorem needs p ≥ n",
    variables=SHAPES,
    provenance=OURS,
)

printed_radius = erratum(
    "printed-radius",
    r"""The notes take the radius $s^2/(2Ln)$. The bound $2E_0/s$ on the distance need not be below that, even
    if the lazy condition is strict. The radius that makes the proof work is $r = s/2L$.""",
    "2*E0/s < r",
    printed="2*E0/s < s**2/(2*L*n)",
    title="The radius is misprinted",
    variables=CONSTANTS,
    given=["L*E0 < s**2/4"],
    provenance=OURS,
    notes=[
        Note(
            r"""It is not only the bound that passes the printed radius. For $f = \theta/4 + \theta^2/2$,
            $\theta_0 = 0$ and $y = 11/800$, the hypotheses hold with $s = 1/4$ and $L = n = 1$. The printed
            radius is $1/32$, and the flow goes on to $1/20$.""",
            [Statement("theta == 1/20", {"theta": SIZE}, ["theta/4 + theta**2/2 == 11/800"])],
        )
    ],
)

strictness = erratum(
    "strictness",
    r"""Even with the right radius, the notes' strict inequality fails when the lazy condition holds with
    equality. The distance itself is strictly below the radius, since the residual is positive.""",
    Statement("2*(E0 - E_t)/s < r", {"E_t": POSITIVE}),
    printed="2*E0/s < r",
    title="The last inequality is not strict",
    variables=CONSTANTS,
    given=[LAZY],
    provenance=OURS,
)

slack = fact(
    "slack",
    r"""The constants are not the best. After a path of length $\ell$, the least singular value is at least
    $s - L\ell$, so the path has cost $s\ell - L\ell^2/2$ of residual. Each of these follows, alone: the rate
    $2\lambda_0$; the constant $4 - 2\sqrt{2}$ for 2 in (ii); and both parts as they stand with $3/8$ for
    $1/4$. The printed steps do not give them, but the conclusions are true.""",
    Statement("(s - L*l)**2 >= s**2/2", given=[LAZY], about="twice the rate"),
    Statement("l <= (4 - 2*sqrt(2))*E0/s", given=[LAZY], about="a shorter path"),
    Statement("s - L*l >= s/2", given=["L*E0 <= 3*s**2/8"], about="a weaker condition"),
    title="Slack in the constants",
    variables={"s": POSITIVE, "L": POSITIVE, "E0": SIZE, "l": Variable("[0, s/L]", "the length of the path")},
    given=["s*l - L*l**2/2 <= E0"],
    unchecked="The cost of the path is an integral over time, and is assumed here; what follows from it is "
    "certified.",
    constrains=[],
    provenance=OURS,
)
