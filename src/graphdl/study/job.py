"""What every script of the workflow does: take its order, call its stage, write the result."""

import gc
import json
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from graphdl.archive import read_archive, write_archive
from graphdl.errors import InputError
from graphdl.study.identity import code_hash, module_file
from graphdl.study.receipts import write_receipt

Settings = dict[str, Any]


class Inputs:
    """A job's input artifacts by role, each read when it is first needed."""

    def __init__(self, paths: dict[str, str]) -> None:
        self.paths = paths
        self._values: dict[str, Any] = {}

    def __contains__(self, role: str) -> bool:
        return role in self.paths

    def __getitem__(self, role: str) -> Any:
        path = self.paths[role]
        if path not in self._values:
            self._values[path] = read_archive(path)
        return self._values[path]

    def numbered(self, prefix: str) -> list[Any]:
        """The artifacts of the roles prefix000, prefix001 and so on."""
        return [self[role] for role in sorted(self.paths) if role.startswith(prefix)]


def locate(dotted: str) -> Any:
    """The function or class at a path within the package."""
    module, _, name = dotted.rpartition(".")
    return getattr(import_module(f"graphdl.{module}"), name)


def _import_for_good(modules: list[str]) -> None:
    """Spare the garbage collector the libraries' objects, which costs a short job a fifth."""
    gc.disable()
    for module in modules:
        import_module(f"graphdl.{module}")
    gc.freeze()
    gc.enable()


def run_job(stage: Callable[[Settings, Inputs], Any], *, publishes: bool = False) -> None:
    """Run a stage on the order in the script's argument.

    A stage that publishes writes named files and returns its receipt; any other returns its
    artifact.
    """
    order = json.loads(sys.argv[1])
    try:
        _import_for_good(order["modules"])
        if code_hash(Path(sys.argv[0]), *map(module_file, order["modules"])) != order["code"]:
            raise InputError("the code was edited after this run was planned; run it again")
        result = stage(order["settings"], Inputs(order["inputs"]))
        if publishes:
            write_receipt(order["path"], result, order["identity"], order["settings"]["study"])
        else:
            write_archive(result, order["path"])
    except (InputError, OSError) as error:
        print(f"Error: {error}", flush=True)  # the terminal; stderr is the job's log
        sys.exit(f"Error: {error}")
    gc.freeze()
    print(f"Done in {time.process_time():.1f} s of CPU time", file=sys.stderr)
