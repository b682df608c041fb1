"""The audit of each shipped document, or of those named, and the report as a document grows."""

import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence

from timing import best_of, import_unit

from proofkit.model.results import NodeResult, Results
from proofkit.model.verdict import Verdict
from proofkit.report.page import report_html, warm_up

SHIPPED = ("ntk-limit", "lazy-training", "barron", "double-descent", "sgd", "rademacher")


def audit_figures(name: str) -> Iterator[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        command = [sys.executable, "-m", "proofkit", "audit", name, "--json", "--out", folder]
        printed = subprocess.run(command, capture_output=True, check=True).stdout
        seconds = time.perf_counter() - start
    yield f"audit {name}", f"{seconds:.0f} s, {seconds / import_unit():.0f} import units"
    counts = Counter(mutant["outcome"] for node in json.loads(printed)["nodes"] for mutant in node["mutants"])
    decided = counts.total() - counts["inconclusive"]
    tally = ", ".join(f"{counts[word]} {word}" for word in ("killed", "holds", "survived", "inconclusive"))
    yield f"mutants of {name}", f"{tally}; {counts['survived'] / decided:.1%} survive"


def ladder(size: int) -> Results:
    nodes = []
    for k in range(size):
        uses = [f"lem:{k - back}" for back in (1, 7, 30) if back <= k]
        nodes.append(NodeResult(f"lem:{k}", "fact", Verdict.CITED, f"$x_{{{k}}} \\le y^2$", uses=uses))
    return Results("A long paper", nodes)


def figures(names: Sequence[str] = SHIPPED) -> Iterator[tuple[str, str]]:
    for name in names:
        yield from audit_figures(name)
    warm_up(plots=False)
    for size in (1_000, 10_000):
        results = ladder(size)
        seconds = best_of(lambda results=results: report_html(results), repeats=2)
        yield f"report of {size:,} nodes", f"{seconds:.2f} s, {len(report_html(results)) / 1e6:.0f} MB"


if __name__ == "__main__":
    for label, value in figures(sys.argv[1:] or SHIPPED):
        print(f"{label}: {value}")
