"""One constructor for each kind of node, so that a document in Python reads like its proof."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from proofkit.model.checks import Slip
from proofkit.model.document import (
    ClaimEntry,
    Moves,
    Node,
    Note,
    Provenance,
    Statement,
    Triggers,
    Variables,
    several,
)


@dataclass(frozen=True)
class NodeMaker:
    """Makes nodes of one kind: `step("2.1", "The prose.", "x <= 1", a_check, uses=[H, "F3"])`."""

    kind: str

    def __call__(
        self,
        id: str,
        text: str = "",
        *more_claims: ClaimEntry,
        title: str = "",
        uses: Sequence[Node | str] = (),
        claims: Sequence[ClaimEntry] = (),
        variables: Variables | None = None,
        given: Sequence[str] = (),
        at: Mapping[str, str | Sequence[str]] | None = None,
        printed: str | Statement | None = None,
        unchecked: str = "",
        constrains: Sequence[str] | None = None,
        provenance: Provenance | None = None,
        notes: Sequence[Note | str] = (),
        slips: Sequence[Slip] = (),
        examples: Sequence[Mapping[str, str]] = (),
        outline: Moves = (),
        triggers: Triggers = (),
        fallback: Triggers = (),
    ) -> Node:
        return Node(
            id,
            self.kind,
            inspect.cleandoc(text),
            title=title,
            uses=[used.id if isinstance(used, Node) else used for used in several(uses)],
            claims=(*more_claims, *several(claims)),
            variables=variables or {},
            given=given,
            at=at or {},
            printed=printed,
            unchecked=" ".join(unchecked.split()),
            constrains=constrains,
            provenance=provenance or Provenance(),
            notes=[_note(note) for note in several(notes)],
            slips=slips,
            examples=examples,
            outline=outline,
            triggers=triggers,
            fallback=fallback,
        )


def _note(note: Note | str) -> Note:
    whole = Note(note) if isinstance(note, str) else note
    return replace(whole, text=inspect.cleandoc(whole.text))


axiom = NodeMaker("axiom")
hypothesis = NodeMaker("hypothesis")
definition = NodeMaker("definition")
fact = NodeMaker("fact")
step = NodeMaker("step")
theorem = NodeMaker("theorem")
erratum = NodeMaker("erratum")
