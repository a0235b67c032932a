"""The tests use the package and the programs of a build folder, which HEATFOLD_BUILD names."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import heatfold

os.environ["MPLBACKEND"] = "agg"


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def build(root):
    return Path(os.environ.get("HEATFOLD_BUILD", root / "build"))


@pytest.fixture
def command(build, tmp_path, monkeypatch):
    """Runs the program in an empty working folder, and returns its JSON."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        line = [build / "heatfold", *map(str, words), "--json"]
        return json.loads(subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout)

    return run


@pytest.fixture(scope="session")
def cloud():
    return heatfold.sample("sphere", 3000, seed=1)


@pytest.fixture(scope="session")
def queries():
    return heatfold.sample("sphere", 200, seed=2)


@pytest.fixture(scope="session")
def spectrum(cloud):
    return heatfold.learn_spectrum(cloud, 36)


@pytest.fixture(scope="session")
def labelled(cloud):
    """Noisy values of the harmonic xy."""
    X = cloud[:300]
    return X, X[:, 0] * X[:, 1] + np.random.default_rng(0).normal(0, 0.02, len(X))


@pytest.fixture(scope="session")
def regressor(cloud, labelled):
    return heatfold.SpectralRegressor().fit(*labelled, unlabeled=cloud[300:])
