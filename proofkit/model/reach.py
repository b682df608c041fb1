"""How much of a document rests on each node."""

from __future__ import annotations

from collections.abc import Sequence

from proofkit.model.results import NodeResult, Results
from proofkit.model.verdict import Verdict


def carried(nodes: Sequence[NodeResult]) -> dict[str, int]:
    """For each node, how many others lead back to it through `uses`."""
    above = {node.id: 1 << position for position, node in enumerate(nodes)}
    for node in reversed(nodes):  # they come in dependency order, so one sweep is enough
        for source in node.uses:
            if source in above:
                above[source] |= above[node.id]
    return {name: bits.bit_count() - 1 for name, bits in above.items()}


def unused(results: Results) -> list[str]:
    """Nodes that nothing uses or mentions, other than the conclusions.

    Where no node is marked as a theorem, the last one and any that is checked may be a conclusion.
    """
    nodes = results.nodes
    reached = {results.only, *(source for node in nodes for source in _sources(node))}
    if not any(node.kind == "theorem" for node in nodes):
        nodes = [node for node in nodes[:-1] if node.verdict is Verdict.CITED]
    return [node.id for node in nodes if node.id not in reached and node.kind not in ("theorem", "erratum")]


def _sources(node: NodeResult) -> Sequence[str]:
    """In a paper a mention may be all the citation there is, but an erratum mentions what it corrects."""
    return node.uses if node.kind == "erratum" else (*node.uses, *node.mentions)
