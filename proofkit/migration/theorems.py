"""Some axioms of format 1 are now lemmas. A proof that names one gets the lemma's proof put before it.

`theorems.json` holds each under its old name and as it was stated then, after the lemmas that it needs. It is
kept apart from the library, which is free to change.
"""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import Any

from proofkit.trusted.axioms import AXIOMS
from proofkit.trusted.proof import Step, theorems_of


def with_theorems(evidence: Any) -> Any:
    """Migrate each proof in this evidence, be it of the claim or of a premise at a point."""
    if isinstance(evidence, dict):
        return {key: with_theorems(part) for key, part in evidence.items()}
    if not isinstance(evidence, list):
        return evidence
    if not all(isinstance(step, dict) and "rule" in step for step in evidence):
        return [*map(with_theorems, evidence)]
    needed, steps = theorems_of(evidence) - AXIOMS.keys(), []
    for lemma in reversed(_lemmas()) if needed else ():
        if lemma["name"] in needed:
            steps.append(lemma)
            needed |= theorems_of(lemma["proof"])
    return [*reversed(steps), *evidence]


@cache
def _lemmas() -> list[Step]:
    return json.loads(Path(__file__).with_suffix(".json").read_bytes())
