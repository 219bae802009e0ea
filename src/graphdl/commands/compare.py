"""Turning a user's files into the config of a study."""

import re
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from graphdl.commands.output import refuse_overwriting
from graphdl.commands.request import DataRequest
from graphdl.commands.run import LOCKS
from graphdl.commands.studies import name_from_stem, rerun_command, study_config, write_config
from graphdl.errors import InputError
from graphdl.experiments.config import NAME_PATTERN
from graphdl.experiments.loading import load_config


def prepare_study(
    request: DataRequest, name: str | None, methods: Sequence[str], quick: bool, unordered: bool
) -> tuple[Path, list[str]]:
    """Check the files and write `<name>.yaml`. Return its path, and lines for the user."""
    if name is None:
        name = name_from_stem(Path(request.files[0].name.removesuffix(".gz")).stem)
    if not re.fullmatch(NAME_PATTERN, name):
        raise InputError(
            f"cannot name a study {name!r}: use up to 80 letters, digits, '_', '.' and '-'"
        )
    data, lines = request.check()
    if unordered:
        data["time_series"] = False
        lines = [line for line in lines if "--unordered" not in line]
    chosen = [method for given in methods for method in given.replace(",", " ").split()]
    config = study_config(name, data, chosen, quick)
    load_config(config)
    path = Path(f"{name}.yaml")
    for output in (path, *(Path("results", kind, f"{name}.csv") for kind in ("tables", "scores"))):
        refuse_overwriting(output, request.inputs)
    with FileLock(LOCKS / "naming.lock"):  # Two commands at once may want one name.
        write_config(config, path)
    return path, [*lines, f"Wrote {path}. To repeat or edit the study: {rerun_command(path)}"]
