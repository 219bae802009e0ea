"""What the stages over all experiments share."""

import shutil
from pathlib import Path

from graphdl.atomic import atomic_path
from graphdl.study.job import Settings


def summary_paths(settings: Settings) -> list[Path]:
    """The summaries of the experiments that were run."""
    return [
        Path(settings["results"], "summaries", f"{name}.npz") for name in settings["experiments"]
    ]


def copy_whole(source: Path, destination: Path) -> None:
    """Copy a file so that the copy is never seen half written."""
    with atomic_path(destination) as temporary:
        shutil.copyfile(source, temporary)


def note_not_run(reasons: dict[str, str], folder: Path) -> list[Path]:
    """Say in a folder of results which experiments are missing from it, if any."""
    if not reasons:
        return []
    path = folder / "NOT_RUN.txt"
    with atomic_path(path) as temporary:
        lines = [f"{name} was not run: {reason}\n" for name, reason in reasons.items()]
        temporary.write_text("".join(lines), encoding="utf-8")
    return [path]
