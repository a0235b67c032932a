"""The default fit against scikit-learn's Gaussian process: real_data.py FOLDER [--splits N].

FOLDER has a folder for each set, with train.csv (column y, empty where unlabelled) and test.csv.
Split 0 is the files' own. Each further one deals the rows whose y is known afresh into labels and
test rows, in the same numbers. Times are of split 0: the whole command, and the peer's fit alone.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from harness import fit_and_predict
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel


def coordinates(table: pd.DataFrame) -> np.ndarray:
    if "lat" not in table:
        return np.asarray(table.drop(columns="y"))
    lat, lon = np.radians(table["lat"]), np.radians(table["lon"])
    return np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def split(folder: Path, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    train, test = pd.read_csv(folder / "train.csv"), pd.read_csv(folder / "test.csv")
    if seed == 0:
        return train, test
    rows = pd.concat([train, test], ignore_index=True)
    tested = rows.dropna().sample(len(test), random_state=seed)
    return rows.drop(tested.index), tested


def rmse(errors: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))


def heatfold(train: pd.DataFrame, test: pd.DataFrame) -> dict[str, float]:
    fit, result = fit_and_predict(train, test, "y")
    errors = np.asarray(result["prediction"] - result["y"])
    covered = float(np.mean(np.abs(errors) < 1.96 * result["std"]))
    return {"rmse": rmse(errors), "coverage": covered, "seconds": fit.seconds}


def gaussian_process(train: pd.DataFrame, test: pd.DataFrame) -> dict[str, float]:
    """Constant × Matérn 3/2 + white noise, from three starts, on points of unit spread."""
    labelled = train.dropna()
    points = coordinates(labelled)
    spread = np.sqrt(points.var(axis=0).sum())
    kernel = ConstantKernel() * Matern(nu=1.5) + WhiteKernel()
    peer = GaussianProcessRegressor(
        kernel, normalize_y=True, n_restarts_optimizer=2, random_state=0
    )
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        peer.fit(points / spread, labelled["y"])
    seconds = time.perf_counter() - start
    errors = peer.predict(coordinates(test) / spread) - np.asarray(test["y"])
    return {"peer rmse": rmse(errors), "peer seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--splits", type=int, default=1)
    arguments = parser.parse_args()
    table = {}
    for folder in sorted(path.parent for path in arguments.folder.glob("*/train.csv")):
        splits = (split(folder, seed) for seed in range(arguments.splits))
        runs = pd.DataFrame(heatfold(*files) | gaussian_process(*files) for files in splits)
        ratios = runs["rmse"] / runs["peer rmse"]
        table[folder.name] = {**runs.iloc[0], "mean ratio": ratios.mean(), "worst": ratios.max()}
    print(pd.DataFrame(table).T.to_string(float_format="{:.4g}".format))


if __name__ == "__main__":
    main()
