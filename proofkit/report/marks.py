"""How a node or a step is marked wherever it appears, and the lists that one click brings up."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from proofkit.model.results import NodeResult
from proofkit.model.verdict import Verdict
from proofkit.report.overview import standing
from proofkit.report.wording import MARKS, MEANINGS


@dataclass(frozen=True)
class Mark:
    style: str  # its classes
    sign: str
    word: str
    meaning: str


@dataclass(frozen=True)
class Count:
    key: str  # the class `is-KEY` puts a row on this list
    mark: Mark
    count: int
    partly: int = 0


ERRATUM = Mark("erratum", "≠", "erratum", "False as printed. A correction is given, with its own verdict.")
PARTLY = Mark("cited partly", "◐", "partly unchecked", "The verdict covers only a part of the statement.")


@lru_cache(maxsize=65536)
def anchor(name: str, kind: str = "node") -> str:
    """A fragment name that is safe in a URL, and different for different ids."""
    return f"{kind}-" + re.sub(r"[^A-Za-z0-9.-]", lambda found: f"_{ord(found[0]):x}_", name)


def verdict_mark(verdict: Verdict) -> Mark:
    return Mark(verdict, MARKS[verdict], verdict, MEANINGS[verdict])


def is_erratum(node: NodeResult) -> bool:
    """One whose correction fails is marked by that failure."""
    return node.kind == "erratum" and node.printed is not None and node.holds


def is_partly(node: NodeResult) -> bool:
    return bool(node.unchecked) and node.holds and node.verdict is not Verdict.CITED and not is_erratum(node)


def mark(node: NodeResult) -> Mark:
    if is_erratum(node):
        return ERRATUM
    verdict = standing(node)
    if is_partly(node):
        return Mark(
            f"{verdict} partly",
            PARTLY.sign,
            f"{verdict} in part",
            f"For that part alone: {MEANINGS[verdict]}",
        )
    return verdict_mark(verdict)


def lists_of(node: NodeResult) -> list[str]:
    keys = ["erratum" if is_erratum(node) else str(standing(node)), *["partly"] * is_partly(node)]
    return keys if keys == [Verdict.CERTIFIED] else [*keys, "uncertified"]


def census(nodes: Sequence[NodeResult]) -> list[Count]:
    """Each node counts once, and what fails comes first."""
    whole = Counter(lists_of(node)[0] for node in nodes)
    partly = Counter(str(node.verdict) for node in nodes if is_partly(node))
    marks = [
        *(verdict_mark(verdict) for verdict in Verdict if not verdict.holds),
        ERRATUM,
        *(verdict_mark(verdict) for verdict in Verdict if verdict.holds),
    ]
    return [Count(each.word, each, whole[each.word], partly[each.word]) for each in marks if whole[each.word]]


def filters(nodes: Sequence[NodeResult]) -> list[Count]:
    counts = census(nodes)
    partly = sum(count.partly for count in counts)
    return [*counts, *[Count("partly", PARTLY, partly)] * bool(partly)]
