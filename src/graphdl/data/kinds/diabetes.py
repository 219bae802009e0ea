"""The diabetes table that scikit-learn ships, in its original units."""

from graphdl.data.dataset import Dataset, Problem
from graphdl.data.kinds.base import DataKind, Request


class Data(DataKind):
    holds = "table"

    def size(self) -> tuple[int, int]:
        return 442, 10

    def make(self, request: Request) -> Dataset:
        from sklearn.datasets import load_diabetes

        bunch = load_diabetes(scaled=False)
        schema = {"kind": "table", "target": "progression", "features": list(bunch.feature_names)}
        return Dataset([Problem(bunch.data, bunch.target)], schema)
