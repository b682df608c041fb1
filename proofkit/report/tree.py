"""The dependency tree, and the view around each node, as inline SVG."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, pairwise

from markupsafe import Markup, escape

from proofkit.model.results import NodeResult
from proofkit.report.layout import BOX_HEIGHT, Edge, TreeLayout, arrange, in_columns
from proofkit.report.marks import anchor, mark
from proofkit.report.overview import Overview, name_of
from proofkit.report.wording import one_line

LONGEST_LABEL = 26
# The views around all nodes share this many rows, so that a huge document keeps a bounded size a node.
ROWS_IN_ALL_VIEWS = 20_000
FEWEST_ROWS = 3
BACKDROP = (
    '<a href="#tree" class="enlarge" tabindex="-1" aria-hidden="true"><rect width="100%" height="100%"/></a>'
)


class Drawing:
    def __init__(self, overview: Overview) -> None:
        self.nodes = overview.nodes
        self.widths: dict[str, int] = {}
        self.boxes: dict[str, str] = {}
        self.before: dict[str, dict[str, None]] = {}
        self.after: dict[str, dict[str, None]] = {}
        self.uses = {(used, node.id) for node in self.nodes.values() for used in node.uses}
        for name, node in self.nodes.items():
            self.widths[name], self.boxes[name] = _box(node)
            self.before[name] = self._others(name, (*node.uses, *node.mentions))
            self.after[name] = self._others(name, (*overview.users[name], *overview.mentioners[name]))
        self.rows = max(FEWEST_ROWS, ROWS_IN_ALL_VIEWS // max(1, len(self.nodes)))

    def whole(self) -> Markup:
        edges = [(source, name) for name in self.nodes for source in self.before[name]]
        theorems = {name for name, node in self.nodes.items() if node.kind == "theorem"}
        return self._svg(arrange(self.widths, edges), theorems, whole=True)

    def around(self, name: str) -> tuple[Markup, bool]:
        """The nodes within two steps, each at its shortest distance, and whether any were left out."""
        near = [self.before[name], self.after[name]]
        if not any(near):
            return Markup(), False
        placed = {name}
        cut = False

        def column(candidates: Iterable[str]) -> list[str]:
            nonlocal cut
            chosen: list[str] = []
            for candidate in candidates:
                if candidate not in placed:
                    if len(chosen) == self.rows:
                        cut = True
                        break
                    placed.add(candidate)
                    chosen.append(candidate)
            return chosen

        def beyond(first: Sequence[str], step: Mapping[str, Iterable[str]]) -> Iterable[str]:
            return (far for one in first for far in step[one] if not any(far in side for side in near))

        left, right = column(near[0]), column(near[1])
        columns = [column(beyond(left, self.before)), left, [name], right, column(beyond(right, self.after))]
        columns = [names for names in columns if names]
        edges = [edge for sources, targets in pairwise(columns) for edge in self._between(sources, targets)]
        layout = in_columns(columns, self.widths, edges)
        return self._svg(layout, {name}, whole=False), cut

    def _others(self, name: str, names: Iterable[str]) -> dict[str, None]:
        return dict.fromkeys(other for other in names if other in self.nodes and other != name)

    def _between(self, sources: Sequence[str], targets: Sequence[str]) -> Iterable[Edge]:
        edges = ((a, b) for b in targets for a in sources if a in self.before[b])
        return islice(edges, 8 * self.rows)

    def _svg(self, layout: TreeLayout, heavy: set[str], whole: bool) -> Markup:
        label = "The dependency tree" if whole else "Results within two steps"
        size = f'viewBox="0 0 {layout.width:.0f} {layout.height:.0f}" style="--width:{layout.width:.0f}px"'
        parts = [f'<svg class="graph" {size} role="group" aria-label="{label}">', BACKDROP * whole]
        incident: dict[str, list[str]] = defaultdict(list)
        parts.append('<g class="edges">')
        for edge, points in layout.curves.items():
            if points:
                start, *rest = (f"{x:.0f} {y:.0f}" for x, y in points)
                path = f"M{start}C{' '.join(rest)}"
                parts.append(
                    f'<path d="{path}"/>' if edge in self.uses else f'<path class="mention" d="{path}"/>'
                )
                for end in edge if whole else ():
                    incident[end].append(path)
        parts.append("</g>")
        for name, (x, y) in layout.centres.items():
            outline = ' class="heavy"' if name in heavy else ""
            parts.append(f'<g{outline} transform="translate({x:.0f} {y:.0f})">{self.boxes[name]}</g>')
            if name in incident:  # shown while the box before it is pointed at
                parts.append(f'<path class="incident" d="{"".join(incident[name])}"/>')
        return Markup("".join(parts) + "</svg>")


def _box(node: NodeResult) -> tuple[int, str]:
    """The width of a node's box, and its markup around the origin."""
    name, marked = one_line(name_of(node)), mark(node)
    label = name if len(name) <= LONGEST_LABEL else f"{name[: LONGEST_LABEL - 10]}…{name[-9:]}"
    tainted = bool(node.rests_on_refuted)
    status = f"{marked.sign} {marked.word}{', given ✗' if tainted else '*' if node.rests_on else ''}"
    letters = sum(
        13 if letter in "mwMW" or letter > "\u2e7f" else 10 if letter.isupper() else 7.7 for letter in label
    )
    width = 2 * round(max(letters, 6.3 * len(status)) / 2) + 16
    tip = escape(f"{name}: {one_line(node.title)}" if node.title and "$" not in node.title else name)
    return width, (
        f'<a href="#{anchor(node.id)}" class="{marked.style}{" tainted" * tainted}"><title>{tip}</title>'
        f'<rect x="{-width // 2}" y="{-BOX_HEIGHT // 2}" width="{width}" height="{BOX_HEIGHT}"/>'
        f'<text y="-3">{escape(label)}</text><text y="13">{status}</text></a>'
    )
