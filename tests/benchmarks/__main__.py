"""Print every figure of docs/performance.md: `python tests/benchmarks [AREA ...]`."""

import subprocess
import sys
from importlib import import_module

from timing import import_unit

AREAS = (
    "claims",
    "ntk_theorem",
    "learning",
    "audit",
    "engine",
    "gaussian",
    "ntk",
    "latex",
    "review",
    "opening",
    "mutation",
)

if __name__ == "__main__":
    if len(sys.argv) == 2:
        print(f"\n## {sys.argv[1]} (import unit: {import_unit():.2f} s)\n\n| what | measured |\n|---|---|")
        for label, value in import_module(sys.argv[1]).figures():
            print(f"| {label} | {value} |", flush=True)
    else:
        # A child starts with its parent's peak memory, so each area needs a process of its own.
        for area in sys.argv[1:] or AREAS:
            subprocess.run([sys.executable, sys.argv[0], area], check=True)
