"""Findings that the graph and the verdicts give with no further search."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from proofkit.audit.probe import Probe
from proofkit.model.phrases import counted
from proofkit.model.reach import carried, unused
from proofkit.model.results import AuditFinding, Results
from proofkit.model.verdict import Verdict


def findings(results: Results, probes: Mapping[str, Probe]) -> Iterator[AuditFinding]:
    wanted = set()
    for node in results:
        for name, claim in {name: c for c in node.claims for name in c.missing}.items():
            wanted.add(name)
            message = f"`{claim.claim}` does not follow as cited. It needs {name}: add that to `uses`."
            yield AuditFinding("missing-citation", node.id, name, message, probes[node.id].command("verify"))
    yield from _unchecked(results, probes)
    for name in unused(results):
        if name not in wanted:
            command = probes[name].command(only=False)
            yield AuditFinding("unused-citation", name, None, "Nothing in the document uses it.", command)


def _unchecked(results: Results, probes: Mapping[str, Probe]) -> Iterator[AuditFinding]:
    """Ranked by how much rests on each. A hypothesis or a definition is no gap: it has nothing to check."""
    load = carried(results.nodes)
    goal = _goals(results)
    for node in sorted(results, key=lambda node: -load[node.id]):
        if node.unchecked:
            gap = " ".join(node.unchecked.split())
        elif node.verdict is Verdict.CITED and node.kind not in ("hypothesis", "definition"):
            gap = f"This {node.kind} has no check."
        else:
            continue
        among = f", including {goal[node.id]}" if node.id in goal else ""
        carries = f" It carries {counted(load[node.id], 'result')}{among}." if load[node.id] else ""
        yield AuditFinding("unchecked", node.id, None, gap + carries, probes[node.id].command("verify"))


def _goals(results: Results) -> dict[str, str]:
    """For each node, a late theorem that rests on it, if there is one."""
    goal: dict[str, str] = {}
    for node in reversed(results.nodes):
        if reached := goal.get(node.id, node.id if node.kind == "theorem" else ""):
            for used in node.uses:
                goal.setdefault(used, reached)
    return goal
