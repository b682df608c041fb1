"""Double descent, on a linear model whose test risk has an exact law."""

from proofkit import Document, Provenance

from . import curve, mechanisms

document = Document(
    "Double descent",
    [*curve.NODES, *mechanisms.NODES],
    define={
        "under(p, S)": "S*(1 + p/(n - p - 1))",
        "over(p, B, S)": "B*(1 - n/p) + S*(1 + n/(p - n - 1))",
    },
    sources=["Notes on a lecture by Andrea Montanari at the ICTP summer school on machine learning"],
    provenance=Provenance(
        "Literature-sourced",
        "AI-generated",
        ["The notes describe double descent in words. The model and its formulas are supplied here."],
    ),
)
