"""How many false claims are refuted, and how fast."""

import json
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from proofkit.language import parse_claim
from proofkit.search.settle import settle

CASES = Path(__file__).parents[1] / "cases"
FILES = {"claims": 2, "fresh_claims": 2, "real_proofs": 5, "fresh_real_proofs": 5}


def figures() -> Iterator[tuple[str, str]]:
    for name, seconds in FILES.items():
        cases = map(json.loads, (CASES / f"{name}.jsonl").read_text(encoding="utf-8").splitlines())
        verdicts, times = [], []
        for case in (case for case in cases if not case["truth"]):
            start = time.process_time()
            *_, result = settle(parse_claim(case["claim"], case["for"], case["given"]), seconds)
            times.append(time.process_time() - start)
            verdicts.append(result.verdict)
        passed = sum(verdict.holds for verdict in verdicts)
        yield (
            f"false claims of {name}.jsonl at {seconds} s",
            f"{verdicts.count('refuted')} of {len(verdicts)} refuted, {passed} passed; "
            f"median {1000 * statistics.median(times):.0f} ms",
        )


if __name__ == "__main__":
    for label, value in figures():
        print(f"{label}: {value}")
