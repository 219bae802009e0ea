"""Pick parameters from the validation errors that searches recorded."""

from typing import Any

import numpy as np

from graphdl.errors import InputError
from graphdl.study.job import Inputs, Settings


def joined(searches: list[dict[str, Any]]) -> dict[str, Any]:
    """Several jobs' grid points as one search."""
    return {
        "points": [point for search in searches for point in search["points"]],
        "errors": np.hstack([search["errors"] for search in searches]),
    }


def best_point(
    search: dict[str, Any], repeat: int | None, select: dict[str, Any]
) -> dict[str, Any]:
    """The best point that agrees with `select`: for one repeat, or on average if it is None."""
    errors = search["errors"]
    errors = errors[repeat] if repeat is not None and repeat < len(errors) else errors.mean(axis=0)
    allowed = [
        index for index, point in enumerate(search["points"]) if select.items() <= point.items()
    ]
    return search["points"][min(allowed, key=errors.__getitem__)]


def parameters(settings: Settings, inputs: Inputs, repeat: int | None) -> dict[str, Any]:
    """A repeat's parameters: those carried over, then the fixed ones, then its own search's."""
    carried, searched = {}, {}
    if carry := settings["carry"]:
        carried = best_point(
            joined(inputs.numbered("carry")), None if carry["pooled"] else repeat, {}
        )
        for name in set(carry["params"] or ()) - carried.keys():
            raise InputError(f"carry.params: the search that it names has no {name!r}")
        carried = {name: carried[name] for name in carry["params"] or carried}
    if searches := inputs.numbered("search"):
        searched = best_point(joined(searches), repeat, settings["select"])
    return carried | settings["params"] | searched
