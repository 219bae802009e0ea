"""What every script of the workflow does around its own few lines."""

import gc
import json
import os
import sys
import time
import traceback
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from graphdl.cache import warm
from graphdl.errors import InputError

# The last line of the log of a job that failed starts with this.
FAILED = "Failed: "


class Job:
    """A context that logs, reports errors, and reads and writes artifacts.

    Entering it may move the script into a process that has the libraries loaded already, so a
    script imports its stage inside the `with` block.
    """

    def __init__(self, snakemake: Any) -> None:
        self.input, self.output, self.params = snakemake.input, snakemake.output, snakemake.params
        self._log = Path(snakemake.log[0])
        self._origin = self.params.get("origin", {})

    def __enter__(self) -> Self:
        status = warm.run_in_fork()
        if status is not None:
            if status == warm.KILLED:
                self._fail("the job was killed, perhaps for lack of memory")
            sys.exit(status)
        with self._log.open("wb") as log:
            os.dup2(log.fileno(), sys.stderr.fileno())
        sys.path += self._origin.get("import_from", [])
        gc.set_threshold(100_000)  # collecting the libraries' objects costs a short job a fifth
        return self

    def read(self, role: str) -> Any:
        """The one artifact that is named `role` in the rule's input, or None."""
        return next(iter(self.read_all(role)), None)

    def read_all(self, role: str) -> list[Any]:
        """The artifacts that are named `role` in the rule's input."""
        from graphdl.archive import read_archive

        return [read_archive(path) for path in self.input[role]]

    def write(self, value: Any, convert: Any = None) -> None:
        """Store the rule's first output."""
        from graphdl.archive import write_archive

        self._record_origin()
        write_archive(value, self.output[0], convert)

    def write_bundle(self, files: dict[str, Any]) -> None:
        """Store files under their public names, as the rule's output `bundle`."""
        from graphdl.cache.publishing import write_bundle

        self._record_origin()
        write_bundle(files, self.output.bundle)

    def _record_origin(self) -> None:
        """Put a readable note of what made the output beside it."""
        from graphdl.atomic import atomic_path
        from graphdl.cache.identity import file_checksum

        for path, checksum in self._origin["sources"].items():
            if file_checksum(path) != checksum:
                raise InputError(f"{path} was edited after this run began; run it again")
        note = self._origin["note"] | {"inputs": {k: list(v) for k, v in self.input.items()}}
        with atomic_path(Path(self.output[0]).with_suffix(".json")) as temporary:
            temporary.write_text(json.dumps(note, indent=1, ensure_ascii=False), encoding="utf-8")

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if error is None:
            where = ", in a fork of the warm process" if warm.IS_FORK in os.environ else ""
            print(f"Done in {time.process_time():.1f} s of CPU time{where}", file=sys.stderr)
            gc.freeze()
        elif isinstance(error, Exception):
            is_expected = isinstance(error, InputError | OSError)
            if not is_expected:
                traceback.print_exc()
            self._fail(str(error) if is_expected else f"{type(error).__name__}: {error}")
            sys.exit(1)

    def _fail(self, cause: str) -> None:
        cause = " ".join(cause.split())
        print(f"Error: {cause}", flush=True)
        with self._log.open("a", encoding="utf-8") as log:
            print(FAILED + cause, file=log)


def failure_in(log: str | Path) -> str | None:
    """The cause of failure with which a job's log ends, if it does."""
    lines = Path(log).read_text("utf-8", "replace").splitlines() if Path(log).exists() else []
    return lines[-1].removeprefix(FAILED) if lines and lines[-1].startswith(FAILED) else None
