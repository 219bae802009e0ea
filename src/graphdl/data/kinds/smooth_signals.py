"""The smooth signals on random geometric graphs of the SDL paper, section 3.1."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from graphdl.data.dataset import Dataset, Problem
from graphdl.data.kinds.base import DataKind, Request

_BLOCK = 2048


class Data(DataKind):
    holds = "signals"
    generated = True

    n_nodes: Annotated[int, Field(ge=2)]
    signals_per_node: PositiveInt = 10
    side: PositiveFloat
    sigma: PositiveFloat
    radius: PositiveFloat | None = None
    smoothing: PositiveFloat
    dtype: Literal["float32", "float64"] = "float64"

    def size(self) -> tuple[int, int]:
        return self.n_nodes * self.signals_per_node, self.n_nodes

    def own_graph(self) -> dict[str, object]:
        # SDL writes 2σ² where GDLR's eq. 6 has σ².
        return {"kind": "gaussian", "sigma": self.sigma * 2**0.5, "threshold": self.radius}

    def make(self, request: Request) -> Dataset:
        schema = {"kind": "signals", "nodes": [str(index + 1) for index in range(self.n_nodes)]}
        return Dataset([self.problem(rng) for rng in request.generators()], schema)

    def problem(self, rng: np.random.Generator) -> Problem:
        """Unit-norm signals (I + λL)⁻¹ y₀ of eq. 2, with the coordinates of their nodes."""
        from scipy import linalg

        from graphdl import gaussian_graph, laplacian

        coordinates = rng.uniform(0, self.side, (self.n_nodes, 2))
        graph = gaussian_graph(coordinates, self.own_graph()["sigma"], self.radius)
        system = self.smoothing * laplacian(graph).toarray()
        system[np.diag_indices(self.n_nodes)] += 1
        # Products of the faintest weights are subnormal, which makes the inverse very slow.
        system[np.abs(system) < 1e-30] = 0
        smoother = linalg.inv(system, overwrite_a=True).astype(self.dtype)
        signals = np.empty(self.size(), self.dtype)
        for start in range(0, len(signals), _BLOCK):
            block = signals[start : start + _BLOCK]
            np.matmul(rng.standard_normal(block.shape, dtype=signals.dtype), smoother, out=block)
            block /= np.linalg.norm(block, axis=1, keepdims=True)
        return Problem(signals, coordinates=coordinates)
