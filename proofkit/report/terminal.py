"""Results as text for a terminal. Nothing heavy is imported, and no user text can control the screen."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import click

from proofkit.model.ancestors import some_of
from proofkit.model.phrases import counted, witness_text
from proofkit.model.results import ClaimResult, NodeResult, Results
from proofkit.model.verdict import Verdict
from proofkit.report.overview import (
    Overview,
    assumed_claims,
    deciding_claim,
    failing_claims,
    given_text,
    standing,
    trust_reason,
)
from proofkit.report.wording import (
    CAVEAT,
    mutant_tally,
    one_line,
    plain,
    tally_text,
    witness_label,
)

__all__ = ["claim_text", "claims_text", "document_text", "plain", "recheck_text"]

COLOURS = {
    Verdict.CERTIFIED: "green",
    Verdict.SYMBOLIC: "cyan",
    Verdict.ENCLOSED: "cyan",
    Verdict.TESTED: "blue",
    Verdict.CITED: None,
    Verdict.REFUTED: "red",
    Verdict.UNDECIDED: "yellow",
    Verdict.ERROR: "magenta",
}
VERDICT_WIDTH = max(map(len, Verdict))
MOST_LISTED = 20
WIDEST_ID = 28


@dataclass(frozen=True)
class _Pen:
    colour: bool

    def __call__(self, text: str, fg: str | None = None, bold: bool = False) -> str:
        return click.style(text, fg=fg, bold=bold or None) if self.colour and (fg or bold) else text

    def verdict(self, verdict: Verdict) -> str:
        return self(verdict, COLOURS[verdict], not verdict.holds) + " " * (VERDICT_WIDTH - len(verdict))


def claim_text(claim: ClaimResult, colour: bool = False) -> str:
    """One claim: its verdict, its evidence and any point."""
    return claims_text(claim.links or [claim], colour)


def claims_text(claims: Sequence[ClaimResult], colour: bool = False) -> str:
    return "\n".join(line for claim in claims for line in _claim_lines(claim, _Pen(colour), ""))


def document_text(results: Results, colour: bool = False) -> str:
    """A line for each node, then what is taken on trust and what an audit found."""
    pen, overview = _Pen(colour), Overview(results)
    opening = [pen(one_line(results.title), bold=True)]
    headline = pen(overview.headline, _alarm(overview), bold=True)
    if not overview.checked:
        opening.insert(0, headline)
    opening += [pen(f"warning: {one_line(warning)}", "yellow") for warning in results.warnings]
    width = _id_width(results.nodes)
    table = [line for node in results.nodes for line in _node_lines(node, pen, width)]
    census = one_line(overview.census)
    closing = [f"{headline} {census}", CAVEAT] if overview.checked else [census]
    sections = [opening, table, list(_trust_lines(overview, pen)), list(_audit_lines(overview, pen)), closing]
    return _joined(sections)


def recheck_text(results: Results, rejected: Sequence[str] = (), colour: bool = False) -> str:
    """Each claim whose certificate was accepted, with all that it assumes, then each rejection."""
    pen = _Pen(colour)
    accepted: list[ClaimResult] = []
    lines: list[str] = []
    for node in results.nodes:
        claims = [
            claim
            for claim in (node.printed, *node.claims, *(c for note in node.notes for c in note.evidence))
            if claim and claim.verdict in (Verdict.CERTIFIED, Verdict.REFUTED)
        ]
        if claims:
            lines.append(pen(one_line(node.id), bold=True))
        for claim in claims:
            remark = "as printed" if claim is node.printed else _given(node, pen)
            lines += _claim_lines(claim, pen, "  ", remark)
        accepted += claims
    parts = tally_text(claim.verdict for claim in accepted)
    closing = [f"Accepted {counted(len(accepted), 'claim')}{': ' if parts else ''}{parts}."]
    if rejected:
        closing.append(pen(f"The certificate is rejected: {counted(len(rejected), 'fault')}.", "red", True))
    faults = [f"{pen('rejected', 'red', True)}  {one_line(reason)}" for reason in rejected]
    return _joined([[pen(one_line(results.title), bold=True)], lines, faults, closing])


def _alarm(overview: Overview) -> str | None:
    return COLOURS[standing(overview.failing[0])] if overview.failing else "red" if overview.false else None


def _joined(sections: Sequence[Sequence[str]]) -> str:
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def _id_width(nodes: Sequence[NodeResult]) -> int:
    return min(WIDEST_ID, max((len(one_line(node.id)) for node in nodes), default=0))


def _given(node: NodeResult, pen: _Pen) -> str:
    text = one_line(given_text(node))
    return pen(text, "red", bold=True) if node.rests_on_refuted else text


def _claim_lines(claim: ClaimResult, pen: _Pen, indent: str, remark: str = "") -> Iterator[str]:
    yield f"{indent}{pen.verdict(claim.verdict)}  {remark + ': ' if remark else ''}{one_line(claim.claim)}"
    domains = ", ".join(f"{name} in {domain}" for name, domain in claim.variables.items())
    point = witness_text(claim.witness)
    details = (
        domains and f"for {domains}",
        claim.given and f"given {'; '.join(claim.given)}",
        point and f"{witness_label(claim.verdict)}: {point}",
        claim.evidence.replace(f"at {point}", "there") if point else claim.evidence,
        claim.residue and f"left to prove: {claim.residue}",
    )
    yield from (f"{indent}{' ' * VERDICT_WIDTH}  {one_line(str(text))}" for text in details if text)


def _evidence(node: NodeResult) -> str:
    """A summary of the claims, and the first measurement of the weakest. The report has the rest."""
    claim = deciding_claim(node)
    if claim is None or node.verdict is Verdict.CITED:
        return node.kind if claim else f"{node.kind}, no check"
    counts = tally_text(claim.verdict for claim in node.claims) if len(node.claims) > 1 else ""
    first, *rest = re.split(r"; |\. Seed ", claim.evidence) if node.holds else [""]
    return "; ".join(filter(None, [counts, first + " …" * bool(rest)]))


def _node_lines(node: NodeResult, pen: _Pen, width: int) -> Iterator[str]:
    remarks = "; ".join(filter(None, [_given(node, pen), one_line(_evidence(node))]))
    yield f"{one_line(node.id):{width}}  {pen.verdict(node.verdict)}  {remarks}".rstrip()
    indent = " " * (min(width, 8) + 2)
    if node.printed:
        where = f" at {witness_text(node.printed.witness)}" if node.printed.witness else ""
        yield f"{indent}as printed, {one_line(f'{node.printed.claim} is {node.printed.verdict}{where}')}"
    for claim in failing_claims(node):
        yield from _claim_lines(claim, pen, indent)
    for claim in node.claims:
        if claim.verdict.holds and claim.residue and (not claim.residue.whole or claim.residue.remark):
            yield f"{indent}left to prove: {one_line(str(claim.residue))}"
    for warning in node.warnings:
        yield indent + pen(f"warning: {one_line(warning)}", "yellow")


def _trust_lines(overview: Overview, pen: _Pen) -> Iterator[str]:
    if overview.trusted:
        yield pen("Taken on trust", bold=True)
    shown = overview.trusted[:MOST_LISTED]
    width = _id_width(shown)
    for node in shown:
        load = overview.carried[node.id]
        carries = f" (carries {counted(load, 'result')})" if load else ""
        stated = "; ".join(claim.claim for claim in assumed_claims(node))
        reason = f"{node.kind.capitalize()}: {stated}" if stated else trust_reason(node)
        yield f"  {one_line(node.id):{width}}  {one_line(reason)}{carries}"
    if len(overview.trusted) > len(shown):
        yield f"  and {len(overview.trusted) - len(shown):,} more, listed in the report"
    if overview.unused and not overview.results.audited:
        yield f"Nothing uses: {one_line(some_of(overview.unused, MOST_LISTED))}"


def _audit_lines(overview: Overview, pen: _Pen) -> Iterator[str]:
    results = overview.results
    if not results.audited:
        return
    yield pen("Audit", bold=True)
    if overview.mutants:
        yield f"  {counted(len(overview.mutants), 'mutant')}: {mutant_tally(overview.mutants)}"
    advice = [finding for finding in results.findings if finding.kind != "unchecked"]
    shown = advice[: 2 * MOST_LISTED]
    width = max((len(finding.kind) for finding in shown), default=0)
    for finding in shown:
        kind = pen(finding.kind.ljust(width), "yellow")
        yield f"  {kind}  {one_line(finding.node)}: {one_line(finding.message)}"
    if len(advice) > len(shown):
        yield f"  and {len(advice) - len(shown):,} more, listed in referee.md"
    if gaps := len(results.findings) - len(advice):
        yield f"  {counted(gaps, 'finding')} on what is unchecked: see above"
    if not results.findings:
        yield "  No findings."
