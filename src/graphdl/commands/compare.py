"""Turning a user's files into the config of a study."""

import hashlib
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from graphdl.atomic import atomic_path
from graphdl.commands.output import refuse_overwriting
from graphdl.commands.request import DataRequest
from graphdl.errors import InputError
from graphdl.study.own_data import name_from_stem, study_config


def prepare_study(
    request: DataRequest, name: str | None, methods: Sequence[str], quick: bool, unordered: bool
) -> tuple[Path, list[str]]:
    """Check the files and write `<name>.yaml`. Return its path, and lines for the user."""
    name = name_from_stem(request.files[0].stem) if name is None else name
    data, lines = request.check()
    if unordered and data["kind"] == "signals":
        data["time_series"] = False
    chosen = [method for given in methods for method in given.replace(",", " ").split()]
    config = study_config(name, data, chosen, quick)
    path = Path(f"{name}.yaml")
    for output in (path, *(Path("results", kind, f"{name}.csv") for kind in ("tables", "scores"))):
        refuse_overwriting(output, request.inputs)
    _write_config(config, path)
    return path, [*lines, f"Wrote {path}. To repeat or edit the study: {_rerun_command(path)}"]


def _rerun_command(path: Path) -> str:
    return shlex.join(["graphdl", "run", "--configfile", str(path), "--cores", "all"])


def _stamp(body: bytes) -> bytes:
    """A first line that shows whether the rest is still as it was written."""
    digest = hashlib.sha256(body).hexdigest()[:12]
    return (
        f"# Written by graphdl compare, which never replaces it once edited ({digest}).\n".encode()
    )


def _write_config(config: dict[str, Any], path: Path) -> None:
    if path.is_file():
        old = path.read_bytes()
        if not old.startswith(_stamp(old.partition(b"\n")[2])):
            raise InputError(
                f"{path} has been edited, or is not from graphdl compare; choose another --name, "
                f"delete it, or run it as it is: {_rerun_command(path)}"
            )
    body = yaml.safe_dump(config, sort_keys=False, allow_unicode=True, encoding="utf-8")
    with atomic_path(path) as temporary:
        temporary.write_bytes(_stamp(body) + body)
