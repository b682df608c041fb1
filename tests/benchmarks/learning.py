"""The lecture-note documents from the command line, and the learning library on small and large inputs."""

import sys
import tempfile
from collections.abc import Iterator

import numpy as np
from timing import best_of, import_unit, run_process

from proofkit import learning, ntk


def figures() -> Iterator[tuple[str, str]]:
    for name in ("lazy-training", "barron", "double-descent", "sgd", "rademacher"):
        with tempfile.TemporaryDirectory() as folder:
            seconds, _ = run_process([sys.executable, "-m", "proofkit", "verify", name, "--out", folder])
        yield (
            f"`verify {name}`, with the report",
            f"{seconds:.1f} s, {seconds / import_unit():.1f} import units",
        )

    rng = np.random.default_rng(0)
    x, y, b = rng.standard_normal((16, 32)), rng.standard_normal(16), rng.standard_normal(10**5)
    network = ntk.Network((32, 10_000, 1), "tanh", beta=0.1)
    law = learning.risk_law(b[:200], noise_variance=1, samples=50, features=200)
    quartic = f"({' + '.join(f'x{i}' for i in range(1, 15))})**4"
    jobs = {
        "Gegenbauer coefficients of tanh, d = 100, degree 10": lambda: learning.gegenbauer_coefficients(
            "tanh", dimension=100, degree=10
        ),
        "the same to degree 100": lambda: learning.gegenbauer_coefficients("tanh", dimension=100, degree=100),
        "Hermite coefficients of GELU, degree 100, 100 digits": lambda: learning.hermite_coefficients(
            "gelu", degree=100, digits=100
        ),
        "Barron bound of a quartic with 2,380 terms, d = 1,000": lambda: learning.barron_bound(
            quartic, "relu", dimension=1000
        ),
        "risk curve over 100,000 features": lambda: learning.risk_curve(b, noise_variance=1, samples=1000),
        "the risk's distribution function at 1,000 points": lambda: law.cdf(law.sample(1000)),
        "lazy condition, 16 samples, 340,001 parameters": lambda: learning.lazy_condition(network, x, y),
    }
    for label, job in jobs.items():
        # Coefficients are remembered, so only a first call means anything.
        yield label, f"{best_of(job, 1):.2f} s"


if __name__ == "__main__":
    for figure in figures():
        print(*figure, sep=": ", flush=True)
