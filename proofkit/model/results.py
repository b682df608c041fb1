"""What a run found, as plain data. Reports are made from this alone."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from proofkit.model.ancestors import given_phrase
from proofkit.model.document import ASSUMED_KINDS, Document, Provenance
from proofkit.model.printed import Passage
from proofkit.model.verdict import Verdict


@dataclass(frozen=True)
class Series:
    label: str
    x: Sequence[float]
    y: Sequence[float]
    style: str = "line"  # line, dashed, points or bars


@dataclass(frozen=True)
class Plot:
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    log_x: bool = False
    log_y: bool = False
    caption: str = ""


@dataclass(frozen=True)
class Residue:
    """What is left to prove of a claim: the goal at which its outline, or the search, came to a stop."""

    claim: str
    variables: Mapping[str, str] = field(default_factory=dict)  # beside those of the whole claim
    given: Sequence[str] = ()  # the same
    remark: str = ""  # why an outline could not be followed, if it was for no gap
    whole: bool = False  # nothing of the claim was proved

    def __str__(self) -> str:
        domains = ", ".join(f"{name} in {domain}" for name, domain in self.variables.items())
        parts = ["the whole claim" if self.whole else self.claim, domains and f"for {domains}"]
        text = ", ".join(filter(None, [*parts, f"given {'; '.join(self.given)}" * bool(self.given)]))
        return f"{text} ({self.remark})" if self.remark else text


@dataclass(frozen=True)
class ClaimResult:
    """One claim, one link of a chain, or one Python check."""

    claim: str  # the text that was checked, or a Python check's statement in prose
    verdict: Verdict
    evidence: str = ""  # one sentence: how it was settled, or why it was not
    witness: Mapping[str, Any] = field(default_factory=dict)
    latex: str = ""  # empty for a Python check
    variables: Mapping[str, str] = field(default_factory=dict)  # name to domain
    given: Sequence[str] = ()
    about: str = ""
    continues: bool = False  # this link continues the chain of the result before it
    formulas: Mapping[str, str] = field(default_factory=dict)  # a Python check's, name to LaTeX
    plots: Sequence[Plot] = ()
    certificate: Any = None  # JSON that `trusted` accepted, if certified or refuted
    premises: Sequence[str] = ()  # ids of the nodes that it was checked from
    missing: Sequence[str] = ()  # uncited hypotheses with which the claim would hold
    links: Sequence[ClaimResult] = ()  # from `check` alone: each link, if the claim is a chain
    axioms: Sequence[str] = ()  # those that its proof uses, if it is certified
    lemmas: Sequence[str] = ()  # the same, of the library's lemmas
    needs: Sequence[str] = ()  # the same, of the premises
    residue: Residue | None = None  # if it is neither certified nor refuted

    @property
    def in_python(self) -> bool:
        return not self.latex

    def __repr__(self) -> str:
        return f"{self.verdict}: {self.claim}" + (f"\n  {self.evidence}" if self.evidence else "")


@dataclass(frozen=True)
class Theorem:
    """An entry of the library that a proof uses."""

    text: str
    is_axiom: bool


@dataclass(frozen=True)
class NoteResult:
    text: str
    evidence: Sequence[ClaimResult] = ()


@dataclass(frozen=True)
class Mutant:
    change: str
    outcome: str  # killed, holds, survived or inconclusive
    evidence: str = ""


@dataclass(frozen=True)
class AuditFinding:
    kind: str
    node: str
    about: str | None
    message: str
    command: str = ""


@dataclass(frozen=True)
class Necessity:
    """What happens when one hypothesis is dropped."""

    node: str
    hypothesis: str
    outcome: str  # "breaks the conclusion", "breaks this proof", "not needed" or "unknown"
    evidence: str = ""


@dataclass(frozen=True)
class NodeResult:
    id: str
    kind: str
    verdict: Verdict
    text: str = ""
    title: str = ""
    uses: Sequence[str] = ()
    mentions: Sequence[str] = ()
    rests_on: Sequence[str] = ()  # nearest last; may hold thousands, so take `len` and slices
    rests_on_refuted: Sequence[str] = ()
    unchecked: str = ""
    claims: Sequence[ClaimResult] = ()
    printed: ClaimResult | None = None
    notes: Sequence[NoteResult] = ()
    provenance: Provenance = field(default_factory=Provenance)
    place: str = ""
    warnings: Sequence[str] = ()
    mutants: Sequence[Mutant] = ()
    meanings: Mapping[str, str] = field(default_factory=dict)  # of its local variables
    passage: Passage | None = None  # as its paper prints it

    @property
    def all_claims(self) -> list[ClaimResult]:
        """Its claims, its printed claim, and the evidence of its notes."""
        evidence = (claim for note in self.notes for claim in note.evidence)
        return [claim for claim in (self.printed, *self.claims, *evidence) if claim]

    @property
    def holds(self) -> bool:
        """Nothing failed here, the evidence of notes included."""
        return self.verdict.holds and all(c.verdict.holds for note in self.notes for c in note.evidence)

    def meets(self, required: Verdict | None) -> bool:
        """Whether it holds, and as strongly as required unless it is an assumption."""
        if required is None or self.kind in ASSUMED_KINDS:
            return self.holds
        return self.holds and self.verdict.rank <= required.rank

    def __repr__(self) -> str:
        return f"{self.id}: {self.verdict} {given_phrase(self.rests_on, self.rests_on_refuted)}".rstrip()


@dataclass(frozen=True)
class CommonPoint:
    """One point of all the shared variables, which shows that the premises of many steps have a model."""

    meets: list[str]  # the ids of the nodes whose claims hold there
    evidence: dict[str, Any]


@dataclass(frozen=True)
class Results:
    title: str
    nodes: Sequence[NodeResult]  # in dependency order
    name: str = ""  # DOC as it would be typed on the command line
    seed: int = 0
    variables: Mapping[str, str] = field(default_factory=dict)
    meanings: Mapping[str, str] = field(default_factory=dict)
    define: Mapping[str, str] = field(default_factory=dict)
    sources: Sequence[str] = ()
    provenance: Provenance = field(default_factory=Provenance)
    versions: Mapping[str, str] = field(default_factory=dict)
    warnings: Sequence[str] = ()
    audited: bool = False
    findings: Sequence[AuditFinding] = ()  # worst first
    necessities: Sequence[Necessity] = ()
    document: Document | None = field(default=None, compare=False)  # what was run, in the order of `nodes`
    only: str = ""  # the node to which, with its ancestors, the run was limited
    portable: tuple[str, str] | None = None  # DOC and `--root` as files show them
    common_point: CommonPoint | None = None

    @cached_property
    def _by_id(self) -> dict[str, NodeResult]:
        return {node.id: node for node in self.nodes}

    def __getitem__(self, node_id: str) -> NodeResult:
        return self._by_id[node_id]

    def __iter__(self) -> Iterator[NodeResult]:
        return iter(self.nodes)

    def __repr__(self) -> str:
        return "\n".join([self.title, *(f"  {node!r}" for node in self.nodes)])


@dataclass(frozen=True)
class Recheck:
    """A replayed certificate. Verdicts other than `certified` and `refuted` are only what it says."""

    results: Results
    rejected: Sequence[str] = ()  # one sentence for each fault

    @property
    def accepted(self) -> bool:
        return not self.rejected

    def __getitem__(self, node_id: str) -> NodeResult:
        return self.results[node_id]

    def __repr__(self) -> str:
        faults = [f"rejected: {fault}" for fault in self.rejected]
        return "\n".join([repr(self.results), *(faults or ["accepted"])])
