"""The default fit on a learnt sphere against the same fit on exact harmonics, for each filter.

20,000 points, of which 1,000 have labels with noise 0.1. Prints the learnt fit's error over the
exact one's, for values and gradients, as the mean and the worst of several draws.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from many_labels import COORDINATES, directions

FILTERS = ["ridge", "iterated-ridge", "gradient-flow", "gradient-descent", "cutoff"]
# With fewer modes than labels, the exact fit too is tuned on every label.
EXACT = ["--manifold", "sphere", "--modes", "256"]


def target(points: np.ndarray) -> np.ndarray:
    """The value of sin 2x + yz, then its gradient along the sphere."""
    x, y, z = points.T
    free = np.column_stack([2 * np.cos(2 * x), z, y])
    along = free - points * np.sum(free * points, axis=1, keepdims=True)
    return np.column_stack([np.sin(2 * x) + y * z, along])


def errors(program: str, folder: Path, options: list[str]) -> np.ndarray:
    train, test, model, out = (str(folder / name) for name in ("a.csv", "b.csv", "model", "c.csv"))
    for command in (
        ["fit", train, "--target", "value", "-o", model, *options],
        ["predict", model, test, "--gradient", "-o", out],
    ):
        subprocess.run([program, *command], check=True, capture_output=True)
    result = pd.read_csv(out)
    found = result[["prediction", "grad_x", "grad_y", "grad_z"]].to_numpy()
    wrong = found - target(result[COORDINATES].to_numpy())
    return np.array([np.linalg.norm(wrong[:, 0]), np.linalg.norm(wrong[:, 1:])])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--kernel", default="auto")
    parser.add_argument("--program", default="build/heatfold")
    arguments = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as name:
        for seed in range(arguments.draws):
            random = np.random.default_rng(seed)
            table = pd.DataFrame(directions(random, 22_000), columns=COORDINATES)
            labels = target(table.to_numpy()[:1000])[:, 0] + 0.1 * random.normal(size=1000)
            table[:20_000].assign(value=pd.Series(labels)).to_csv(Path(name, "a.csv"), index=False)
            table[20_000:].to_csv(Path(name, "b.csv"), index=False)
            for kind in FILTERS:
                options = ["--filter", kind, "--kernel", arguments.kernel]
                learnt = errors(arguments.program, Path(name), options)
                exact = errors(arguments.program, Path(name), [*options, *EXACT])
                rows.append([kind, *(learnt / exact)])
    ratios = pd.DataFrame(rows, columns=["filter", "value", "gradient"])
    print(ratios.groupby("filter", sort=False).agg(["mean", "max"]).round(3))


if __name__ == "__main__":
    main()
