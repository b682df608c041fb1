"""Gradient flow on a wide network converges, and stays close to the flow of its linearisation."""

from pathlib import Path

from proofkit import Document, Provenance

from . import convergence, dynamics, errata, hypotheses, linearised, notation, simulations, width

document = Document(
    "Lazy training",
    [
        *hypotheses.NODES,
        errata.transpose,
        *dynamics.NODES,
        *convergence.NODES,
        *linearised.NODES,
        *width.NODES,
    ],
    variables=notation.VARIABLES,
    define=notation.DEFINE,
    experiments=simulations.EXPERIMENTS,
    sources=["Notes on a lecture by Andrea Montanari at the ICTP summer school on machine learning"],
    provenance=Provenance("Literature-sourced", "AI-adapted"),
    certificate=Path(__file__).with_name("certificate.json"),
)
