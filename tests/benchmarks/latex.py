"""Reading LaTeX: a blueprint against plasTeX, and generated papers of growing size.

    python tests/benchmarks/latex.py [BLUEPRINT/web.tex [PEER_PYTHON]]

The arguments default to PROOFKIT_BLUEPRINT and PROOFKIT_PLASTEX_PYTHON. The peer is an interpreter that has
`leanblueprint` installed. plasTeX finds inputs with `kpsewhich`, which must be beside it or on the PATH.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from timing import best_of, run_process

PROOFKIT = [sys.executable, "-m", "proofkit"]
SIZES = (600, 6_000)
RESULT = r"""
\begin{lemma}[Step NUMBER]\label{lem:NUMBER}
  For $x \in \R$ with $\abs{x} \le NUMBER$ and any real $y$, \[ 2xy \le x^2 + y^2 + NUMBER. \]
\end{lemma}
\begin{proof}\uses{USED}
  Expand the square, as in \cref{USED}:
  \begin{align*} 2xy &= x^2 + y^2 - (x - y)^2 \\ &\le x^2 + y^2 + NUMBER. \end{align*}
\end{proof}
"""


def generated_paper(size: int) -> str:
    preamble = r"\newtheorem{lemma}{Lemma}\def\R{\mathbb{R}}\newcommand\abs[1]{\left|#1\right|}"
    results = (
        RESULT.replace("NUMBER", str(k)).replace("USED", ",".join(f"lem:{j}" for j in (k // 2, k // 3) if j))
        for k in range(1, size + 1)
    )
    return preamble + "".join(results)


def import_and_report(paper: Path) -> tuple[float, float, float]:
    """Seconds for a fresh import, seconds for the report, and the peak megabytes of either."""
    document = paper.with_suffix(".toml")
    document.unlink(missing_ok=True)
    reading, first_peak = run_process([*PROOFKIT, "import", paper, "--out", document])
    reporting, second_peak = run_process([*PROOFKIT, "verify", document, "--out", paper.parent / "report"])
    return reading, reporting, max(first_peak, second_peak)


def plastex_seconds(paper: Path, python: Path) -> float:
    """A whole build with the blueprint plugin: pages and dependency graph, but no pictures."""
    plugins = ["--plugins", "plastexdepgraph", "plastexshowmore", "leanblueprint"]
    options = ["--renderer", "HTML5", "--imager", "none", "--vector-imager", "none", "--dir", "../pages"]
    environment = {**os.environ, "PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}"}

    def build() -> None:
        command = [python.with_name("plastex"), *plugins, *options, paper.name]
        run = subprocess.run(command, cwd=paper.parent, env=environment, capture_output=True, check=True)
        if b"File not found" in run.stderr:
            raise RuntimeError("plasTeX did not find the blueprint's inputs: it needs kpsewhich")

    return best_of(build, 2)


def blueprint_figures(original: Path, peer: str, folder: Path) -> Iterator[tuple[str, str]]:
    for source in original.parent.rglob("*.tex"):
        copy = folder / "blueprint" / source.relative_to(original.parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)
    paper = folder / "blueprint" / original.name
    reading, reporting, _ = min((import_and_report(paper) for _ in range(3)), key=lambda run: run[0] + run[1])
    ours = reading + reporting
    yield "Blueprint: import and report", f"{ours:.2f} s ({reading:.2f} s + {reporting:.2f} s)"
    if peer:
        theirs = plastex_seconds(paper, Path(peer))
        yield "Blueprint: plasTeX with its plugin", f"{theirs:.2f} s, {theirs / ours:.1f} times as long"


def figures(blueprint: str = "", peer: str = "") -> Iterator[tuple[str, str]]:
    blueprint = blueprint or os.environ.get("PROOFKIT_BLUEPRINT", "")
    peer = peer or os.environ.get("PROOFKIT_PLASTEX_PYTHON", "")
    with tempfile.TemporaryDirectory() as name:
        if blueprint:
            yield from blueprint_figures(Path(blueprint), peer, Path(name))
        for size in SIZES:
            paper = Path(name) / f"generated{size}.tex"
            paper.write_text(generated_paper(size), encoding="utf-8")
            reading, reporting, peak = import_and_report(paper)
            yield (
                f"Paper of {size:,} results",
                f"import {reading:.2f} s, report {reporting:.2f} s, {peak:.0f} MB",
            )


if __name__ == "__main__":
    for label, value in figures(*sys.argv[1:]):
        print(f"{label}: {value}")
