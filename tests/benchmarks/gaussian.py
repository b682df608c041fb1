"""Rigorous Gaussian expectations and kernels, beside nested mpmath.quad."""

import random
import time
from collections.abc import Callable, Iterator
from fractions import Fraction

import mpmath

from proofkit.ntk import rigorous
from proofkit.numerics import gaussian

POINTS = [[Fraction(v) for v in row] for row in (("1", "0.5"), ("-0.75", "1.25"), ("0.25", "-2"))]


def first_run(job: Callable[..., object], *args: object, **options: object) -> float:
    """CPU seconds of one call. A second would find its polynomials cached."""
    start = time.process_time()
    job(*args, **options)
    return time.process_time() - start


def nested_quadrature() -> mpmath.mpf:
    with mpmath.workdps(30):
        line, slope = [-mpmath.inf, mpmath.inf], mpmath.mpf(3) / 4
        spread = mpmath.sqrt(2 - slope**2)

        def given(u: mpmath.mpf) -> mpmath.mpf:
            return mpmath.quad(lambda z: mpmath.tanh(slope * u + spread * z) * mpmath.exp(-z * z / 2), line)

        return mpmath.quad(lambda u: mpmath.tanh(u) * mpmath.exp(-u * u / 2) * given(u), line) / 2 / mpmath.pi


def figures() -> Iterator[tuple[str, str]]:
    law = "tanh(x)", "tanh(x)", 1, 2, "3/4"
    balls, nested = first_run(gaussian.enclose_product, *law), first_run(nested_quadrature)
    yield "E tanh(U) tanh(V), 30 rigorous digits", f"{balls:.3f} s"
    yield "the same by nested mpmath.quad", f"{nested:.1f} s, {nested / balls:.0f} times as long"
    yield "the same by our mpmath quadrature", f"{first_run(gaussian.expect_product, *law):.3f} s"
    yield "the same to 100 rigorous digits", f"{first_run(gaussian.enclose_product, *law, digits=100):.2f} s"
    draw = random.Random(0)
    many = [[Fraction(draw.randint(-200, 200), 100) for _ in range(10)] for _ in range(50)]
    for x, depth, digits in [(POINTS, 3, 30), (POINTS, 100, 30), (POINTS, 3, 100), (many, 3, 30)]:
        times = (
            f"{name} {first_run(rigorous.layers, x, None, name, depth, Fraction(1, 10), digits=digits):.2f} s"
            for name in ("relu", "elu", "tanh")
        )
        yield f"kernel balls, {len(x)} inputs, depth {depth}, {digits} digits", ", ".join(times)


if __name__ == "__main__":
    for label, value in figures():
        print(f"{label}: {value}")
