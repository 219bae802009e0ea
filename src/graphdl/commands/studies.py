"""The config of a study of a user's files, and whose name it may take."""

import hashlib
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from graphdl.atomic import atomic_path
from graphdl.data.cells import key
from graphdl.errors import InputError


def name_from_stem(stem: str) -> str:
    """A study name for a file.

    >>> name_from_stem("sales 2026 (final)")
    'sales_2026_final'
    """
    return re.sub(r"[^\w.-]+", "_", stem).strip("_.-")[:80] or "study"


def study_config(
    name: str, data: dict[str, Any], methods: Sequence[str] = (), quick: bool = False
) -> dict[str, Any]:
    """The config of one study. Keys of `data` that are None are left out."""
    experiment: dict[str, Any] = {
        "data": {option: value for option, value in data.items() if value is not None},
        "defaults": "quick" if quick else "full",
        "refit": True,
    }
    if methods:
        experiment["methods"] = {chosen: {} for chosen in methods}
    # `study` must differ from the papers', whose tables would otherwise be cleared away.
    return {"study": f"own_{name}"[:80], "run": [name], "experiments": {name: experiment}}


def rerun_command(path: Path) -> str:
    return shlex.join(["graphdl", "run", "--configfile", str(path), "--cores", "all"])


def write_config(config: dict[str, Any], path: Path) -> None:
    """Write a study's config, unless that would lose a user's edits or another study's results."""
    name, models = path.stem, Path("results", "models", path.stem)
    if path.is_file():
        old = path.read_bytes()
        if not old.startswith(_stamp(old.partition(b"\n")[2])):
            raise InputError(
                f"{path} has been edited, or is not from graphdl compare; choose another --name, "
                f"or run it as it is: {rerun_command(path)}"
            )
        before, now = _data_of(path), config["experiments"][name]["data"]
        if not _same_subject(before, now):
            subject = "".join(
                f", {role} {before[role]!r}" for role in ("target", "value") if role in before
            )
            raise InputError(
                f"there is a study {name!r} of other data ({before['files'][0]}{subject}); choose "
                f"another --name, or delete {path} and {models} to replace it"
            )
    elif models.is_dir() and any(models.iterdir()):
        raise InputError(
            f"{models} holds another study's models; choose another --name, or delete it"
        )
    body = yaml.safe_dump(config, sort_keys=False, allow_unicode=True, encoding="utf-8")
    with atomic_path(path) as temporary:
        temporary.write_bytes(_stamp(body) + body)


def training_files(model: Path) -> list[Path]:
    """The inputs of the study that left this model in results/models/NAME, if it is still there."""
    folder = model.resolve().parent
    root = folder.parent.parent.parent
    data = _data_of(root / f"{folder.name}.yaml")
    names = [*data.get("files", ()), data.get("coordinates"), data.get("graph")]
    return [root / name for name in names if isinstance(name, str)]


def _data_of(path: Path) -> dict[str, Any]:
    try:
        return dict(yaml.safe_load(path.read_bytes())["experiments"][path.stem]["data"])
    except (OSError, yaml.YAMLError, LookupError, TypeError, ValueError):
        return {}


def _same_subject(before: dict[str, Any], now: dict[str, Any]) -> bool:
    """The same quantity in the same files, and perhaps in more of them."""
    old, new = ({Path(name).resolve() for name in data["files"]} for data in (before, now))
    keys = ("target", "value", "sheet", "variables")
    return old <= new and all(
        key(str(before.get(name))) == key(str(now.get(name))) for name in keys
    )


def _stamp(body: bytes) -> bytes:
    """A first line that shows whether the rest is still as it was written."""
    digest = hashlib.sha256(body).hexdigest()[:12]
    return (
        f"# Written by graphdl compare, which never replaces it once edited ({digest}).\n".encode()
    )
