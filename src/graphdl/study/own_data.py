"""The few config lines that describe a study of a user's files."""

import re
from collections.abc import Sequence
from typing import Any

from graphdl.errors import InputError
from graphdl.study.config import NAME_PATTERN
from graphdl.study.methods import method


def name_from_stem(stem: str) -> str:
    """A study name for a file.

    >>> name_from_stem("sales 2026 (final)")
    'sales_2026_final'
    """
    return re.sub(r"[^\w.-]+", "_", stem).strip("_.-")[:80] or "study"


def study_config(
    name: str, data: dict[str, Any], methods: Sequence[str] = (), quick: bool = False
) -> dict[str, Any]:
    """The config of one study.

    `data` has the keys of `config.TableData` or `config.SignalData`, with `shape` as
    [rows, features or nodes]. Keys that are None or empty are left out.
    """
    if not re.fullmatch(NAME_PATTERN, name):
        raise InputError(
            f"cannot name a study {name!r}: use up to 80 letters, digits, '_', '.' and '-'"
        )
    experiment: dict[str, Any] = {
        "data": {key: value for key, value in data.items() if value not in (None, [], ())},
        "defaults": "quick" if quick else "full",
        "refit": True,
    }
    for chosen in methods:
        if ("regression" in method(chosen).tasks) != (data["kind"] == "table"):
            raise InputError(f"the method {chosen!r} does not apply to a {data['kind']} file")
    if methods:
        experiment["methods"] = {chosen: {} for chosen in methods}
    # `study` must differ from the papers', whose tables would otherwise be cleared away.
    return {"study": f"own_{name}"[:80], "run": [name], "experiments": {name: experiment}}
