"""Results as HTML fragments, for notebooks."""

from __future__ import annotations

from proofkit.model.results import ClaimResult, NodeResult, Results
from proofkit.report.overview import Overview
from proofkit.report.templating import render


def results_html(results: Results) -> str:
    return render("fragment.html", overview=Overview(results), node=None, claims=())


def node_html(node: NodeResult) -> str:
    return render("fragment.html", overview=None, node=node, claims=node.claims)


def claim_html(claim: ClaimResult) -> str:
    return render("fragment.html", overview=None, node=None, claims=claim.links or [claim])
