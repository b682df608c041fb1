"""The HTML report and the index of several: each one offline file that can be read with scripts off."""

from __future__ import annotations

import importlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import islice

from markupsafe import Markup

from proofkit.model.printed import Words
from proofkit.model.results import AuditFinding, ClaimResult, NodeResult, Results, Theorem
from proofkit.report.contents import main_results
from proofkit.report.marks import anchor, mark
from proofkit.report.notation import ReportNotation
from proofkit.report.overview import Overview, name_of
from proofkit.report.proofs import proof_lines
from proofkit.report.repeating import command_for
from proofkit.report.templating import environment, notation_for, render
from proofkit.report.tree import Drawing
from proofkit.report.typeset import equation

LARGE = 40  # with more nodes, the whole tree cannot be taken in at a glance
MOST_AHEAD = 200  # claims; the caches would not hold the formulas of many more


def report_html(results: Results, theorems: Mapping[str, Theorem] = {}, index: str = "") -> str:
    """`index` is the address of a page that lists this report among others."""
    overview = Overview(results)
    findings: dict[str, list[AuditFinding]] = defaultdict(list)
    for finding in results.findings:
        findings[finding.node].append(finding)
    large = len(results.nodes) > LARGE
    graph = {node.id: [*node.uses, *node.mentions] for node in results}
    return render(
        "report.html",
        results=results,
        overview=overview,
        drawing=Drawing(overview),
        findings=findings,
        theorems=theorems,
        index=index,
        large=large,
        main=main_results(graph, (node.id for node in results if node.kind == "theorem")) if large else {},
        sections=_sections(results),
        anchors=_anchors(results),
        link_to=cache(partial(_link, overview)),
        notation_at=cache(partial(_notation_at, overview)),
        command_for=partial(command_for, results),
    )


def _link(overview: Overview, name: str) -> Markup:
    if (node := overview.nodes.get(name)) is None:
        return Markup('<span class="ref">{}</span>').format(name)
    marked = mark(node)
    link = Markup('<a class="ref {}" href="#{}" title="{}">{}</a>')
    return link.format(marked.style, anchor(name), marked.word, name_of(node))


def _notation_at(overview: Overview, name: str) -> ReportNotation:
    claims = overview.nodes[name].claims if name in overview.nodes else ()
    variables = dict(overview.results.variables)
    for claim in claims:
        variables.update(claim.variables)
    return notation_for(variables, overview.results.define)


def _sections(results: Results) -> list[tuple[Words, list[NodeResult]]]:
    """The nodes by section, in the paper's order, which need not be the order of dependence."""
    groups: dict[Words, list[NodeResult]] = defaultdict(list)
    for node in sorted(results, key=lambda node: node.passage.position if node.passage else float("inf")):
        groups[tuple(node.passage.section) if node.passage else ()].append(node)
    return list(groups.items())


def _anchors(results: Results) -> dict[str, str]:
    """A label in a proof leads to the result that it proves, and that of a section to its first result."""
    printed = [(node.passage, anchor(node.id)) for node in results if node.passage]
    printed.sort(key=lambda pair: -pair[0].position)
    sections = {label: address for passage, address in printed for label in passage.section_labels}
    return sections | {label: address for passage, address in printed for label in passage.labels}


def index_html(reports: Sequence[tuple[Results, str]]) -> str:
    """A page that sums up several documents, each with the relative address of its report."""
    return render("index.html", reports=[(Overview(results), address) for results, address in reports])


def warm_up(plots: bool = True) -> None:
    """Load what a report needs. Worth calling while other processes run the checks."""
    for template in ("report.html", "base.html", "node.html", "parts.html", "summary.html", "lists.html"):
        environment().get_template(template)
    if plots:
        importlib.import_module("proofkit.report.plots")


def typeset_ahead(claims: Iterable[ClaimResult], define: Mapping[str, str]) -> None:
    """Fill the caches of formulas with what the report will show of these claims and their proofs."""
    for claim in islice(claims, MOST_AHEAD):
        notation = notation_for(claim.variables, define)
        equation(claim.latex)
        for premise in claim.given:
            notation(premise)
        proof_lines(claim, notation, {})
