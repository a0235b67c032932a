"""Check the readers on files that other programs wrote: formats.py FOLDER [PROGRAM].

FOLDER/expected.tsv has the columns file, points, centroid and extra_columns(name=mean).
"""

import csv
import io
import math
import statistics
import subprocess
import sys
from pathlib import Path


def differences(expected: dict[str, str], rows: list[dict[str, str]]) -> list[str]:
    if len(rows) != int(expected["points"]):
        return [f"{len(rows)} points, not {expected['points']}"]
    extras = [pair.split("=") for pair in expected["extra_columns(name=mean)"].split(",") if pair]
    found = []
    for name, mean in [*zip("xyz", expected["centroid"].split(","), strict=True), *extras]:
        values = [float(row[name]) for row in rows]
        # Means are given to 9 digits, and some were taken after rounding text to single precision.
        tolerance = 1e-8 * max(map(abs, values))
        if not math.isclose(statistics.fmean(values), float(mean), abs_tol=tolerance):
            found.append(f"{name} has mean {statistics.fmean(values)}, not {mean}")
    return found


def main(folder: Path, program: str = "build/heatfold") -> bool:
    passed = True
    with (folder / "expected.tsv").open() as table:
        for expected in csv.DictReader(table, delimiter="\t"):
            command = [program, "convert", str(folder / expected["file"]), "-o", "-", "--quiet"]
            text = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
            found = differences(expected, list(csv.DictReader(io.StringIO(text))))
            print(f"{expected['file']:20}", "; ".join(found) or "ok")
            passed = passed and not found
    return passed


if __name__ == "__main__":
    sys.exit(0 if main(Path(sys.argv[1]), *sys.argv[2:]) else 1)
