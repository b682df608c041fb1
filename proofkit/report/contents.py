"""The way into a large graph: its main theorems, and all that each of them needs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

MOST_MAIN = 8
_MOST_RANKED = 200  # each costs a walk through the graph

Graph = Mapping[str, Sequence[str]]


def needed(graph: Graph, start: str) -> list[str]:
    """All that can be reached from one result, nearest first."""
    found, seen = [start], {start}
    for name in found:
        fresh = [other for other in dict.fromkeys(graph[name]) if other not in seen and other in graph]
        found += fresh
        seen.update(fresh)
    return found[1:]


def main_results(graph: Graph, theorems: Iterable[str]) -> dict[str, list[str]]:
    """The theorems that need most, each with what it needs; or else the results that nothing needs."""
    reached = {source for sources in graph.values() for source in sources}
    candidates = list(theorems) or [name for name in graph if name not in reached and graph[name]]
    needs = {name: needed(graph, name) for name in candidates[-_MOST_RANKED:]}
    return {name: needs[name] for name in sorted(needs, key=lambda name: -len(needs[name]))[:MOST_MAIN]}
