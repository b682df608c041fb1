"""Checks written in Python, and the named slips that they must catch."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Check:
    """A function that returns measurements, and the formulas that it compares them with."""

    statement: str
    measure: Callable[..., Any]
    formulas: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Slip:
    """A mistake that an author might make: each named formula, or claim text, and what replaces it."""

    name: str
    replace: Mapping[str, str]
