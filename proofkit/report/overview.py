"""A referee's first questions, answered once for every output: what fails, and what is taken on trust."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from proofkit.model.document import ASSUMED_KINDS
from proofkit.model.reach import carried
from proofkit.model.results import ClaimResult, Mutant, NodeResult, NoteResult, Results
from proofkit.model.verdict import Verdict
from proofkit.report.wording import counted, listed, tally_text


@dataclass(frozen=True)
class Given:
    """What a verdict is conditional on."""

    refuted: Sequence[str]
    others: Sequence[str]  # the first few
    more: int


def deciding_claim(node: NodeResult) -> ClaimResult | None:
    """The first claim that has the node's verdict."""
    return next((claim for claim in node.claims if claim.verdict is node.verdict), node.printed)


def trust_reason(node: NodeResult) -> str:
    """Why a node, or a part of it, has to be believed."""
    if node.unchecked:
        return node.unchecked
    return f"{node.kind.capitalize()}: assumed." if node.kind in ASSUMED_KINDS else "No check was run."


class Overview:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.nodes = {node.id: node for node in results.nodes}
        failing = (node for node in results.nodes if not node.verdict.holds)
        self.failing = sorted(failing, key=lambda node: node.verdict is not Verdict.REFUTED)
        self.refuted = {node.id for node in self.failing if node.verdict is Verdict.REFUTED}
        self.checked = [node for node in results.nodes if node.verdict is not Verdict.CITED]
        self.errata = [node for node in results.nodes if node.kind == "erratum"]
        self.notes: list[tuple[NodeResult, NoteResult]] = [
            (node, note) for node in results.nodes for note in node.notes
        ]
        self.mutants: list[Mutant] = [mutant for node in results.nodes for mutant in node.mutants]

    @cached_property
    def carried(self) -> dict[str, int]:
        return carried(self.results.nodes)

    @cached_property
    def trusted(self) -> list[NodeResult]:
        """Nodes that are wholly or partly unchecked: gaps before assumptions, then by what rests on them."""
        nodes = (node for node in self.results.nodes if node.verdict is Verdict.CITED or node.unchecked)
        return sorted(nodes, key=lambda node: (node.kind in ASSUMED_KINDS, -self.carried[node.id]))

    @cached_property
    def users(self) -> dict[str, list[str]]:
        return self._reversed("uses")

    @cached_property
    def mentioners(self) -> dict[str, list[str]]:
        return self._reversed("mentions")

    @cached_property
    def unused(self) -> list[str]:
        """Nodes that nothing leads on from, other than the conclusions."""
        return [
            node.id
            for node in self.results.nodes[:-1]
            if node.kind not in ("theorem", "erratum") and not self.carried[node.id]
        ]

    @cached_property
    def _tainted(self) -> dict[str, tuple[str, ...]]:
        """The first few refuted ancestors of each node, found without reading every `rests_on`."""
        found: dict[str, tuple[str, ...]] = {}
        for node in self.results.nodes:
            direct = (name for name in node.uses if name in self.refuted)
            inherited = (name for used in node.uses for name in found.get(used, ()))
            found[node.id] = tuple(dict.fromkeys((*direct, *inherited)))[:20]
        return found

    def _reversed(self, edges: str) -> dict[str, list[str]]:
        targets: dict[str, list[str]] = {name: [] for name in self.nodes}
        for node in self.results.nodes:
            for source in getattr(node, edges):
                if source in targets:
                    targets[source].append(node.id)
        return targets

    def given(self, node: NodeResult, most: int) -> Given:
        refuted = self._tainted[node.id]
        others = list(islice((name for name in node.rests_on if name not in refuted), most))
        return Given(refuted, others, max(0, len(node.rests_on) - len(refuted) - len(others)))

    def given_text(self, node: NodeResult, most: int = 8) -> str:
        given = self.given(node, most)
        names = [*(f"REFUTED {name}" for name in given.refuted), *given.others]
        if given.more:
            names.append(f"{given.more:,} more")
        return f"given {listed(names, len(names))}" if names else ""

    @property
    def tone(self) -> Verdict:
        """The verdict whose colour suits the whole document."""
        if self.failing:
            return self.failing[0].verdict
        return max((node.verdict for node in self.checked), key=lambda v: v.rank, default=Verdict.CITED)

    @property
    def headline(self) -> str:
        if not self.checked:
            return "Nothing was checked: this document has no checks, so all of it is taken on trust."
        if not self.failing:
            return "No check fails."
        verb = "does" if len(self.failing) == 1 else "do"
        parts = tally_text(node.verdict for node in self.failing)
        return f"{counted(len(self.failing), 'result')} {verb} not pass: {parts}."

    @property
    def census(self) -> str:
        nodes = self.results.nodes
        parts = tally_text(node.verdict for node in nodes)
        return f"{counted(len(nodes), 'node')}: {parts}." if nodes else "No nodes."
