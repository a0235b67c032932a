"""Whole commands at a usual size and at ten times that: growth.py [--seed N].

The size is the number of points, but for the row that says modes.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import clouds
import numpy as np
from harness import heatfold, print_header, print_row

Make = Callable[[np.random.Generator, int], np.ndarray]


def sphere(dimension: int) -> Make:
    return lambda random, count: clouds.sphere(random, count, dimension)


def labelled(labels: int | None) -> Make:
    """A sphere with a creased target in its last column, at so many points or at all."""

    def make(random: np.random.Generator, count: int) -> np.ndarray:
        points = clouds.sphere(random, count)
        values = np.sin(3 * points[:, 0]) + np.abs(points[:, 1]) + 0.05 * random.normal(size=count)
        values[labels or count :] = np.nan
        return np.column_stack([points, values])

    return make


FIT = "fit {cloud} --target col3 -o {model}"
DIFFUSE = "diffuse {cloud} --source 0 --time 0.01 -o {out}"
# The name, the usual size, the cloud, and the command. A model is that of the last fit above.
CASES: list[tuple[str, int, Make, str]] = [
    ("eigenpairs, curve", 10**5, sphere(1), "spectrum {cloud}"),
    ("eigenpairs, scan", 10**5, clouds.terrain, "spectrum {cloud}"),
    ("eigenpairs, solid", 10**5, sphere(3), "spectrum {cloud}"),
    ("eigenpairs, 5-sphere", 10**4, sphere(5), "spectrum {cloud}"),
    (
        "modes of 10⁵ points",
        100,
        lambda random, _: clouds.sphere(random, 10**5),
        "spectrum {cloud} --modes {size}",
    ),
    ("refinement, surface", 10**5, sphere(2), "spectrum {cloud} --modes 50 --refine"),
    ("refinement, solid", 10**4, sphere(3), "spectrum {cloud} --modes 50 --refine"),
    ("dimension", 10**5, sphere(2), "dimension {cloud}"),
    ("heat flow, surface", 10**5, sphere(2), DIFFUSE),
    ("heat flow, solid", 10**5, sphere(3), DIFFUSE),
    ("embedding", 10**5, sphere(2), "embed {cloud} -o {out}"),
    ("fit, all labelled", 10**5, labelled(None), FIT),
    ("fit, 1,000 labels", 10**5, labelled(1000), FIT),
    ("Hessians, error bars", 10**5, sphere(2), "predict {model} {cloud} --hessian --std -o {out}"),
    ("forecast", 10**5, labelled(1000), "curve {model}"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=int(time.time()))
    seed = parser.parse_args().seed
    random = np.random.default_rng(seed)
    print(f"Seed {seed}")
    print_header("job", "size", "seconds", "MB", "at ten times: time ratio", "memory ratio")
    with tempfile.TemporaryDirectory() as name:
        cloud, out = Path(name, "cloud.npy"), Path(name, "out.npy")
        for job, usual, make, command in CASES:
            runs = []
            for size in (usual, 10 * usual):
                np.save(cloud, make(random, size))
                parts = {"cloud": cloud, "out": out, "model": Path(name, str(size)), "size": size}
                words = [word.format(**parts) for word in command.split()]
                runs.append(heatfold(*words, output=out).checked())
            small, large = runs
            ratios = large.seconds / small.seconds, large.megabytes / small.megabytes
            print_row(job, usual, small.seconds, round(small.megabytes), *ratios)


if __name__ == "__main__":
    main()
