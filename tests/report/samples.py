"""Results made up for the report's tests: they exercise the outputs and claim nothing."""

import math
import random
from dataclasses import replace
from itertools import cycle

from proofkit.model.document import Provenance
from proofkit.model.printed import Display, DisplayRow, Math, Paragraph, Passage, Reference
from proofkit.model.results import (
    AuditFinding,
    ClaimResult,
    Mutant,
    Necessity,
    NodeResult,
    NoteResult,
    Plot,
    Results,
    Series,
)
from proofkit.model.review import Review, Status, Step, Use
from proofkit.model.verdict import Verdict as V

MARKUP = (
    '<marquee onstart="x()">a</marquee><img src=//example.invalid/a> [b](http://example.invalid) `` \x1b[2J'
)


def rich():
    widths = [16, 64, 256, 1024]
    times = [t / 10 for t in range(40)]
    plots = [
        Plot(
            "Error against width",
            "width $n$",
            r"$\|K_0 - K_\infty\|$",
            [
                Series("measured", widths, [0.26, 0.12, 0.064, 0.03], "points"),
                Series("slope $-1/2$", widths, [n**-0.5 for n in widths], "dashed"),
            ],
            log_x=True,
            log_y=True,
            caption="The mean of 40 draws.",
        ),
        Plot(
            "Decay",
            "time",
            "loss",
            [
                Series("flow", times, [math.exp(-t) for t in times]),
                Series("spectrum", [0, 1, 2, 3], [0.5, 0.3, math.nan, 0.1], "bars"),
            ],
        ),
    ]
    long_sum = " + ".join(rf"\frac{{x^{{{k}}}}}{{{k}}}" for k in range(1, 25))
    chain = [
        ClaimResult("2*a*b <= a**2 + b**2", V.CERTIFIED, "A sum of squares.", latex=r"2ab \le a^2 + b^2"),
        ClaimResult(
            "a**2 + b**2 <= a + b",
            V.REFUTED,
            "The left side is 5 and the right side 3.",
            {"a": "2", "b": "1", "A": [["1", "0"], ["0", "1/2"]]},
            r"a^2 + b^2 \le a + b",
            {"a": "(0, oo)", "b": "(0, oo)"},
            ["a > b"],
            continues=True,
        ),
    ]
    nodes = [
        NodeResult("H", "hypothesis", V.CITED, "The step is small: $L E_0 < s^2/4$."),
        NodeResult(
            "F1",
            "fact",
            V.TESTED,
            r"The kernel converges: $$K_0 \to K_\infty = \Theta^L$$ in probability.",
            "Convergence",
            unchecked="The limit itself: only four widths are run.",
            claims=[
                ClaimResult(
                    "The error falls like $n^{-1/2}$.",
                    V.TESTED,
                    "160 draws, seed 0.",
                    formulas={"rate": "n^{-1/2}"},
                    plots=plots,
                )
            ],
            provenance=Provenance("Literature-sourced", "AI-adapted"),
            notes=[NoteResult("The letter $s$ has two meanings.")],
            mutants=[Mutant("rate: 1/n", "killed", "Rejected."), Mutant("rate: 2/sqrt(n)", "survived")],
        ),
        NodeResult(
            "mean",
            "step",
            V.REFUTED,
            "For all $a, b$,\n\n$$2ab \\le a + b.$$",
            uses=["H"],
            rests_on=["H"],
            claims=chain,
            place="paper.tex:12",
            warnings=["The statement has changed."],
        ),
        NodeResult(
            "long",
            "step",
            V.UNDECIDED,
            f"Inline ${long_sum}$ and $${long_sum}$$ and $\\begin{{x}}$.",
            uses=["F1"],
            rests_on=["F1"],
            mentions=["main"],
            claims=[ClaimResult("x" * 300 + " >= 0", V.UNDECIDED, "Undefined.", {"x": "1"}, long_sum)],
        ),
        NodeResult(
            "E1", "erratum", V.CERTIFIED, "The square is missing.", printed=chain[1], claims=chain[:1]
        ),
        NodeResult(
            "square",
            "step",
            V.CERTIFIED,
            uses=["mean", "H"],
            rests_on=["H", "mean"],
            rests_on_refuted=["mean"],
            claims=chain[:1],
        ),
        NodeResult(
            "main",
            "theorem",
            V.CITED,
            "All is well.",
            uses=["square", "long"],
            rests_on=["H", "F1", "mean", "long"],
            rests_on_refuted=["mean"],
        ),
    ]
    return Results(
        "A sample proof",
        nodes,
        "sample.toml",
        7,
        {"s": "(0, oo)"},
        {"s": "the least singular value"},
        {"r": "s/(2*L)"},
        ["Some notes, 2020."],
        Provenance("Literature-sourced"),
        {"proofkit": "0.1.0"},
        ["Unresolved reference: lem:x"],
        True,
        [
            AuditFinding(
                "weak-check", "F1", "rate", "The checks also pass `2/sqrt(n)`.", "proofkit audit sample.toml"
            )
        ],
        [Necessity("square", "H", "not needed", "Certified without it.")],
    )


def full_of_markup():
    """Every field that a user writes holds markup."""
    m = MARKUP
    plot = Plot(m, m, m, [Series(m, [1, 2], [1, 2])], caption=m)
    claim = ClaimResult(
        m, V.REFUTED, m, {m: m}, r"\text{<marquee>} \eqref{x}", {m: m}, [m], m, formulas={m: m}, plots=[plot]
    )
    text = m + r" $a<b \text{<marquee>maths</marquee>}$ $\begin{<marquee>}$"
    first = NodeResult(
        m,
        "step",
        V.REFUTED,
        text,
        m,
        unchecked=m,
        claims=[claim],
        notes=[NoteResult(m, [claim])],
        provenance=Provenance(m, m, [m]),
        place=m,
        warnings=[m],
        mutants=[Mutant(m, "survived", m)],
    )
    second = NodeResult('a"<b>', "erratum", V.CERTIFIED, m, uses=[m], rests_on=[m], printed=claim)
    return Results(
        m,
        [first, second],
        m,
        0,
        {m: m},
        {m: m},
        {m: m},
        [m, "javascript:x()"],
        Provenance(m),
        {m: m},
        [m],
        True,
        [AuditFinding("slack", m, m, m, m)],
        [Necessity(m, m, "unknown", m)],
    )


def unchecked(size, reach=30):
    """A fresh import: each node uses up to three of those shortly before it."""
    rng = random.Random(size)
    nodes = []
    for k in range(size):
        uses = sorted({f"lem:{rng.randrange(max(0, k - reach), k)}" for _ in range(3 if k else 0)})
        nodes.append(
            NodeResult(
                f"lem:{k}", "fact", V.CITED, f"We have $x_{{{k}}} \\le y^2$.", uses=uses, rests_on=uses
            )
        )
    return Results("An imported paper", nodes)


def every_verdict(size=64):
    """The sample proof after many more nodes, which take the verdicts in turn."""
    results, nodes = rich(), []
    for k, verdict in zip(range(size), cycle(V), strict=False):
        evidence = "The check crashed: LinAlgError: Singular matrix (in f, line 3)." * (verdict is V.ERROR)
        claim = ClaimResult(
            "K_inf[1, 1] <= a[1]",
            verdict,
            evidence,
            latex=r"K_{\infty} \le a_1",
            variables={"n": "int [1, oo)", "K_inf": "pd(n)", "a": "seq(1, n, real)"},
        )
        kind, uses = "step" if k % 20 else "theorem", [f"n{k - 1}"] * (k % 20 != 1 and k > 0)
        nodes.append(NodeResult(f"n{k}", kind, verdict, title=f"Number {k}", uses=uses, claims=[claim]))
    return replace(results, nodes=[*nodes, *results.nodes])


def repeated(review, times):
    """One paper, so many times over. Its labels lead to the last copy."""
    steps, passages = [], []
    for k in range(times):
        steps += [replace(step, id=f"{k}{step.id}", result=f"{k}{step.result}") for step in review.steps]
        for passage in review.passages:
            blocks = [
                Display([replace(row, steps=[f"{k}{name}" for name in row.steps]) for row in block.rows])
                if isinstance(block, Display)
                else block
                for block in passage.blocks
            ]
            passages.append(replace(passage, result=f"{k}{passage.result}", blocks=blocks))
    return replace(review, steps=steps, passages=passages)


def review_of_markup():
    m = MARKUP
    words = [m, Math(rf"\text{{{m}}}"), Reference(m, m)]
    step = Step(
        *(m, m, m, 1, m, Status.SUSPECT, m, {m: m}, [m], {m: m}, [Use(m, 1, m, m)], [m], m, m, {m: m}, m),
        sides=(m, m, m),
        symbols={"x": m},
        checked=ClaimResult(m, V.REFUTED, m, {m: m}),
    )
    blocks = [Paragraph(words, [m]), Display([DisplayRow(m, m, m, [m], [(m, 1)], [m])])]
    return Review(
        m, [step], {m: m}, [m], passages=[Passage("result", m, m, words, words, blocks, [m], m)], only=m
    )
