"""The dependency graph of a document: whether it is sound, and the order in which to run it."""

from __future__ import annotations

import difflib
from collections.abc import Collection
from dataclasses import replace

import networkx as nx

from proofkit.language.errors import InputError
from proofkit.model.document import KINDS, Document, Node

MAX_NODES = 50_000


def build_graph(document: Document) -> nx.DiGraph:
    """An arrow runs from each result to what uses it."""
    if not 0 < len(document.nodes) <= MAX_NODES:
        raise InputError(f"a document needs from 1 to {MAX_NODES:,} nodes, not {len(document.nodes):,}")
    graph = nx.DiGraph()
    for position, node in enumerate(document.nodes):
        _check_node(node)
        if node.id in graph:
            raise InputError(f"two nodes have the id {node.id}")
        graph.add_node(node.id, position=position)
    for node in document.nodes:
        for used in node.uses:
            if used not in graph:
                raise InputError(f"node {node.id} uses {used}, which is not a node{_closest(used, graph)}")
            graph.add_edge(used, node.id)
    return graph


def in_order(document: Document) -> Document:
    """The document with each node after those that it uses, and otherwise where its author put it."""
    graph = build_graph(document)
    try:
        order = list(nx.lexicographical_topological_sort(graph, lambda key: graph.nodes[key]["position"]))
    except nx.NetworkXUnfeasible:
        loops = (part for part in nx.strongly_connected_components(graph) if len(part) > 1)
        loop = next(loops, None) or [next(nx.nodes_with_selfloops(graph))]
        cycle = [user for user, _ in nx.find_cycle(graph.subgraph(loop).reverse())]
        raise InputError(f"the argument is circular: {' uses '.join([*cycle, cycle[0]])}") from None
    nodes = [document.nodes[graph.nodes[node_id]["position"]] for node_id in order]
    return replace(document, nodes=[replace(node, uses=tuple(dict.fromkeys(node.uses))) for node in nodes])


def require_node(node_id: str, ids: Collection[str]) -> None:
    if node_id not in ids:
        raise InputError(f"the document has no node {node_id}{_closest(node_id, ids)}")


def _check_node(node: Node) -> None:
    if not isinstance(node, Node) or not isinstance(node.id, str) or not node.id.strip():
        raise InputError(f"each of a document's nodes is a Node with an id, unlike {node!r:.80}")
    if node.kind not in KINDS:
        raise InputError(f"node {node.id}: `kind` is one of {', '.join(KINDS)}, not {node.kind!r}")
    if (node.kind == "erratum") != (node.printed is not None):
        raise InputError(f"node {node.id}: an erratum, and no other kind of node, has a `printed` claim")
    if not all(isinstance(used, str) for used in node.uses):
        raise InputError(f"node {node.id}: `uses` holds the ids of nodes")


def _closest(word: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(str(word), list(known), 1)
    return f" (did you mean {close[0]}?)" if close else ""
