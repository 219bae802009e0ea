"""Copy results from the cache to their public names, and take back those that are out of date.

Whatever is published is first cached in a bundle: a zip file of public files, named by its id.
"""

import os
import shutil
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from graphdl.atomic import atomic_path
from graphdl.errors import InputError

# A file's text, or a function that writes the file at the path that it is given.
Content = str | Callable[[Path], object]
# A bundle may also hold, under this name, lines to print at the end of a run.
CLOSING_TEXT = ".closing-text"


def write_bundle(files: dict[str, Content], path: str) -> None:
    """Store files under their names relative to the results folder."""
    with atomic_path(path) as temporary, ZipFile(temporary, "w") as bundle:
        for name, content in files.items():
            if isinstance(content, str):
                bundle.writestr(name, content)
                continue
            scratch = temporary.with_suffix(f".member{Path(name).suffix}")
            try:
                content(scratch)
                bundle.write(scratch, name)
            finally:
                scratch.unlink(missing_ok=True)


def read_text(bundle: str | Path, name: str) -> str:
    """One text file of a bundle, or no text if it has none of that name."""
    with ZipFile(bundle) as opened:
        return opened.read(name).decode() if name in opened.namelist() else ""


def publish(bundles: Iterable[str], results: str, outputs: Iterable[str]) -> None:
    """Copy each of these public files out of the bundle that has it."""
    wanted = set(map(Path, outputs))
    for path in bundles:
        with ZipFile(path) as bundle:
            for name in filter(lambda name: Path(results, name) in wanted, bundle.namelist()):
                with atomic_path(Path(results, name)) as temporary, temporary.open("wb") as copy:
                    shutil.copyfileobj(bundle.open(name), copy)


class PublicFolder:
    """The results folder, as one study sees it. Files are told apart by their content."""

    def __init__(self, results: str, studies: str, study: str) -> None:
        self._results, self._studies, self._study = Path(results), Path(studies), study
        self._checksums: dict[tuple[Path, int], int] = {}

    def shows(self, bundle: str, names: Iterable[str]) -> bool:
        """Whether these public files are the bundle's."""
        return Path(bundle).exists() and set(names) <= self._published_from(Path(bundle))

    def mark_outdated(self, names: list[str]) -> None:
        """Give public files an ancient time, from which Snakemake sees that they are stale."""
        present = {name for name in names if (self._results / name).exists()}
        models = {name for name in present if name.startswith("models/")}
        if models and (models := models - self._published_by(self._study)):
            for other in self._studies.glob("*"):
                for name in sorted(models & self._published_by(other.name)):
                    raise InputError(
                        f"{self._results / name} belongs to the study {other.name}; "
                        "rename the experiment, or set another `results` folder"
                    )
        for name in present:
            os.utime(self._results / name, (1, 1))

    def withdraw_all_but(self, current: Iterable[str]) -> None:
        """Remove this study's public files, except those that come from the current bundles."""
        stale = self._published_by(self._study)
        for bundle in filter(Path.exists, map(Path, current)):
            stale -= self._published_from(bundle)
        for path in (self._results / name for name in stale):
            path.unlink()
            if not any(path.parent.iterdir()):
                path.parent.rmdir()

    def _published_by(self, study: str) -> set[str]:
        bundles = (self._studies / study).glob("**/[!.]*.zip")
        return {name for bundle in bundles for name in self._published_from(bundle)}

    def _published_from(self, bundle: Path) -> set[str]:
        with ZipFile(bundle) as opened:
            return {member.filename for member in opened.infolist() if self._is_public(member)}

    def _is_public(self, member: ZipInfo) -> bool:
        path = self._results / member.filename
        if not path.is_file() or path.stat().st_size != member.file_size:
            return False
        key = path, path.stat().st_ctime_ns
        if key not in self._checksums:
            checksum = 0
            with path.open("rb") as file:
                while block := file.read(2**20):
                    checksum = zlib.crc32(block, checksum)
            self._checksums[key] = checksum
        return self._checksums[key] == member.CRC
