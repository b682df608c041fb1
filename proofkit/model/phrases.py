"""Counts and witnesses in words, for findings and reports."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def value_text(value: Any) -> str:
    """One value of a witness: a rational, an array, or a table such as a finite law."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {value_text(part)}" for key, part in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(value_text, value)) + "]"
    return str(value)


def witness_text(witness: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {value_text(value)}" for name, value in witness.items())
