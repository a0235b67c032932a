"""Time an exact heat-kernel matrix against GeometricKernels, at equal accuracy.

pip install geometric_kernels; python apps/bench/exact_kernels.py
"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from geometric_kernels.kernels import MaternKarhunenLoeveKernel
from geometric_kernels.spaces import Hypersphere
from numpy.typing import NDArray

import heatfold

Array = NDArray[np.float64]

POINTS = 2000
ACCURACY = 1e-12


def best_seconds(work: Callable[[], Array], repeats: int) -> float:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def peer_kernel(sphere: heatfold.Manifold, t: float, levels: int) -> Callable[..., Array]:
    """Unnormalised, its kernel is volume x H_t at the length sqrt(2t)."""
    kernel = MaternKarhunenLoeveKernel(Hypersphere(sphere.dimension), levels, normalize=False)
    parameters = {"nu": np.array([np.inf]), "lengthscale": np.array([np.sqrt(2 * t)])}
    return partial(kernel.K, parameters)


def error(values: Array, truth: Array) -> float:
    return float(np.abs(values - truth).max() / truth.max())


def measure(dimension: int, t: float) -> str:
    sphere = heatfold.Manifold("sphere", dimension)
    x = heatfold.sample("sphere", POINTS, dimension=dimension)
    truth = sphere.volume * np.exp([[sphere.log_heat_kernel(t, x[0], y) for y in x]])
    ours = error(sphere.volume * sphere.heat_kernel(t, x[:1], x), truth)

    # The peer is given the fewest levels that reach the accuracy, or else those of its best.
    errors = {}
    enough = sphere.levels_for_kernel(heatfold.Heat(t), ACCURACY)
    for levels in range(enough - 2, enough + 1):
        errors[levels] = error(peer_kernel(sphere, t, levels)(x[:1], x), truth)
        if errors[levels] <= ACCURACY:
            break
    levels = min(errors, key=errors.__getitem__)

    our_seconds = best_seconds(partial(sphere.heat_kernel, t, x, x), 5)
    peer_seconds = best_seconds(partial(peer_kernel(sphere, t, levels), x, x), 2)
    return (
        f"| S{dimension} | {t} | {1e3 * our_seconds:.1f} ms | {ours:.0e} "
        f"| {1e3 * peer_seconds:.0f} ms | {errors[levels]:.0e} | {levels} "
        f"| {peer_seconds / our_seconds:.0f} |"
    )


def main() -> None:
    print("| sphere | t | heatfold | error | GeometricKernels | error | levels | ratio |")
    print("|---|---|---|---|---|---|---|---|")
    for dimension in (2, 5):
        print(measure(dimension, 0.25), flush=True)


if __name__ == "__main__":
    main()
