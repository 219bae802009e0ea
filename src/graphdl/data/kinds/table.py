"""A table with a column to predict."""

from pathlib import Path
from typing import Any

from graphdl.data.dataset import Dataset, Problem
from graphdl.data.kinds.base import Request
from graphdl.data.kinds.files import FileData


class Data(FileData):
    holds = "table"

    target: str | int

    def size(self) -> tuple[int, int]:
        return self.shape or self._read(Path()).features.shape

    def make(self, request: Request) -> Dataset:
        table = self._read(request.folder)
        # Whoever names a group has said how the rows are to be split.
        times = table.times if self.time_series and self.group is None else None
        problem = Problem(table.features, table.target, {"auto": table.groups}, times=times)
        return Dataset([problem], table.schema, table.notes, self.checksums(request.folder))

    def _read(self, folder: Path) -> Any:
        from graphdl.data.tables import read_table

        paths = [folder / name for name in self.files]
        return read_table(paths, target=self.target, **self.options())
