"""The synthetic regression problems of the GDLR paper, section IV-A."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from graphdl.data.dataset import Dataset, Problem
from graphdl.data.kinds.base import DataKind, Request


class Data(DataKind):
    holds = "table"
    generated = True

    n_nodes: Annotated[int, Field(ge=10)]
    n_features: PositiveInt
    n_test: PositiveInt
    train_taus: Annotated[list[PositiveFloat], Field(min_length=1)]
    test_taus: Annotated[list[PositiveFloat], Field(min_length=1)]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.train_taus) != len(self.test_taus):
            raise ValueError("test_taus needs as many values as train_taus")
        if self.n_test > self.n_nodes:
            raise ValueError(f"n_test, {self.n_test}, is above n_nodes")
        return self

    def size(self) -> tuple[int, int]:
        return self.n_nodes + self.n_test, self.n_features

    def make(self, request: Request) -> Dataset:
        names = [f"x{index + 1}" for index in range(self.n_features)]
        schema = {"kind": "table", "target": "y", "features": names}
        return Dataset([self.problem(rng) for rng in request.generators()], schema)

    def problem(self, rng: np.random.Generator) -> Problem:
        """A training row for each node of a random sensor graph, and then the test rows."""
        from graphdl import fourier_basis, laplacian, sensor_graph

        weights, _ = sensor_graph(self.n_nodes, random_state=int(rng.integers(2**31)))
        fourier = fourier_basis(laplacian(weights))
        frequencies = fourier.eigenvalues / fourier.eigenvalues[-1]

        def heat_signals(taus: list[float]) -> np.ndarray:
            return fourier.inverse_transform(np.exp(-np.outer(taus, frequencies))).T

        atoms = rng.standard_normal((len(self.train_taus), self.n_features))
        regression_weights = rng.standard_normal(len(self.train_taus))
        test_nodes = rng.choice(self.n_nodes, self.n_test, replace=False)
        codes = np.vstack([heat_signals(self.train_taus), heat_signals(self.test_taus)[test_nodes]])
        test_rows = self.n_nodes + np.arange(self.n_test)
        # The last digits differ between processors, and would decide boosting's tied splits.
        target = np.round(codes @ regression_weights, 7)
        return Problem((codes @ atoms) ** 3, target, test_rows=test_rows)
