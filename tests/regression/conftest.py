import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

# Each table's file, its reader, and the column of its target, after which the others are dropped.
TABLES = {
    "energy": ("energy/ENB2012_data.xlsx", lambda path: read_workbook(path)[:768], 8),
    "concrete": ("tables/Concrete_Data.xls", lambda path: read_workbook(path), 8),
    "airfoil": ("tables/airfoil_self_noise.dat", np.loadtxt, 5),
    "wine": ("tables/winequality-red.csv", lambda path: pd.read_csv(path, sep=";").to_numpy(), 11),
    "naval": ("tables/naval.txt", np.loadtxt, 16),
}


def read_workbook(path):
    return pd.read_excel(path, engine="calamine").to_numpy(float)


@pytest.fixture
def real_table():
    """A function that gives a table's features with the target last, or skips the test."""

    def load(name):
        file, read, target = TABLES[name]
        folder = os.environ.get("GRAPHDL_DATA")
        if not folder or not Path(folder, file).exists():
            pytest.skip(f"GRAPHDL_DATA has no {file}")
        return read(Path(folder, file))[:, : target + 1]

    return load


@pytest.fixture
def real_split(real_table):
    """A function that gives a table's X, y, test X and test y."""

    def split(name, seed=0):
        table = np.random.default_rng(seed).permutation(real_table(name))
        test, train = np.split(table, [round(len(table) / 10)])
        return train[:, :-1], train[:, -1], test[:, :-1], test[:, -1]

    return split


@pytest.fixture
def table():
    """A function that gives correlated features and a noisy, slightly curved target."""

    def make(n_rows=60, n_features=5, seed=0):
        rng = np.random.default_rng(seed)
        X = rng.uniform(size=(n_rows, n_features))
        X[:, 1] += X[:, 0] / 2
        y = X @ rng.normal(size=n_features) + np.sin(3 * X[:, 0]) + 0.05 * rng.normal(size=n_rows)
        return X, y

    return make
