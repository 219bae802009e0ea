"""What tables and signals in files share."""

from dataclasses import fields
from pathlib import Path
from typing import Any, Self

from pydantic import PositiveInt, create_model, model_validator

from graphdl.cache.identity import file_checksum
from graphdl.data.kinds.base import DataKind
from graphdl.data.options import ReadOptions
from graphdl.data.sources import SOURCES

SHIPPED = "weather"

_OPTIONS: dict[str, Any] = {
    option.name: (option.type, option.default) for option in fields(ReadOptions)
}
_WithOptions: Any = create_model("WithOptions", __base__=DataKind, **_OPTIONS)


class FileData(_WithOptions):
    """Files of a user's, or of a published data set. The readers' options are keys too."""

    source: str | None = None
    files: list[str] = []
    shape: tuple[PositiveInt, PositiveInt] | None = None
    time_series: bool = True

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.options()
        if self.source is None and not self.files:
            raise ValueError("name at least one file in `files`")
        if self.source not in (None, SHIPPED, *SOURCES):
            raise ValueError(f"source {self.source!r} is none of {SHIPPED}, {', '.join(SOURCES)}")
        if self.source and not self.shape:
            raise ValueError("a published data set must state its `shape`")
        if self.source in SOURCES:
            known = [file.path for file in SOURCES[self.source]]
            self.files = self.files or [name for name in known if name not in self.beside()]
            for name in sorted({*self.files, *self.beside()} - {*known}):
                raise ValueError(f"{self.source} has no file {name!r}")
        return self

    def beside(self) -> list[str]:
        """The files that describe the nodes."""
        return []

    def options(self) -> dict[str, Any]:
        """The keywords for a reader."""
        return ReadOptions(**{name: getattr(self, name) for name in _OPTIONS}).given()

    def download(self) -> str | None:
        return self.source if self.source in SOURCES else None

    def checksums(self, folder: Path) -> dict[str, str]:
        if self.source in SOURCES:
            return {file.path: file.sha256 for file in SOURCES[self.source]}
        return {name: file_checksum(folder / name) for name in [*self.files, *self.beside()]}
