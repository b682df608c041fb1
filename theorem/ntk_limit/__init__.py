"""The sequential infinite-width limit of the neural tangent kernel, and its lazy training dynamics."""

from dataclasses import replace

from proofkit import Document, Provenance

from .analysis_facts import A1, F7, F8, F9
from .conclusion import THEOREM
from .errata import NOTES, ZERO_VARIANCE
from .gaussian_facts import F2, F3, F4
from .hypotheses import EXPERIMENTS
from .network_facts import F1, F5
from .stability import F6
from .step_1_1 import STEP_1_1
from .step_2_1 import STEP_2_1
from .step_2_2 import STEP_2_2
from .step_3_1 import STEP_3_1
from .step_4_1 import STEP_4_1

AS_PRINTED = Provenance(
    statement="Literature-sourced",
    proof="AI-adapted",
    remarks=["Pipeline-generated", "Passed by a model judge"],
)
FACTS = [A1, F1, F2, F3, F4, F5, F6, F7, F8, F9]
STEPS = [STEP_1_1, STEP_2_1, STEP_2_2, STEP_3_1, STEP_4_1]
ERRATA = [replace(ZERO_VARIANCE, mentions=["F4"])]

document = Document(
    "The infinite-width limit of the neural tangent kernel",
    [
        node if node in ERRATA else replace(node, provenance=AS_PRINTED, notes=NOTES.get(node.id, ()))
        for node in [*FACTS, *STEPS, *ERRATA, THEOREM]
    ],
    sources=[
        "Arthur Jacot, Franck Gabriel and Clément Hongler, Neural Tangent Kernel: Convergence and "
        "Generalization in Neural Networks (2018), Theorems 1 and 2.",
        "The proof that is checked: a library entry adapted from that paper, “Sequential infinite-width NTK "
        "limit and finite-time lazy training dynamics”.",
    ],
    provenance=AS_PRINTED,
    experiments=EXPERIMENTS,
)
