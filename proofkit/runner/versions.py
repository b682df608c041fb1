"""The versions that a report names, so that a run can be repeated."""

from __future__ import annotations

import sys
from functools import cache


@cache
def versions() -> dict[str, str]:
    from importlib.metadata import PackageNotFoundError, version

    found = {"Python": ".".join(map(str, sys.version_info[:3]))}
    for package in ("proofkit", "python-flint", "sympy", "mpmath", "numpy", "scipy", "networkx"):
        try:
            found[package] = version(package)
        except PackageNotFoundError:
            found[package] = "not installed"
    return found
