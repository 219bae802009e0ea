"""One case of a public benchmark of gap filling, which fixes the rows and the cells to score."""

from pathlib import Path
from typing import Self

import numpy as np
from pydantic import PositiveInt, model_validator

from graphdl.data.dataset import Dataset, Problem
from graphdl.data.kinds.base import DataKind, Request
from graphdl.data.sources import SOURCES


class Data(DataKind):
    holds = "benchmark"

    name: str
    case: str | None = None  # the first by default
    shape: tuple[PositiveInt, PositiveInt]

    @model_validator(mode="after")
    def _check(self) -> Self:
        from graphdl.data.gap_benchmarks import BENCHMARKS

        if self.name not in BENCHMARKS:
            raise ValueError(f"name {self.name!r} is none of {', '.join(BENCHMARKS)}")
        cases = BENCHMARKS[self.name].case_names
        if self.case not in (None, *cases):
            raise ValueError(f"case {self.case!r} is none of {', '.join(cases)}")
        return self

    def size(self) -> tuple[int, int]:
        return self.shape

    def is_time_series(self) -> bool:
        return True

    def download(self) -> str:
        return self.name.partition("_")[0]

    def checksums(self, folder: Path) -> dict[str, str]:
        return {file.path: file.sha256 for file in SOURCES[self.download()]}

    def make(self, request: Request) -> Dataset:
        from graphdl.data.gap_benchmarks import BENCHMARKS

        benchmark = BENCHMARKS[self.name]
        case = next(one for one in benchmark.cases(request.folder) if self.case in (None, one.name))
        rows = np.arange(len(case.train) + len(case.given))
        problem = Problem(
            np.vstack([case.train, case.given]),
            times=np.concatenate([case.train_times, case.times]),
            train_rows=rows[: len(case.train)],
            test_rows=rows[len(case.train) :],
            truth=np.where(case.scored, case.truth, np.nan),
            published={
                one.method: dict(zip(benchmark.metrics, one.figures[case.name], strict=True))
                for one in benchmark.published
            },
            coordinates=case.coordinates,
            metric="great_circle",
        )
        schema = {"kind": "signals", "nodes": [str(n + 1) for n in range(case.given.shape[1])]}
        notes = [f"The figures of {one.method}: {one.source}." for one in benchmark.published]
        return Dataset([problem], schema, notes, self.checksums(request.folder))
