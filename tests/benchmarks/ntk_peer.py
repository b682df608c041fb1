"""Jobs in neural-tangents, jitted and warm, in float64. The `ntk` benchmark runs this in the peer's Python.

Each line of standard input is a job in JSON. Its kernels are saved to a file, and its best time is printed.
"""

import json
import sys
import time

import jax
import neural_tangents
import numpy as np
from neural_tangents import stax

jax.config.update("jax_enable_x64", True)

ACTIVATIONS = {
    "relu": stax.Relu,
    "leaky_relu": lambda: stax.LeakyRelu(0.01),
    "abs": stax.Abs,
    "erf": stax.Erf,
    "gelu": stax.Gelu,
    "sin": stax.Sin,
    "identity": stax.Identity,
    "tanh": lambda: stax.ElementwiseNumerical(jax.numpy.tanh, deg=50),
}


def run(job: dict) -> float:
    layers = []
    for width in job["widths"][1:]:
        layers += [
            stax.Dense(width, W_std=job["weight_scale"], b_std=job["beta"]),
            ACTIVATIONS[job["activation"]](),
        ]
    initialise, apply, kernel = stax.serial(*layers[:-1])
    x = jax.numpy.asarray(np.load(job["inputs"]))
    empirical = neural_tangents.empirical_ntk_fn(apply, vmap_axes=0, implementation=2)

    @jax.jit
    def compute(x: jax.Array, key: jax.Array) -> tuple:
        if job["empirical"]:
            return (empirical(x, None, initialise(key, x.shape)[1]),)
        return tuple(kernel(x, None, ("nngp", "ntk")))

    times = []
    for _ in range(1 + job["repeats"]):
        start = time.perf_counter()
        result = jax.block_until_ready(compute(x, jax.random.PRNGKey(0)))
        times.append(time.perf_counter() - start)
    np.save(job["outputs"], np.array(result))
    return min(times)


if __name__ == "__main__":
    for line in sys.stdin:
        print(run(json.loads(line)), flush=True)
