"""Print every figure of docs/performance.md: `python tests/benchmarks [AREA ...]`."""

import sys
from importlib import import_module

from timing import import_unit

AREAS = ("claims", "ntk_theorem", "learning", "audit", "engine", "gaussian", "ntk", "latex", "mutation")

if __name__ == "__main__":
    print(f"One import unit is {import_unit():.2f} s.")
    for area in sys.argv[1:] or AREAS:
        print(f"\n## {area}\n\n| what | measured |\n|---|---|")
        for label, value in import_module(area).figures():
            print(f"| {label} | {value} |", flush=True)
