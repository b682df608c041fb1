"""The NTK theorem from the command line: a whole `verify`, and `recheck` of its certificate."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from timing import import_unit, run_process


def figures() -> Iterator[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        commands = {
            "`verify` of the NTK theorem, with the report": ["verify", "--out", folder],
            "`recheck` of its certificate": ["recheck", str(Path(folder) / "certificate.json")],
        }
        for label, command in commands.items():
            seconds, megabytes = min(
                run_process([sys.executable, "-m", "proofkit", *command]) for _ in range(3)
            )
            yield label, f"{seconds:.1f} s, {seconds / import_unit():.1f} import units, {megabytes:.0f} MB"


if __name__ == "__main__":
    for label, value in figures():
        print(f"{label}: {value}")
