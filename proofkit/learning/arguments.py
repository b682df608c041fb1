"""Checks on what callers pass in."""

from __future__ import annotations

from numbers import Integral

from proofkit.language import InputError


def whole(name: str, value: object, least: int, most: int | None = None) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number, at least {least}, not {value!r}")
    if most is not None and int(value) > most:
        raise InputError(f"{name} is {value}, and the limit is {most}")
    return int(value)
