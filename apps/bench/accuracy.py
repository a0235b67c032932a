"""Errors of the default spectrum against known truth: accuracy.py [--meshes FOLDER] [--seed N].

FOLDER holds NAME.csv, a mesh's vertices, beside NAME.cotan_eigs.txt, the mesh's eigenvalues.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import clouds
import numpy as np
from harness import heatfold, print_header, print_row


def cases(seed: int, meshes: Path | None) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    random = np.random.default_rng(seed)
    for count in (10**4, 10**5, 10**6):
        yield "unit sphere", clouds.sphere(random, count), clouds.sphere_eigenvalues(100)
    sphere, radii = clouds.sphere_eigenvalues(50), (1, 0.6)
    yield "sphere of radius 6371", 6371 * clouds.sphere(random, 15_000), sphere / 6371**2
    yield "sphere, density 10 to 1", clouds.uneven_sphere(random, 20_000), sphere
    torus = clouds.lifted(random, clouds.flat_torus(random, 20_000, radii), 30)
    yield "flat torus in 30 dimensions", torus, clouds.torus_eigenvalues(50, radii)
    for m in (3, 4):
        yield f"{m}-sphere", clouds.sphere(random, 10**4, m), clouds.sphere_eigenvalues(30, m)
    for path in sorted(meshes.glob("*.cotan_eigs.txt")) if meshes else []:
        name = path.name.split(".")[0]
        points = np.loadtxt(path.with_name(f"{name}.csv"), delimiter=",", skiprows=1)
        yield name, points, np.loadtxt(path)[:51]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--meshes", type=Path)
    parser.add_argument("--seed", type=int, default=int(time.time()))
    options = parser.parse_args()
    print(f"Seed {options.seed}")
    print_header("shape", "points", "modes", "eigenvalues", "heat kernel")
    for name, points, exact in cases(options.seed, options.meshes):
        with tempfile.TemporaryDirectory() as folder:
            cloud, vectors = Path(folder, "cloud.npy"), Path(folder, "vectors.npy")
            np.save(cloud, points)
            run = heatfold("spectrum", cloud, "--modes", len(exact), "--vectors", vectors)
            found = np.array(run.summary["eigenvalues"])
            heat = ""
            if name == "unit sphere":
                heat = f"{clouds.sphere_heat_error(points, found, np.load(vectors, 'r')):.1e}"
        print_row(
            name, len(points), len(exact), f"{clouds.eigenvalue_error(found, exact):.1e}", heat
        )


if __name__ == "__main__":
    main()
