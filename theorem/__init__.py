"""The documents that ship with proofkit. Each module exposes `document`, and is imported on demand."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from proofkit import Document

SHIPPED = {
    "ntk-limit": "ntk_limit",
    "lazy-training": "lazy_training",
    "barron": "barron",
    "double-descent": "double_descent",
    "sgd": "sgd",
    "rademacher": "rademacher",
}


def load(name: str) -> Document:
    return import_module(f"{__name__}.{SHIPPED[name]}").document
