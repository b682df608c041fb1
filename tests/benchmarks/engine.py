"""Whole processes: one claim, a file of claims, large documents, and rechecking them."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from timing import import_unit, run_process

PROOFKIT = [sys.executable, "-m", "proofkit"]
CASES = Path(__file__).parent.parent / "cases"
REPORT_ALONE = """
import sys, time, proofkit
results, start = proofkit.verify(sys.argv[1]), time.perf_counter()
proofkit.write_report(results, sys.argv[2])
print(time.perf_counter() - start)
"""


def chain(count: int, checked: bool) -> str:
    """Each step uses the one before it. No two claims are the same, so none is settled only once."""
    head = '[vars]\nx = "real"\n[[node]]\nid = "n0"\nkind = "hypothesis"\nclaim = "x >= 1"\n'
    return head + "".join(
        f'[[node]]\nid = "n{k}"\nkind = "step"\nuses = ["n{k - 1}"]\ntext = "Step {k}."\n'
        + f'claim = "x**2 + {k}*x >= {k + 1}"\n' * checked
        for k in range(1, count)
    )


def claim_lines(count: int) -> str:
    """Half are true and half false."""
    claims = (f"x**2 + {k}**2*y**2 >= {2 * k + k % 2}*x*y" for k in range(1, count + 1))
    return "\n".join(json.dumps({"claim": claim, "for": {"x": "real", "y": "real"}}) for claim in claims)


def in_units(*args: object) -> str:
    seconds = min(run_process([*PROOFKIT, *args])[0] for _ in range(3))
    return f"{seconds:.2f} s, {seconds / import_unit():.2f} import units"


def once(*args: object) -> str:
    seconds, megabytes = run_process([*PROOFKIT, *args], expect=(0, 1))
    return f"{seconds:.1f} s, {megabytes:.0f} MB"


def figures() -> Iterator[tuple[str, str]]:
    yield "--help", in_units("--help")
    yield "check, a simple claim", in_units("check", "x**2 + 1 >= 2*x", "--for", "x in real")
    yield "check, a claim that is matched against the library", in_units("check", "sin(x) <= 1 + x**2")
    with tempfile.TemporaryDirectory() as name:
        yield "verify again, 6 unchanged proofs", again(Path(name))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        claims, document = folder / "claims.jsonl", folder / "chain.toml"
        claims.write_text(claim_lines(1000))
        yield "check --file, 1,000 claims", once("check", "--file", claims, "--json")
        for count, checked in ((10, True), (1000, True), (10_000, True), (10_000, False)):
            document.write_text(chain(count, checked))
            label = f"a chain of {count:,} {'checked' if checked else 'prose'} steps"
            (folder / "certificate.json").unlink(missing_ok=True)  # or its proofs would be replayed
            yield f"verify, {label}", once("verify", document, "--out", folder)
            if checked and count > 10:
                yield f"recheck, {label}", once("recheck", folder / "certificate.json")


def again(folder: Path) -> str:
    """A second run of an unchanged document, against twice its recheck and its report."""
    nodes = (
        f'[[node]]\nid = "{case["id"]}"\nkind = "fact"\nclaim = {json.dumps(case["claim"])}\n'
        f"given = {json.dumps(case['given'])}\n[node.for]\n"
        + "".join(f"{name} = {json.dumps(domain)}\n" for name, domain in case["for"].items())
        for case in map(json.loads, (CASES / "real_proofs.jsonl").read_text(encoding="utf-8").splitlines())
        if case["truth"]
    )
    (document := folder / "proofs.toml").write_text("".join(nodes), encoding="utf-8")
    verify = [*PROOFKIT, "verify", document, "--out", folder, "--require", "certified"]
    first = run_process(verify)[0]
    second, recheck = (
        min(run_process(command)[0] for _ in range(3))
        for command in (verify, [*PROOFKIT, "recheck", folder / "certificate.json"])
    )
    report = float(subprocess.check_output([sys.executable, "-c", REPORT_ALONE, document, folder]))
    return f"{second:.2f} s, after {first:.2f} s; recheck {recheck:.2f} s, and the report {report:.2f} s"


if __name__ == "__main__":
    for label, value in figures():
        print(f"{label}: {value}", flush=True)
