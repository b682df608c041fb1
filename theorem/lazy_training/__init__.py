"""Gradient flow on a wide network converges, and stays close to the flow of its linearisation."""

from proofkit import Document, Provenance

from . import convergence, linearised, width

document = Document(
    "Lazy training",
    [*convergence.NODES, *linearised.NODES, *width.NODES],
    variables=convergence.VARIABLES,
    define=convergence.DEFINE,
    experiments=convergence.EXPERIMENTS,
    sources=["Notes on a lecture by Andrea Montanari at the ICTP summer school on machine learning"],
    provenance=Provenance("Literature-sourced", "AI-adapted"),
)
