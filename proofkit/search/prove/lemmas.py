"""The lemmas that a search may use, and their proofs, which a finished proof takes with it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from itertools import takewhile

from proofkit.language import Claim
from proofkit.library import Entry, catalogue
from proofkit.trusted.axioms import AXIOMS
from proofkit.trusted.proof import Step, theorems_of


class Lemmas(Mapping[str, Claim]):
    """Those that stand before one lemma in the library, or all. The library is read at the first question."""

    def __init__(self, before: str = "") -> None:
        self.before = before

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        earlier = takewhile(lambda entry: entry.name != self.before, catalogue().values())
        return {entry.name: entry for entry in earlier if not entry.is_axiom}

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __getitem__(self, name: str) -> Claim:
        return self._entries[name].claim

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


def with_lemmas(proof: list[Step], proof_of: Callable[[Entry], list[Step]]) -> list[Step]:
    """The proof, after those of the lemmas that it needs. It is then complete by itself."""
    needed, steps = theorems_of(proof) - AXIOMS.keys(), []
    for entry in reversed(catalogue().values()) if needed else ():
        if entry.name in needed and not entry.is_axiom:
            steps.append(entry.step(proof_of(entry)))
            needed |= theorems_of(steps[-1]["proof"])
    return [*reversed(steps), *proof]
