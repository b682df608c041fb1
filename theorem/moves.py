"""The moves of an outline, as calls. Each gives the table that `outline=` takes."""

from collections.abc import Mapping, Sequence
from typing import Any

Move = str | Mapping[str, Any]
OUTCOME: Move = {"outcome": True}


def have(claim: str, *by: Move, name: str = "", **variables: str) -> Move:
    """Prove the claim, for all values of these variables."""
    return {"have": claim, "for": variables, "by": by, **({"name": name} if name else {})}


def use(source: str, /, obtain: Sequence[str] = (), **at: object) -> Move:
    return {"use": source, "at": {name: str(value) for name, value in at.items()}, "obtain": obtain}


def lemma(name: str, /, obtain: Sequence[str] = (), **at: object) -> Move:
    return use(f"lib:{name}", obtain, **at)


def cases(question: str, by: Sequence[Move] = (), otherwise: Sequence[Move] = ()) -> Move:
    return {"cases": question, "by": by, "otherwise": otherwise}


def induction(name: str, first: Sequence[Move], by: Sequence[Move]) -> Move:
    return {"induction": name, "first": first, "by": by}


def replace(term: str, value: str) -> Move:
    return {"replace": term, "with": value}


def obtain(name: str) -> Move:
    return {"obtain": name}


def witness(value: object) -> Move:
    return {"witness": str(value)}


def fix(name: str) -> Move:
    return {"fix": name}


def unfold(relation: str) -> Move:
    return {"unfold": relation}
