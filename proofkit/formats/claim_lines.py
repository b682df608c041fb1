"""Claims as JSON Lines: `{id, claim, for, given}`. Each line is read alone, so a bad one spoils no other."""

from __future__ import annotations

import difflib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from proofkit.formats.files import read_text
from proofkit.language.declarations import declarations
from proofkit.language.errors import InputError
from proofkit.model.document import Statement, several
from proofkit.model.shorthand import spelled_out

MAX_LINES = 100_000
_OTHER_NAMES = {"vars": "for", "variables": "for", "assume": "given", "hypotheses": "given"}


@dataclass(frozen=True)
class ClaimLine:
    number: int
    id: Any
    statement: Statement
    fault: str = ""


def read_claim_lines(path: Path) -> list[ClaimLine]:
    texts = re.split(r"\r\n?|\n", read_text(path, errors="surrogateescape"))
    numbered = [(number, text) for number, text in enumerate(texts, 1) if text.strip()]
    if not 0 < len(numbered) <= MAX_LINES:
        raise InputError(f"{path} must hold from 1 to {MAX_LINES:,} claims, not {len(numbered):,}")
    return [_line(number, text) for number, text in numbered]


def _line(number: int, text: str) -> ClaimLine:
    record: dict[str, Any] = {}
    try:
        record = _record(text)
        return ClaimLine(number, record.get("id", number), spelled_out(_statement(record)))
    except InputError as error:
        claim = record.get("claim")
        return ClaimLine(
            number, record.get("id"), Statement(claim if isinstance(claim, str) else ""), str(error)
        )


def _record(text: str) -> dict[str, Any]:
    if re.search("[\0\udc80-\udcff]", text):
        raise InputError("this is not UTF-8 text; save the file as UTF-8")
    try:
        record = json.loads(text.lstrip("\ufeff"), object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(f"column {error.colno}: {error.msg}; each line must be one JSON object") from None
    except (RecursionError, ValueError) as error:
        raise InputError(str(error)) from None
    if not isinstance(record, dict):
        raise InputError("each line must be one JSON object")
    return record


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        raise InputError("a key appears twice in one object")
    return record


def _statement(record: dict[str, Any]) -> Statement:
    # Other keys are the user's own, but a misspelt `given` would silently change the claim.
    absent = [key for key in ("claim", "for", "given") if key not in record]
    for key in record if absent else ():
        close = difflib.get_close_matches(_OTHER_NAMES.get(key, key.lower().strip()), absent, 1, 0.8)
        if close:
            raise InputError(f"unknown key `{key}`; did you mean `{close[0]}`?")
    claim, variables, given = record.get("claim"), record.get("for") or {}, several(record.get("given") or ())
    if not isinstance(claim, str):
        raise InputError("`claim` must be there, as text")
    texts = variables.values() if isinstance(variables, dict) else several(variables)
    if isinstance(record.get("given"), dict) or not all(isinstance(text, str) for text in (*texts, *given)):
        raise InputError('`for` is like {"x": "real"}, and `given` like ["x > 0"]')
    return Statement(
        claim,
        variables if isinstance(variables, dict) else declarations(texts),
        given,
        outline=record.get("outline") or (),
    )
