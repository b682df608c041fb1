"""How much of a document rests on each node."""

from __future__ import annotations

from collections.abc import Sequence

from proofkit.model.results import NodeResult


def carried(nodes: Sequence[NodeResult]) -> dict[str, int]:
    """For each node, how many others lead back to it through citations or mentions."""
    own = {node.id: 1 << position for position, node in enumerate(nodes)}
    above = dict(own)
    # Nodes come in dependency order, so one sweep settles `uses`. Mentions may point anywhere.
    changed = True
    while changed:
        changed = False
        for node in reversed(nodes):
            for source in (*node.uses, *node.mentions):
                if source in above and (merged := above[source] | above[node.id]) != above[source]:
                    above[source] = merged
                    changed = True
    return {name: bits.bit_count() - 1 for name, bits in above.items()}
