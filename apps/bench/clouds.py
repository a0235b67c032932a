"""Seeded benchmark clouds, and the exact spectra of those that have one."""

from math import comb

import numpy as np
from numpy.random import Generator


def sphere(random: Generator, count: int, dimension: int = 2) -> np.ndarray:
    points = random.normal(size=(count, dimension + 1))
    return np.asarray(points / np.linalg.norm(points, axis=1, keepdims=True))


def sphere_eigenvalues(count: int, dimension: int = 2) -> np.ndarray:
    m = dimension
    levels = range(20)
    sizes = [comb(k + m, m) - (comb(k + m - 2, m) if k > 1 else 0) for k in levels]
    return np.repeat([k * (k + m - 1.0) for k in levels], sizes)[:count]


def uneven_sphere(random: Generator, count: int) -> np.ndarray:
    """Ten times denser at one pole than at the other."""
    points = sphere(random, 4 * count)
    return np.asarray(points[random.random(len(points)) < 10 ** ((points[:, 2] - 1) / 2)][:count])


def flat_torus(random: Generator, count: int, radii: tuple[float, float]) -> np.ndarray:
    angles = random.uniform(0, 2 * np.pi, (count, 2))
    return np.hstack([np.cos(angles) * radii, np.sin(angles) * radii])


def torus_eigenvalues(count: int, radii: tuple[float, float]) -> np.ndarray:
    waves = np.arange(-30, 31)
    return np.sort(np.add.outer((waves / radii[0]) ** 2, (waves / radii[1]) ** 2), None)[:count]


def lifted(random: Generator, points: np.ndarray, coordinates: int) -> np.ndarray:
    axes = np.linalg.qr(random.normal(size=(coordinates, points.shape[1])))[0]
    return np.asarray(points @ axes.T)


def bent(random: Generator, points: np.ndarray, coordinates: int) -> np.ndarray:
    """A smooth embedding that uses every one of the coordinates."""
    phases = points @ random.normal(size=(points.shape[1], coordinates // 2)) * 2
    return np.hstack([np.cos(phases), np.sin(phases)])


def terrain(random: Generator, count: int) -> np.ndarray:
    """A hilly square with a round hole, like a range scan."""
    plane = random.uniform(-1, 1, (2 * count, 2))
    x, y = plane[np.hypot(plane[:, 0] - 0.3, plane[:, 1]) > 0.25][:count].T
    return np.column_stack([x, y, 0.2 * np.sin(4 * x) * np.cos(3 * y)])


def clusters(random: Generator, count: int, coordinates: int) -> np.ndarray:
    """Ten touching clusters, each a noisy 12-dimensional sheet, like images of digits."""
    points = 0.3 * random.normal(size=(count, coordinates))
    for first in range(10):
        latent = random.normal(size=(len(points[first::10]), 12))
        points[first::10] += np.tanh(latent @ random.normal(size=(12, coordinates)) * 0.3)
        points[first::10] += 0.15 * random.normal(size=coordinates)
    return points


def eigenvalue_error(found: np.ndarray, exact: np.ndarray) -> float:
    """The mean relative error of those that are not zero."""
    nonzero = exact > 1e-6 * exact.max()
    return float(np.mean(np.abs(np.sort(found)[: len(exact)][nonzero] / exact[nonzero] - 1)))


def sphere_heat_error(points: np.ndarray, eigenvalues: np.ndarray, vectors: np.ndarray) -> float:
    """The relative Frobenius error of the heat kernel at t = 0.25, on the first 600 points."""
    x, u, k = points[:600], vectors[:600], np.arange(20)
    series = (2 * k + 1) * np.exp(-0.25 * k * (k + 1)) / (4 * np.pi)
    exact = np.polynomial.legendre.legval(x @ x.T, series)
    learnt = u * np.exp(-0.25 * np.asarray(eigenvalues)) @ u.T
    return float(np.linalg.norm(learnt - exact) / np.linalg.norm(exact))
