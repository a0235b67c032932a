"""What Python adds to the library's time on 100,000 points, and the time of a one-point predict.

The library's time is taken inside the very call that is timed, so that its noise cancels.
"""

import statistics
import time
import timeit
from collections.abc import Callable
from typing import Any
from unittest import mock

import numpy as np

import heatfold
from heatfold import _core


def overhead(name: str, call: Callable[[], object], owner: object, entry: str) -> None:
    """Time `call`, and within it the library function `entry` of `owner`."""
    function = getattr(owner, entry)
    inside: list[float] = []

    def timed(*arguments: Any, **keywords: Any) -> Any:
        start = time.perf_counter()
        result = function(*arguments, **keywords)
        inside.append(time.perf_counter() - start)
        return result

    with mock.patch.object(owner, entry, timed):
        whole = timeit.repeat(call, number=1, repeat=5)
    share = statistics.median(total / part - 1 for total, part in zip(whole, inside, strict=True))
    print(f"{name:10} library {statistics.median(inside):.3f} s, Python adds {share:.2%}")


def main() -> None:
    cloud = heatfold.sample("sphere", 100_000)
    X = cloud[:1000]
    y = np.sin(3 * X[:, 0]) + np.random.default_rng(0).normal(0, 0.1, len(X))
    model = heatfold.SpectralRegressor(kernel="heat")
    overhead("fit", lambda: model.fit(X, y, unlabeled=cloud[1000:]), _core, "fit")
    queries = heatfold.sample("sphere", 100_000, seed=1)
    overhead("predict", lambda: model.predict(queries), _core.Model, "evaluate")
    overhead("gradient", lambda: model.gradient(queries), _core.Model, "evaluate")

    rows = iter(queries[:, None])
    times = timeit.repeat(lambda: model.predict(next(rows)), number=1, repeat=5000)
    print(f"one point  {statistics.median(times) * 1e6:.0f} µs (median, a new point each time)")


if __name__ == "__main__":
    main()
