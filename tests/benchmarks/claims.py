"""Verdicts on files of true claims and false near-twins, and the time for one long claim."""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from timing import run_process

CASES = Path(__file__).parent.parent / "cases"
CHECK = [sys.executable, "-m", "proofkit", "check"]
SECONDS = {
    f"{kind}{name}": seconds
    for name, seconds in (("claims", 2), ("real_proofs", 5))
    for kind in ("", "fresh_", "held_out_")
}


def score(path: Path, seconds: int) -> str:
    truths = [json.loads(line)["truth"] for line in path.read_text(encoding="utf-8").splitlines()]
    output = subprocess.run(
        [*CHECK, "--file", path, "--timeout", str(seconds), "--json"], capture_output=True
    ).stdout
    verdicts = (json.loads(line)["verdict"] for line in output.splitlines())
    found = Counter(zip(truths, verdicts, strict=True))
    wrong = found[True, "refuted"] + sum(
        found[False, v] for v in ("certified", "symbolic", "enclosed", "tested")
    )
    return (
        f"refuted {found[False, 'refuted']} of {truths.count(False)}; of {truths.count(True)} true, "
        f"certified {found[True, 'certified']} and symbolic {found[True, 'symbolic']}; wrong {wrong}"
    )


def figures() -> Iterator[tuple[str, str]]:
    for name, seconds in SECONDS.items():
        yield f"{name}.jsonl at {seconds} s a claim", score(CASES / f"{name}.jsonl", seconds)
    for count in (100, 1000):
        squares = " + ".join(f"(x - {k}*y)**2" for k in range(count))
        seconds, _ = run_process([*CHECK, f"{squares} >= x**2", "--for", "x, y in real"])
        yield f"check, a claim of {count:,} terms", f"{seconds:.2f} s"


if __name__ == "__main__":
    for label, value in figures():
        print(f"{label}: {value}", flush=True)
