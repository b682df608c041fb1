"""What the search is told beside a claim. None of it changes what the claim says."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from proofkit.language import Expr, InputError, parse
from proofkit.language.definitions import Definitions
from proofkit.model.document import Node, several
from proofkit.model.outline import Outline


@dataclass(frozen=True)
class Trigger:
    """Terms or facts that together suggest a use of a general statement."""

    patterns: tuple[Expr, ...]
    fallback: bool = False


def read_triggers(node: Node, names: Iterable[str], definitions: Definitions) -> tuple[Trigger, ...]:
    triggers = []
    for fallback, listed in ((False, node.triggers), (True, node.fallback)):
        for texts in map(several, listed):
            if not (texts and all(isinstance(text, str) for text in texts)):
                raise InputError("a trigger is a term, or a list of terms, as text")
            try:
                triggers.append(Trigger(tuple(parse(text, names, definitions) for text in texts), fallback))
            except InputError as error:
                raise InputError(f"in a trigger, {error}") from None
    return tuple(triggers)


@dataclass(frozen=True)
class Source:
    """Where one premise of a claim comes from."""

    node: str = ""  # empty for the claim's own hypotheses
    triggers: tuple[Trigger, ...] = ()


@dataclass(frozen=True)
class Advice:
    outline: Outline = ()
    lemmas: tuple[str, ...] = ()  # cited from the library
    sources: tuple[Source, ...] = ()  # for the claim's `given` and then its `facts`
    example: str = ""  # the node that shows its premises to have a model, so that no point is needed


NO_ADVICE = Advice()
