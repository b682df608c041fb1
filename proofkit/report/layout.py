"""Where the boxes and arrows of a left-to-right graph go, in pixels from the top left."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

Edge = tuple[str, str]
Point = tuple[float, float]

BOX_HEIGHT = 42
ROW_GAP = 12
COLUMN_GAP = 40
MARGIN = 6
ARROW = 7
# Graphviz gives an edge its own lane in every column that it crosses. Past this many lanes and boxes, the
# drawing is mostly empty space, and its cost grows faster than the graph.
GRAPHVIZ_MOST_CROSSED = 600


@dataclass(frozen=True)
class TreeLayout:
    width: float
    height: float
    centres: Mapping[str, Point]
    curves: Mapping[Edge, Sequence[Point]]  # the control points of a cubic spline, up to the arrowhead


def arrange(widths: Mapping[str, int], edges: Sequence[Edge]) -> TreeLayout:
    """Lay out boxes of these widths, which come in dependency order. Edges may form cycles."""
    sources = defaultdict(list)
    for source, target in edges:
        sources[target].append(source)
    depth: dict[str, int] = {}
    for name in widths:
        depth[name] = 1 + max((depth[source] for source in sources[name] if source in depth), default=-1)
    if len(widths) + sum(abs(depth[b] - depth[a]) for a, b in edges) <= GRAPHVIZ_MOST_CROSSED:
        return _by_graphviz(widths, edges)
    columns: list[list[str]] = [[] for _ in range(max(depth.values()) + 1)]
    for name in widths:
        columns[depth[name]].append(name)
    height: dict[str, float] = {}
    for column in columns:
        column.sort(key=lambda name: fmean([height[s] for s in sources[name] if s in height] or [0]))
        height.update({name: row for row, name in enumerate(column)})
    return in_columns(columns, widths, edges, centred=False)


def in_columns(
    columns: Sequence[Sequence[str]], widths: Mapping[str, int], edges: Sequence[Edge], centred: bool = True
) -> TreeLayout:
    """Boxes in the given columns, joined by plain curves. The cost is linear."""
    pitch = BOX_HEIGHT + ROW_GAP
    height = max(map(len, columns)) * pitch - ROW_GAP + 2 * MARGIN
    centres: dict[str, Point] = {}
    left = MARGIN
    for column in columns:
        width = max(widths[name] for name in column)
        top = height / 2 - (len(column) - 1) / 2 * pitch if centred else MARGIN + BOX_HEIGHT / 2
        for row, name in enumerate(column):
            centres[name] = (left + width / 2, top + row * pitch)
        left += width + COLUMN_GAP
    curves = {}
    for source, target in edges:
        (x0, y0), (x1, y1) = centres[source], centres[target]
        x0, x1 = x0 + widths[source] / 2, x1 - widths[target] / 2 - ARROW
        bend = max(COLUMN_GAP * 0.6, (x1 - x0) / 2)
        # A long level edge would run straight through the boxes of its row, and seem to join them.
        sag = BOX_HEIGHT if x1 - x0 > 4 * COLUMN_GAP and y0 == y1 else 0
        curves[source, target] = [(x0, y0), (x0 + bend, y0 + sag), (x1 - bend, y1 + sag), (x1, y1)]
    return TreeLayout(left - COLUMN_GAP + MARGIN, height + ROW_GAP, centres, curves)


def _by_graphviz(widths: Mapping[str, int], edges: Sequence[Edge]) -> TreeLayout:
    import pygraphviz

    # Graphviz sees numbers and sizes alone, so no user text reaches it. Its sizes are in inches.
    number = {name: str(position) for position, name in enumerate(widths)}
    graph = pygraphviz.AGraph(directed=True, rankdir="LR", ranksep=COLUMN_GAP / 72, nodesep=ROW_GAP / 72)
    graph.node_attr.update(shape="box", label="", fixedsize="true", height=BOX_HEIGHT / 72)
    graph.edge_attr.update(arrowsize=ARROW / 11)
    for name, width in widths.items():
        graph.add_node(number[name], width=width / 72)
    # An edge against the dependency order is a mention. It must not turn a citation round.
    for source, target in edges:
        forward = int(number[source]) < int(number[target])
        graph.add_edge(number[source], number[target], constraint=str(forward).lower())
    graph.layout("dot")
    left, bottom, right, top = map(float, graph.graph_attr["bb"].split(","))

    def point(text: str) -> Point:
        x, y = map(float, text.split(","))
        return x - left + MARGIN, top - y + MARGIN

    def curve(source: str, target: str) -> list[Point]:
        spline = graph.get_edge(number[source], number[target]).attr["pos"] or ""
        return [point(text) for text in spline.split() if text[0] not in "se"]

    centres = {name: point(graph.get_node(number[name]).attr["pos"]) for name in widths}
    curves = {edge: curve(*edge) for edge in edges}
    return TreeLayout(right - left + 2 * MARGIN, top - bottom + 2 * MARGIN, centres, curves)
