"""Errors of `heatfold spectrum`, with and without --refine, against independent eigenvalues.

python apps/bench/refinement.py [WORD]    runs the cases whose names hold WORD
"""

import itertools
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from harness import heatfold
from numpy.typing import NDArray
from scipy.linalg import eigh
from scipy.special import comb, ellipe

Array = NDArray[np.float64]


class Case(NamedTuple):
    name: str
    points: Array
    modes: int
    eigenvalues: Array


def sphere_values(m: int) -> Array:
    k = np.arange(40 if m < 3 else 12)
    sizes = comb(k + m, m) - comb(k + m - 2, m)
    return np.repeat(k * (k + m - 1.0), sizes.astype(int))


def flat_torus_values(*radii: float) -> Array:
    waves = np.array(list(itertools.product(range(-25, 26), repeat=len(radii))))
    return np.sort(((waves / radii) ** 2).sum(axis=1))


def revolution_values(profile: Callable[[Array], tuple[Array, Array]], periodic: bool) -> Array:
    """Galerkin's method along the meridian, whose distance from the axis and speed are given."""
    nodes, weights = np.polynomial.legendre.leggauss(400)
    v = (nodes[:, None] + 1) * (np.pi if periodic else np.pi / 2)
    reach, speed = profile(v)
    area = weights[:, None] * reach * speed
    k = np.arange(41.0)
    values = []
    for order in range(-30, 31):
        if periodic:
            wave, phase = (k + 1) // 2, np.pi / 2 * (k % 2)
        else:
            wave, phase = (k, 0 * k) if order == 0 else (k + 1, np.pi / 2 + 0 * k)
        f = np.cos(wave * v - phase)
        slope = -wave * np.sin(wave * v - phase) / speed
        stiffness = slope.T @ (area * slope) + order**2 * f.T @ (area / reach**2 * f)
        values.append(eigh(stiffness, f.T @ (area * f), eigvals_only=True))
    return np.sort(np.concatenate(values))


def cases() -> Iterator[Case]:
    random = np.random.default_rng(0)

    def sphere(n: int, m: int = 2) -> Array:
        x = random.normal(size=(n, m + 1))
        return np.asarray(x / np.linalg.norm(x, axis=1, keepdims=True))

    def flat_torus(n: int, *radii: float) -> Array:
        angles = random.uniform(0, 2 * np.pi, (n, len(radii)))
        return np.hstack([radii * np.cos(angles), radii * np.sin(angles)])

    n = 10_000
    yield Case("sphere", sphere(n), 100, sphere_values(2))
    x = sphere(40 * n)
    uneven = x[random.uniform(size=len(x)) < 20 ** ((x[:, 0] - 1) / 2)][:n]
    yield Case("sphere, density 20:1", uneven, 50, sphere_values(2))
    x = sphere(n)
    turn = np.linalg.qr(random.normal(size=(100, 6)))[0].T
    curled = 0.5 * np.hstack([np.cos(2 * x), np.sin(2 * x)]) @ turn
    yield Case("sphere, curled in 100 dimensions", curled, 50, sphere_values(2))
    both = np.sort(np.concatenate([sphere_values(2), sphere_values(2) / 0.49]))
    yield Case("two spheres", np.vstack([sphere(6000), 0.7 * sphere(4000) + 2]), 50, both)
    yield Case("flat torus", flat_torus(n, 1, 0.6), 50, flat_torus_values(1, 0.6))
    for tube in (0.4, 0.2):
        ring = flat_torus(n, 1, tube)
        points = np.column_stack([ring[:, [0, 2]] * (1 + ring[:, [1]]), ring[:, 3]])
        truth = revolution_values(lambda v, r=tube: (1 + r * np.cos(v), r + 0 * v), True)  # type: ignore[misc]
        yield Case(f"torus of revolution, radii 1 and {tube}", points, 50, truth)
    for height in (2, 0.5, 0.25):
        truth = revolution_values(
            lambda v, c=height: (np.sin(v), np.hypot(np.cos(v), c * np.sin(v))),  # type: ignore[misc]
            False,
        )
        yield Case(f"spheroid, axes 1, 1 and {height}", sphere(n) * [1, 1, height], 50, truth)
    length = 4 * ellipe(1 - 0.3**2)
    yield Case("ellipse", sphere(2000, 1) * [1, 0.3], 50, flat_torus_values(length / (2 * np.pi)))
    yield Case("3-sphere", sphere(n, 3), 30, sphere_values(3))
    yield Case("flat 3-torus", flat_torus(n, 1, 1, 1), 27, flat_torus_values(1, 1, 1))
    yield Case("4-sphere", sphere(n, 4), 20, sphere_values(4))
    yield Case("small sphere", sphere(1000), 25, sphere_values(2))
    yield Case("large sphere", sphere(1_000_000), 100, sphere_values(2))


def measure(cloud: Path, case: Case, *flags: str) -> tuple[str, Any]:
    run = heatfold("spectrum", cloud, "--modes", case.modes, *flags)
    summary, seconds = run.summary, run.seconds
    truth = case.eigenvalues[: case.modes]
    moving = truth > 1e-6
    error = np.abs(np.array(summary["eigenvalues"])[moving] / truth[moving] - 1).mean()
    return f"{error:.1e} | {seconds:.2f} s", summary


def main(word: str = "") -> None:
    print("| cloud | points | modes | plain | time | refined | time | estimate |")
    print("|---|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        cloud = Path(folder) / "cloud.npy"
        for case in cases():
            if word not in case.name:
                continue
            np.save(cloud, case.points)
            plain, _ = measure(cloud, case, "--quiet")
            refined, summary = measure(cloud, case, "--quiet", "--refine")
            estimate = f"{summary['error_estimate']:.0e}" if summary["refined"] else "declined"
            size = f"{len(case.points):,} | {case.modes}"
            print(f"| {case.name} | {size} | {plain} | {refined} | {estimate} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
