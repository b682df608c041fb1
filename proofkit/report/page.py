"""The HTML report and the index of several: each one offline file that needs no script."""

from __future__ import annotations

import importlib
from collections import defaultdict
from collections.abc import Sequence

from proofkit.model.results import Finding, Results
from proofkit.report.overview import Overview
from proofkit.report.templating import environment, render
from proofkit.report.tree import Drawing


def report_html(results: Results) -> str:
    overview = Overview(results)
    findings: dict[str, list[Finding]] = defaultdict(list)
    for finding in results.findings:
        findings[finding.node].append(finding)
    return render(
        "report.html", results=results, overview=overview, drawing=Drawing(overview), findings=findings
    )


def index_html(reports: Sequence[tuple[Results, str]]) -> str:
    """A page that sums up several documents, each with the relative address of its report."""
    return render("index.html", reports=[(Overview(results), address) for results, address in reports])


def warm_up(plots: bool = True) -> None:
    """Load what a report needs. Worth calling while other processes run the checks."""
    for template in ("report.html", "base.html", "node.html", "parts.html"):
        environment().get_template(template)
    if plots:
        importlib.import_module("proofkit.report.plots")
