"""A referee's first questions, answered once for every output: what fails, and what is taken on trust."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from proofkit.model.ancestors import foremost, given_phrase
from proofkit.model.document import ASSUMED_KINDS
from proofkit.model.phrases import counted
from proofkit.model.reach import carried, unused
from proofkit.model.results import ClaimResult, Mutant, NodeResult, NoteResult, Results
from proofkit.model.verdict import Verdict, weakest
from proofkit.report.wording import tally_text

SHORT_CLAIMS = 60  # characters
MOST_REFUTED = 10


@dataclass(frozen=True)
class Given:
    """What a verdict is conditional on."""

    refuted: Sequence[str]
    others: Sequence[str]  # the first few
    more: int


def given(node: NodeResult, most: int) -> Given:
    refuted = list(node.rests_on_refuted[:MOST_REFUTED])
    others = [name for name in foremost(node.rests_on, most + len(refuted)) if name not in refuted][:most]
    return Given(refuted, others, max(0, len(node.rests_on) - len(refuted) - len(others)))


def given_text(node: NodeResult) -> str:
    return given_phrase(node.rests_on, node.rests_on_refuted)


def failing_claims(node: NodeResult) -> list[ClaimResult]:
    evidence = (claim for note in node.notes for claim in note.evidence)
    return [claim for claim in (*node.claims, *evidence) if not claim.verdict.holds]


def standing(node: NodeResult) -> Verdict:
    """The node's verdict, unless the evidence of one of its notes fails."""
    if not node.notes:
        return node.verdict
    return weakest([node.verdict, *(claim.verdict for claim in failing_claims(node))])


def deciding_claim(node: NodeResult) -> ClaimResult | None:
    """The first claim that accounts for the node's standing."""
    verdict = standing(node)
    return next((c for c in failing_claims(node) or node.claims if c.verdict is verdict), node.printed)


def name_of(node: NodeResult) -> str:
    """The paper's number for it, if it has one."""
    passage = node.passage
    return passage.name if passage and any(map(str.isdigit, passage.name)) else node.id


def is_false(node: NodeResult) -> bool:
    """Whether what the text prints is refuted."""
    printed = node.printed.verdict if node.printed else node.verdict
    return printed is Verdict.REFUTED


def trust_reason(node: NodeResult) -> str:
    """Why a node, or a part of it, has to be believed."""
    if node.unchecked:
        return node.unchecked
    return f"{node.kind.capitalize()}: assumed." if node.kind in ASSUMED_KINDS else "No check was run."


def assumed_claims(node: NodeResult) -> list[ClaimResult]:
    """What an assumption says, if its claims say all of it and fit on a line of a summary."""
    short = sum(len(claim.claim) for claim in node.claims) <= SHORT_CLAIMS
    plain = all(claim.verdict is Verdict.CITED and not claim.given for claim in node.claims)
    return list(node.claims) if node.kind in ASSUMED_KINDS and short and plain and not node.unchecked else []


class Overview:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.nodes = {node.id: node for node in results.nodes}
        failing = (node for node in results.nodes if not node.holds)
        self.failing = sorted(failing, key=lambda node: standing(node) is not Verdict.REFUTED)
        self.checked = [node for node in results.nodes if standing(node) is not Verdict.CITED]
        self.errata = [node for node in results.nodes if node.kind == "erratum"]
        self.false = [node for node in results.nodes if is_false(node)]
        self.corrected = [node for node in self.false if node.holds]
        self.notes: list[tuple[NodeResult, NoteResult]] = [
            (node, note) for node in results.nodes for note in node.notes
        ]
        self.mutants: list[Mutant] = [mutant for node in results.nodes for mutant in node.mutants]

    @cached_property
    def carried(self) -> dict[str, int]:
        return carried(self.results.nodes)

    @cached_property
    def trusted(self) -> list[NodeResult]:
        """Nodes that are wholly or partly unchecked: what a theorem leaves out, other gaps, assumptions.

        Each kind is ranked by what rests on it.
        """
        nodes = (
            node
            for node in self.results.nodes
            if node.verdict is Verdict.CITED or node.unchecked or node.kind in ASSUMED_KINDS
        )
        return sorted(
            nodes,
            key=lambda node: (
                not (node.kind == "theorem" and node.unchecked),
                node.kind in ASSUMED_KINDS and not node.unchecked,
                node.kind in ("hypothesis", "definition"),
                -self.carried[node.id],
                -len(self.mentioners[node.id]),
            ),
        )

    @cached_property
    def users(self) -> dict[str, list[str]]:
        return self._reversed(lambda node: node.uses)

    @cached_property
    def mentioners(self) -> dict[str, list[str]]:
        """For each node, the nodes that mention it without using it."""
        return self._reversed(lambda node: (name for name in node.mentions if name not in node.uses))

    @cached_property
    def unused(self) -> list[str]:
        return unused(self.results)

    def _reversed(self, sources: Callable[[NodeResult], Iterable[str]]) -> dict[str, list[str]]:
        targets: dict[str, list[str]] = {name: [] for name in self.nodes}
        for node in self.results.nodes:
            for source in sources(node):
                if source in targets:
                    targets[source].append(node.id)
        return targets

    @property
    def tone(self) -> str:
        """The colour of the whole document. It is green only if nothing at all is left to the reader."""
        if self.failing:
            return standing(self.failing[0])
        if self.false:
            return "erratum"
        is_settled = all(node.verdict is Verdict.CERTIFIED and not node.unchecked for node in self.results)
        return Verdict.CERTIFIED if self.checked and is_settled else Verdict.CITED

    @property
    def headline(self) -> str:
        if not self.checked:
            return "Nothing was checked: this document has no checks, so all of it is taken on trust."
        false = f"{counted(len(self.false), 'statement is', 'statements are')} false as printed."
        if all(node.verdict is Verdict.REFUTED and not node.printed for node in self.failing):
            return f"{false} No other check fails." if self.false else "No check fails."
        verb = "does" if len(self.failing) == 1 else "do"
        parts = tally_text(map(standing, self.failing))
        return (
            f"{false} " * bool(self.false)
            + f"{counted(len(self.failing), 'result')} {verb} not pass: {parts}."
        )

    @property
    def coverage(self) -> str:
        """How far the checks go, in words that need no key."""
        nodes = [node for node in self.results if node.kind not in (*ASSUMED_KINDS, "erratum")]
        whole = [node for node in nodes if standing(node) is Verdict.CERTIFIED and not node.unchecked]
        resting = sum(bool(node.rests_on) for node in whole)
        if not nodes:
            return ""
        aside = "Assumptions and errata aside, " * (len(nodes) < len(self.nodes))
        if len(nodes) == 1:
            said = (
                f"its one result is {'' if whole else 'not '}certified in full{', given others' * resting}."
            )
        else:
            count = f"{len(whole):,} of {len(nodes):,}" if whole else f"none of the {len(nodes):,}"
            which = f"{resting:,} of them " if resting < len(whole) else "each " * (resting > 1)
            given = f", {which}given others that are not" * bool(resting)
            said = f"{count} results {'are' if whole[1:] else 'is'} certified in full{given}."
        return aside + said if aside else said[0].upper() + said[1:]

    @property
    def census(self) -> str:
        nodes = self.results.nodes
        errata = counted(len(self.corrected), "erratum", "errata") * bool(self.corrected)
        rest = [node for node in nodes if not (is_false(node) and node.holds)]
        parts = ", ".join(filter(None, [tally_text(node.verdict for node in rest), errata]))
        scope = f" (only {self.results.only} and what it uses)" if self.results.only else ""
        return f"{counted(len(nodes), 'node')}{scope}: {parts}." if nodes else "No nodes."
