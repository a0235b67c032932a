"""Runs degenerate inputs with defaults, and checks each outcome: hard_clouds.py FOLDER.

FOLDER/cases.tsv has the columns name, outcome (ok, error or ok_or_error), components, eigenvalues
and rmse_max, and FOLDER/NAME holds train.csv and test.csv, whose target is y.
"""

import csv
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from clouds import eigenvalue_error
from harness import heatfold, print_header, print_row

MOST_EIGENVALUE_ERROR = 0.1


def check(case: dict[str, str], folder: Path, scratch: Path) -> bool:
    train, model, out = folder / "train.csv", scratch / "model", scratch / "out.csv"
    fit = heatfold("fit", train, "--target", "y", "-o", model)
    if fit.status != 0 or case["outcome"] == "error":
        passed = fit.status == 2 and case["outcome"] != "ok"
        message = fit.errors.strip().replace(str(folder), "")
        print_row(case["name"], "ok" if passed else "FAILED", "", "", "", message)
        return passed

    predicted = heatfold("predict", model, folder / "test.csv", "--gradient", "-o", out)
    table = pd.read_csv(out)
    rmse = float(np.sqrt(np.mean((table["prediction"] - table["y"]) ** 2)))
    passed = predicted.status == 0 and bool(np.isfinite(table).all(axis=None))
    passed = passed and rmse <= float(case["rmse_max"] or "inf")
    passed = passed and fit.summary["components"] == int(case["components"].split()[0])
    error: float | str = ""
    if case["eigenvalues"]:
        exact = np.array(case["eigenvalues"].split(","), float)
        coordinates = ",".join(fit.summary["coordinates"])
        spectrum = heatfold("spectrum", train, "--coords", coordinates, "--modes", len(exact))
        error = eigenvalue_error(np.array(spectrum.summary["eigenvalues"]), exact)
        passed = passed and error < MOST_EIGENVALUE_ERROR
    warnings = "; ".join(fit.summary["warnings"])
    print_row(case["name"], "ok" if passed else "FAILED", rmse, case["rmse_max"], error, warnings)
    return passed


def main(root: Path) -> bool:
    print_header("case", "result", "RMSE", "ceiling", "eigenvalue error", "message")
    with (root / "cases.tsv").open() as table, tempfile.TemporaryDirectory() as scratch:
        cases = csv.DictReader(table, delimiter="\t")
        results = [check(case, root / case["name"], Path(scratch)) for case in cases]
    print(f"\n{sum(results)} of {len(results)} cases are right")
    return all(results)


if __name__ == "__main__":
    sys.exit(0 if main(Path(sys.argv[1])) else 1)
