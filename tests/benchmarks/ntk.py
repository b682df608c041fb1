"""The NTK library: beside neural-tangents, across activations and kinds of data, and its memory.

    python tests/benchmarks/ntk.py [PEER_PYTHON]

PEER_PYTHON, or the variable PROOFKIT_PEER_PYTHON, is an interpreter that has neural-tangents.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from timing import best_of, run_process

from proofkit import ntk
from proofkit.ntk.activation import NAMES

DEPTH, DIMENSION, BETA = 4, 50, 0.1


def data(kind: str, count: int, variance: float = 4) -> np.ndarray:
    """Inputs whose largest first-layer variance is the one given."""
    random = np.random.default_rng(0)
    x = random.normal(size=(count, DIMENSION))
    if kind == "clustered":
        x = random.normal(size=(5, DIMENSION))[random.integers(5, size=count)] + x / 10
    if kind == "mixed norms":
        x *= 10 ** random.uniform(-3, 0, (count, 1))
    return x * np.sqrt((variance - BETA**2) / (x**2).mean(axis=1).max())


def seconds(x: np.ndarray, activation: str, repeats: int, depth: int = DEPTH) -> float:
    return best_of(lambda: ntk.limit(x, activation=activation, depth=depth, beta=BETA), repeats)


def beside_peer(python: str) -> Iterator[tuple[str, str]]:
    command = [python, str(Path(__file__).with_name("ntk_peer.py"))]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(command, text=True, **pipes) as peer:
        files = {"inputs": f"{folder}/x.npy", "outputs": f"{folder}/k.npy"}

        def theirs(x: np.ndarray, activation: str, **changes: object) -> tuple[float, np.ndarray]:
            np.save(files["inputs"], x)
            job = {
                "widths": [DIMENSION] + [1] * DEPTH,
                "beta": BETA,
                "weight_scale": 1,
                "repeats": 1 if activation == "tanh" else 2,
            }
            job |= {"activation": activation, "empirical": False} | files | changes
            print(json.dumps(job), file=peer.stdin, flush=True)
            if not (answer := peer.stdout.readline()):
                raise RuntimeError(f"the peer failed; to see why, run {' '.join(command)}")
            return float(answer), np.load(files["outputs"])

        def compare(ours: float, other: float) -> str:
            return f"{other / ours:.1f}× faster ({1e3 * ours:.1f} ms against {1e3 * other:,.0f} ms)"

        normal = np.random.default_rng(1).normal(size=(3000, DIMENSION))
        # Wait until the peer has started, since its imports would take a core from our first job.
        theirs(normal[:2], "relu", repeats=0)
        for name, count in (("relu", 3000), ("erf", 3000), ("gelu", 3000), ("tanh", 250)):
            x = normal[:count]
            yield (
                f"{name}, N = {count:,}, beside neural-tangents",
                compare(seconds(x, name, 5), theirs(x, name)[0]),
            )
        x, widths = normal[:128], (DIMENSION, 1024, 1024, 1024, 1)
        ours = best_of(lambda: ntk.Network(widths, "relu", BETA).ntk(x), 5)
        other = theirs(x, "relu", widths=widths, empirical=True)[0]
        yield "empirical kernel, three layers of 1,024, N = 128, beside neural-tangents", compare(ours, other)

        worst = 0.0
        for name in ("relu", "leaky_relu", "abs", "erf", "gelu", "sin", "identity"):
            k = ntk.limit(x, activation=name, depth=DEPTH, beta=BETA, weight_scale=1.25)
            other = theirs(x, name, weight_scale=1.25, repeats=0)[1]
            # The peer loses half its digits on the diagonal for an activation with a kink.
            gaps = np.abs(other - [k.nngp, k.ntk])[:, ~np.eye(len(x), dtype=bool)]
            worst = max(worst, gaps.max() / k.ntk.max())
        yield "largest gap to the seven closed forms of neural-tangents, off the diagonal", f"{worst:.1e}"


def cliffs(count: int, variance: float, names: list[str]) -> Iterator[tuple[str, str]]:
    for kind in ("random", "clustered", "mixed norms"):
        x = data(kind, count, variance)
        base = seconds(x, "relu", 3 if count < 5000 else 1)
        ratios = {name: seconds(x, name, 1) / base for name in names}
        slowest = max(ratios, key=ratios.__getitem__)
        yield (
            f"N = {count:,}, {kind}, variance up to {variance:g}",
            f"relu {1e3 * base:,.1f} ms; the slowest, {slowest}, takes {ratios[slowest]:.0f} times as long",
        )


def figures(peer: str | None = None) -> Iterator[tuple[str, str]]:
    count = 6000
    for name in ("relu", "tanh"):
        script = (
            "import numpy; from proofkit import ntk; "
            f"x = numpy.random.default_rng(0).normal(size=({count}, 50)); "
            f"ntk.limit(x, activation='{name}', depth=4, beta=0.1)"
        )
        peak, results = run_process([sys.executable, "-c", script])[1], 16 * count**2 / 2**20
        yield (
            f"peak memory, {name}, N = {count:,}",
            f"{peak:.0f} MB, of which {results:.0f} MB are the results",
        )
    if peer := peer or os.environ.get("PROOFKIT_PEER_PYTHON"):
        yield from beside_peer(peer)
    names = [name for name in NAMES if name != "relu"]
    for name in names:
        seconds(data("clustered", 10), name, 1)
    for count in (10, 1000, 10_000):
        yield from cliffs(count, 4, names)
    yield from cliffs(1000, 100, names)
    for name in ("relu", "tanh"):
        yield f"{name}, N = 1,000, depth 100", f"{seconds(data('random', 1000), name, 1, depth=100):.2f} s"
    x = data("random", 4)
    draw = partial(ntk.draw_initial, x, widths=(DIMENSION, 10**6, 10**6, 1), activation="tanh", beta=BETA)
    yield "one draw of K₀, two layers of 10⁶, N = 4", f"{best_of(draw, 1):.2f} s"
    network = ntk.Network((DIMENSION, 1024, 1024, 1), "tanh", BETA)
    flow = partial(ntk.train, network, x, [1, -1, 1, -1], times=[1, 5, 10])
    yield "training flow to t = 10, two layers of 1,024, N = 4", f"{best_of(flow, 1):.2f} s"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peer", nargs="?")
    for label, value in figures(**vars(parser.parse_args())):
        print(f"{label}: {value}", flush=True)
