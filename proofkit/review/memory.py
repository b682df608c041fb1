"""`settled.json`: the evidence that one review found, for the next."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

NAME, FORMAT = "settled.json", 1


def encode(entries: Mapping[str, Any]) -> str:
    return json.dumps({"format": FORMAT, "checker": _fingerprint(), "claims": dict(sorted(entries.items()))})


def decode(text: str) -> dict[str, Any]:
    """Another search may settle what this one could not, so only its evidence is worth keeping."""
    try:
        data = json.loads(text)
        entries = dict(data["claims"]) if data["format"] == FORMAT else {}
    except (ValueError, KeyError, TypeError, RecursionError):
        return {}
    is_same = data.get("checker") == _fingerprint()
    return {digest: entry for digest, entry in entries.items() if is_same or _is_evidence(entry)}


def _is_evidence(entry: Any) -> bool:
    return isinstance(entry, dict) and bool(entry)


@cache
def _fingerprint() -> str:
    package = Path(str(files("proofkit")))
    sources = sorted(
        path
        for part in ("language", "trusted", "search", "library", "reader", "review")
        for path in (package / part).rglob("*.*")
        if path.suffix in (".py", ".toml")
    )
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]
