"""The sequential infinite-width limit of the neural tangent kernel, and its lazy training dynamics.

Read `notation`, `hypotheses`, `network` and `definitions` for what is stated, and then the steps in their
order. A node such as 2.1j is one inference of the printed step 2.1. `checks` holds the simulations.
"""

from dataclasses import replace
from pathlib import Path

from proofkit import Document, Node, Provenance

from . import (
    analysis,
    chain_rule,
    conclusion,
    definitions,
    example,
    gaussian,
    hypotheses,
    layer_averages,
    network,
    pull_back,
    rate,
    step_1_1,
    step_2_1,
    step_2_2,
    step_3_1,
    step_4_1,
    training,
)
from .checks import CHECKS
from .checks.experiments import EXPERIMENTS
from .errata import NOTES, ZERO_VARIANCE
from .notation import DEFINED, DERIVED_HERE, GIVEN
from .slips import formal_slips

AS_PRINTED = Provenance(
    statement="Literature-sourced",
    proof="AI-adapted",
    remarks=["Pipeline-generated", "Passed by a model judge"],
)
PRINTED = {"A1", *CHECKS} - {"rate"}
FACTS = (analysis, example, hypotheses, network, definitions, gaussian, chain_rule, training)
STEPS = (step_1_1, layer_averages, step_2_1, step_2_2, pull_back, step_3_1, step_4_1, rate)


def _completed(node: Node) -> Node:
    """With its numeric checks, its slips, the notes on its text, and where it comes from."""
    checks, slips = CHECKS.get(node.id, ((), ()))
    return replace(
        node,
        claims=[*node.claims, *checks],
        slips=[*slips, *formal_slips(node)],
        notes=NOTES.get(node.id, ()),
        provenance=AS_PRINTED if node.id in PRINTED else DERIVED_HERE,
    )


document = Document(
    "The infinite-width limit of the neural tangent kernel",
    [
        *(_completed(node) for part in (*FACTS, *STEPS) for node in part.NODES),
        replace(ZERO_VARIANCE, mentions=["F4"]),
        *map(_completed, conclusion.NODES),
    ],
    {**GIVEN, **DEFINED},
    sources=[
        "Arthur Jacot, Franck Gabriel and Clément Hongler, Neural Tangent Kernel: Convergence and "
        "Generalization in Neural Networks (2018), Theorems 1 and 2.",
        "The proof that is checked: a library entry adapted from that paper, “Sequential infinite-width NTK "
        "limit and finite-time lazy training dynamics”.",
    ],
    provenance=AS_PRINTED,
    experiments=EXPERIMENTS,
    certificate=Path(__file__).with_name("certificate.json"),
)
