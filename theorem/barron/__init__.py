"""The Barron norm on the sphere, through spherical harmonics."""

from proofkit import Document, Provenance

from . import approximation, harmonics, norm, spectrum

document = Document(
    "The Barron norm",
    [*harmonics.NODES, *spectrum.NODES, *norm.NODES, *approximation.NODES],
    define=harmonics.DEFINE,
    sources=["Notes on a lecture by Andrea Montanari at the ICTP summer school on machine learning"],
    provenance=Provenance("Literature-sourced", "AI-generated"),
)
