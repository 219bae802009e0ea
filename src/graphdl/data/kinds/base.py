"""What a kind of data declares."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np

from graphdl.data.dataset import Dataset
from graphdl.sections import Section
from graphdl.seeds import stream

Content = Literal["table", "signals", "benchmark"]


@dataclass(frozen=True)
class Request:
    """What the workflow tells `make`."""

    folder: Path  # that the names of files are relative to
    seed: int | None = None  # for generated data
    repeats: int = 1

    def generators(self) -> list[np.random.Generator]:
        """The random numbers of each repeat's problem."""
        assert self.seed is not None
        return [stream(self.seed, "problem", index) for index in range(self.repeats)]


class DataKind(Section):
    """The fields are the keys of an experiment's `data`."""

    kind: str
    holds: ClassVar[Content]
    generated: ClassVar[bool] = False  # each repeat then has a problem of its own

    def size(self) -> tuple[int, int]:
        """Rows, and features or nodes. They set defaults, limits and a job's resources."""
        raise NotImplementedError

    def make(self, request: Request) -> Dataset:
        """Read or generate the data."""
        raise NotImplementedError

    def download(self) -> str | None:
        """The published data set that must be fetched first."""
        return None

    def checksums(self, folder: Path) -> dict[str, str]:
        """The SHA-256 of each file that is read."""
        return {}

    def own_graph(self) -> dict[str, object]:
        """The keys of `graph` that `kind: auto` stands for."""
        return {}

    def is_time_series(self) -> bool:
        """Whether methods that use time apply."""
        return False
