"""Whole commands beside one search of SciPy's, by thread count: jobs.py [JOB ...] [--threads 1,2].

A search is a cKDTree of 10⁶ points of a sphere, built and queried for 20 neighbours of each.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import clouds
import numpy as np
import pandas as pd
from harness import heatfold, print_header, print_row
from scipy.spatial import cKDTree

TARGETS = ",".join(f"t{k}" for k in range(50))
# Each @name is a file of the working folder. A job may need the model of the one before it.
JOBS = {
    "fit, 10⁶ labels": "fit @labelled.npy --target col3 -o @model",
    "fit, 1,000 labels on 10⁵ points": "fit @few.npy --target col3 -o @model",
    "values, gradients and std at 10⁶": "predict @model @cloud.npy --gradient --std -o @out.npy",
    "suggest 100 of 10⁵": "suggest @model @pool.npy --count 100 -o @out.csv",
    "heat flow, 10⁶": "diffuse @cloud.npy --source 0 --time 0.01 -o @out.npy",
    "geodesic, 10⁶": "geodesic @cloud.npy --source 0 -o @out.npy",
    "100 modes, 10⁶": "spectrum @cloud.npy --modes 100",
    "fit, 5,000 gradients": "fit @sites.csv --target t --coords x,y --gradients u,v -o @model",
    "fit, 5,000 vectors": "fit @sites.csv --target u,v --coords x,y --vector -o @model",
    "fit, 5,000 counts": "fit @sites.csv --target n --coords x,y --likelihood poisson -o @model",
    "fit, 50 targets, same gaps": f"fit @same.csv --target {TARGETS} --coords x,y -o @model",
    "fit, 50 targets, own gaps": f"fit @own.csv --target {TARGETS} --coords x,y -o @model",
    "fit, 5,000 in a domain": "fit @sites.csv --target t --coords x,y --domain @box.json -o @model",
}


def write_inputs(folder: Path, random: np.random.Generator) -> np.ndarray:
    cloud = clouds.sphere(random, 10**6)
    values = np.sin(3 * cloud[:, 0]) + np.abs(cloud[:, 1]) + 0.05 * random.normal(size=10**6)
    labelled = np.column_stack([cloud, values])
    np.save(folder / "cloud.npy", cloud)
    np.save(folder / "pool.npy", cloud[: 10**5])
    np.save(folder / "labelled.npy", labelled)
    labelled[1000:, 3] = np.nan
    np.save(folder / "few.npy", labelled[: 10**5])

    x, y = random.random((2, 5000))
    exact = {"t": np.sin(9 * x * y), "u": 9 * y * np.cos(9 * x * y), "v": 9 * x * np.cos(9 * x * y)}
    noisy = {name: column + 0.1 * random.normal(size=5000) for name, column in exact.items()}
    counts = random.poisson(np.exp(1 + exact["t"]))
    pd.DataFrame({"x": x, "y": y, "n": counts} | noisy).to_csv(folder / "sites.csv", index=False)
    waves = np.sin(np.column_stack([x, y]) @ random.normal(0, 4, (2, 50)))
    waves += 0.1 * random.normal(size=waves.shape)
    for name, columns in (("same", 1), ("own", 50)):
        labels = np.where(random.random((5000, columns)) < 0.1, waves, np.nan)
        table = pd.DataFrame(labels, columns=TARGETS.split(",")).assign(x=x, y=y)
        table.to_csv(folder / f"{name}.csv", index=False)
    square = [[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]
    (folder / "box.json").write_text(json.dumps({"type": "Polygon", "coordinates": [square]}))
    return cloud


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help="words that their names hold; by default, all")
    parser.add_argument("--threads", default="1,2", help="the last is set beside the search")
    parser.add_argument("--seed", type=int, default=int(time.time()))
    arguments = parser.parse_args()
    threads = [int(count) for count in arguments.threads.split(",")]
    with tempfile.TemporaryDirectory() as name:
        cloud = write_inputs(Path(name), np.random.default_rng(arguments.seed))
        start = time.perf_counter()
        cKDTree(cloud).query(cloud, 20, workers=threads[-1])
        search = time.perf_counter() - start
        print(f"Seed {arguments.seed}. A search takes {search:.2f} s.")
        print_header("job", *(f"s on {count}" for count in threads), "gain", "searches", "MB")
        for job, line in JOBS.items():
            if arguments.jobs and not any(word in job for word in arguments.jobs):
                continue
            words = [word.replace("@", f"{name}/") for word in line.split()]
            runs = [heatfold(*words, threads=count).checked() for count in threads]
            times = [run.seconds for run in runs]
            print_row(job, *times, times[0] / times[-1], times[-1] / search, runs[-1].megabytes)


if __name__ == "__main__":
    main()
