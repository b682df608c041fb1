"""Verifies a document, runs every attack on it, and gathers what they found in a fixed order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from functools import partial

from proofkit.audit import assumptions, citations, hypotheses, mutants, restrictions, slack
from proofkit.audit.named_examples import read_examples
from proofkit.audit.probe import Haul, Probe
from proofkit.model.results import NodeResult, Results
from proofkit.runner.graph import require_node
from proofkit.runner.run import DocumentRun, Progress

WORST_FIRST = (
    "false-assumption",
    "missing-citation",
    assumptions.DOUBT,
    "unchecked",
    "weak-check",
    "unneeded-hypothesis",
    "unused-citation",
    "slack",
)


def audit_run(run: DocumentRun, progress: Progress | None = None, only: str | None = None) -> Results:
    """The results of the run, with mutants and findings. `only` limits the attacks to one node."""
    for planned in run.document.experiments:
        require_node(planned.node, run.argument.nodes)
    for node_id in run.argument.ids:
        read_examples(run.argument, node_id)  # so that bad input is refused before any work
    results = run.results(only, progress)
    proved = restrictions.proved_examples(run.argument, results)
    examples = {(claim.certificate or {}).get("example") for node in results for claim in node.claims}
    probes = {node.id: Probe(run, node, node.id in examples) for node in results}
    attacks: list[tuple[str, Callable[[], Haul]]] = [
        (planned.node, partial(hypotheses.experiment, run, planned))
        for planned in run.document.experiments
        if only in (None, planned.node)
    ]
    for name in [only] if only else probes:
        attacks += [(name, attack) for attack in restrictions.attacks(probes[name], proved)]
        attacks += [
            (name, attack)
            for part in (assumptions, mutants, hypotheses, slack)
            for attack in part.attacks(probes[name])
        ]
    hauls = _gather([attack for _, attack in attacks], 2 * run.executor.jobs, progress)
    found: dict[str, Haul] = defaultdict(Haul)
    for (name, _), haul in zip(attacks, hauls, strict=True):
        found[name].mutants += haul.mutants
        found[name].remarks |= haul.remarks
    findings = [
        *citations.findings(results, probes),
        *(finding for haul in hauls for finding in haul.findings),
    ]
    return replace(
        results,
        nodes=[_audited(node, found[node.id]) for node in results],
        audited=True,
        findings=sorted(findings, key=lambda finding: WORST_FIRST.index(finding.kind)),
        necessities=[necessity for haul in hauls for necessity in haul.necessities],
    )


def _audited(node: NodeResult, haul: Haul) -> NodeResult:
    claims = list(node.claims)
    for position, remark in haul.remarks.items():
        claims[position] = replace(claims[position], evidence=f"{claims[position].evidence}; {remark}")
    return replace(node, claims=claims, mutants=haul.mutants)


def _gather(attacks: Sequence[Callable[[], Haul]], width: int, progress: Progress | None) -> list[Haul]:
    """The threads only wait: the work itself runs on the run's executor."""
    threads = ThreadPoolExecutor(width)
    try:
        futures = [threads.submit(attack) for attack in attacks]
        for done, future in enumerate(as_completed(futures), 1):
            future.result()
            if progress:
                progress(done, len(futures))
        return [future.result() for future in futures]
    finally:
        # After an interrupt, threads that still wait are released when the executor stops.
        threads.shutdown(wait=False, cancel_futures=True)
