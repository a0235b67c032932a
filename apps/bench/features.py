"""Every feature through C++, the shell and Python: features.py [--shapes S,S] [--points N,N].

A cloud of N points has 500 noisy labels, and N new points are predicted. The shell's time and
memory are the whole command's; its fits show the test error.
"""

import argparse
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import clouds
import harness
import numpy as np
from scipy.spatial import cKDTree

import heatfold

LABELS = 500
KERNELS = ("auto", "heat", "matern", "ambient")
FILTERS = ("iterated-ridge", "gradient-flow", "gradient-descent", "cutoff")
SHAPES: dict[str, Callable[[np.random.Generator, int], np.ndarray]] = {
    "surface": clouds.sphere,
    "scan": clouds.terrain,
    "solid": lambda random, count: clouds.sphere(random, count, 3),
    "100d": lambda random, count: clouds.lifted(random, clouds.sphere(random, count), 100),
    "784d": lambda random, count: clouds.clusters(random, count, 784),
}


@dataclass(frozen=True)
class Feature:
    shell: list[object] | None = None
    python: Callable[[], object] | None = None


class Problem:
    def __init__(self, shape: str, count: int, seed: int, folder: Path) -> None:
        random = np.random.default_rng(seed)
        both = SHAPES[shape](random, 2 * count)
        along = both @ random.normal(size=both.shape[1])
        truth = np.sin(2 * along / along.std())
        self.points, self.queries, self.truth = both[:count], both[count:], truth[count:]
        self.values = truth[:LABELS] + 0.05 * random.normal(size=LABELS)
        self.cloud, self.new, self.bare, self.out = (folder / f"{name}.npy" for name in "abcd")
        self.model, self.trial = folder / "model", folder / "trial"
        column = np.r_[self.values, np.full(count - LABELS, np.nan)]
        np.save(self.cloud, np.column_stack([self.points, column]))
        np.save(self.new, self.queries)
        np.save(self.bare, self.points)
        self.target = ["--target", f"col{both.shape[1]}"]
        harness.heatfold("fit", self.cloud, *self.target, "-o", self.model).checked()
        self.fitted = heatfold.load(self.model)

    def fit(self, **options: str) -> Feature:
        flags = [word for name, value in options.items() for word in (f"--{name}", value)]
        regressor = heatfold.SpectralRegressor().set_params(**options)
        labelled, rest = self.points[:LABELS], self.points[LABELS:]
        return Feature(
            ["fit", self.cloud, *self.target, *flags, "-o", self.trial],
            partial(regressor.fit, labelled, self.values, unlabeled=rest),
        )

    def predict(self, method: str, *flags: str, **options: bool) -> Feature:
        return Feature(
            ["predict", self.model, self.new, *flags, "-o", self.out],
            partial(getattr(self.fitted, method), self.queries, **options),
        )

    def test_error(self) -> float:
        harness.heatfold("predict", self.trial, self.new, "-o", self.out)
        return float(np.sqrt(np.mean((np.load(self.out)[:, -1] - self.truth) ** 2)))

    def features(self) -> dict[str, Feature]:
        points = self.points
        laplacian = partial(heatfold.Laplacian, points)
        flow = ["diffuse", self.bare, "--source", 0, "--time", 0.01, "-o", self.out]
        return {
            "read": Feature(python=partial(heatfold.read_points, self.bare)),
            "neighbours": Feature(),
            "laplacian": Feature(["spectrum", self.bare, "--modes", 1], laplacian),
            "eigenpairs": Feature(
                ["spectrum", self.bare], partial(heatfold.learn_spectrum, points)
            ),
            "refinement": Feature(
                ["spectrum", self.bare, "--modes", 50, "--refine"],
                lambda: heatfold.refine_spectrum(laplacian(), 50),
            ),
            **{f"fit {kernel}": self.fit(kernel=kernel) for kernel in KERNELS},
            **{f"filter {name}": self.fit(kernel="heat", filter=name) for name in FILTERS},
            "predict": self.predict("predict"),
            "gradient": self.predict("gradient", "--gradient"),
            "laplacian of a fit": self.predict("laplacian", "--laplacian"),
            "error bars": self.predict("predict", "--std", return_std=True),
            "diffusion": Feature(
                flow, lambda: heatfold.heat_flow(laplacian(), points[:, :1], 0.01)
            ),
            "rates": Feature(["rates", "sphere"], heatfold.rate_study),
            "save": Feature(python=partial(self.fitted.save, self.trial)),
            "load": Feature(python=partial(heatfold.load, self.model)),
        }


def seconds_of(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def report(problem: Problem, wanted: list[str], threads: int) -> None:
    features = {name: f for name, f in problem.features().items() if not wanted or name in wanted}
    program = harness.PROGRAM.with_name("heatfold_stages")
    stages = harness.measure(
        [program, problem.cloud, problem.new, problem.model, *features], threads
    )
    in_cpp = dict(line.split("\t") for line in stages.output.splitlines())
    harness.print_header("feature", "C++", "Python", "shell", "shell MB", "test RMSE")
    for name, feature in features.items():
        cells: list[object] = [
            float(in_cpp[name]),
            seconds_of(feature.python) if feature.python else "",
        ]
        if feature.shell:
            run = harness.heatfold(*feature.shell, threads=threads)
            cells += [run.seconds if run.status == 0 else run.errors, round(run.megabytes)]
            cells += [problem.test_error()] if feature.shell[0] == "fit" else []
        harness.print_row(name, *cells, *[""] * (5 - len(cells)))
    if problem.points.shape[1] <= 4:
        query = partial(cKDTree(problem.points).query, problem.queries, 20, workers=threads)
        harness.print_row("peer: cKDTree.query, 20 neighbours", "", seconds_of(query), "", "", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", help="by default, all")
    parser.add_argument("--shapes", default=",".join(SHAPES))
    parser.add_argument("--points", default="10000,100000", help="a fifth of these for 784d")
    parser.add_argument("--seed", type=int, default=int(time.time()))
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    heatfold.set_threads(options.threads)
    warnings.simplefilter("ignore", heatfold.HeatfoldWarning)
    for shape in options.shapes.split(","):
        for points in options.points.split(","):
            count = int(points) // (5 if shape == "784d" else 1)
            print(f"\n{shape}, {count} points, seed {options.seed}; seconds")
            with tempfile.TemporaryDirectory() as folder:
                report(
                    Problem(shape, count, options.seed, Path(folder)),
                    options.features,
                    options.threads,
                )


if __name__ == "__main__":
    main()
