"""A sweep gives one key of an experiment several values, and makes a setting of each."""

from typing import Any

from graphdl.errors import InputError
from graphdl.experiments.config import ExperimentSettings
from graphdl.experiments.parsing import merge


def swept(experiment: dict[str, Any], key: str, value: Any, where: str) -> dict[str, Any]:
    """The experiment with one value changed.

    `key` is a path such as `graph.n_neighbors`. `METHOD.PARAMETER` runs that method alone.

    >>> swept({"methods": {"sdl": {"grid": {"p": [1, 2]}}, "haar": {}}}, "sdl.p", 3, "")
    {'methods': {'sdl': {'grid': [{}], 'params': {'p': 3}}}}
    """
    path, methods = key.split("."), dict(experiment.get("methods", {}))
    if path[0] not in ExperimentSettings.model_fields:
        path = ["methods", *path]
    if path[0] == "methods":
        if len(path) < 3 or methods.get(path[1]) is None:
            raise InputError(f"{where}: is neither a key of the experiment nor METHOD.PARAMETER")
        path = [*path[:2], "params", path[2]] if len(path) == 3 else path
        methods = {path[1]: methods[path[1]]}
    if path[-2:-1] == ["params"] or path == ["graph", "sigma"]:
        methods = {name: own and _without(own, path[-1]) for name, own in methods.items()}
    for word in reversed(path):
        value = {word: value}
    return merge(experiment | {"methods": methods}, value)


def _without(method: dict[str, Any], parameter: str) -> dict[str, Any]:
    """A method that neither fixes nor searches a parameter."""

    def rest(values: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in values.items() if name != parameter}

    changed = {
        key: rest(method[key]) for key in method.keys() & {"params", "select", "search_params"}
    }
    if grid := method.get("grid"):
        changed["grid"] = [*map(rest, grid if isinstance(grid, list) else [grid])]  # type: ignore[assignment]
    return method | changed
