"""Turn the raw config into checked experiments, before any job runs."""

from dataclasses import dataclass
from itertools import product
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from graphdl.data.sources import SOURCES
from graphdl.errors import InputError
from graphdl.study import defaults
from graphdl.study.config import Config, Experiment, FileData, MethodSettings, SignalData
from graphdl.study.methods import base_name, method
from graphdl.study.parameters import checked, signature

SHIPPED = "weather"
Model = TypeVar("Model", bound=BaseModel)


@dataclass(frozen=True)
class Study:
    """An experiment in each of its settings; `main` comes first."""

    settings: dict[str, Experiment]
    shape: tuple[int, int]
    left_out: dict[str, str]

    @property
    def main(self) -> Experiment:
        return self.settings["main"]


def load_config(raw: dict[str, Any]) -> tuple[Config, dict[str, Study]]:
    """Check the whole config. An error names its key."""
    config = _parse(Config, _with_nulls(raw), ())
    given = {name: value for name, value in config.experiments.items() if value is not None}
    for key, names in (("run", config.run), ("extended", config.extended)):
        for name in names:
            if name not in config.experiments:
                raise InputError(f"{key}: no experiment {name!r}; there are {', '.join(given)}")
    return config, {name: _study(name, _inherited(name, given)) for name in given}


def grid_points(settings: MethodSettings) -> list[dict[str, Any]]:
    """The points of a grid, in an order that does not depend on the order of its keys."""
    points = []
    for grid in settings.grid if isinstance(settings.grid, list) else [settings.grid]:
        names = sorted(grid)
        rows = product(*(grid[name] for name in names))
        points += [dict(zip(names, row, strict=True)) for row in rows]
    return [point for index, point in enumerate(points) if point and point not in points[:index]]


def _with_nulls(value: Any) -> Any:
    """`--config` leaves a nested `null` as text. Under `data` that may be a column's name."""
    if isinstance(value, dict):
        return {key: item if key == "data" else _with_nulls(item) for key, item in value.items()}
    return None if value == "null" else value


def _parse(model: type[Model], raw: Any, where: tuple[str, ...]) -> Model:
    try:
        return model.model_validate(raw)
    except ValidationError as errors:
        error = min(errors.errors(), key=lambda error: error["type"] != "extra_forbidden")
        # pydantic adds the names of a union's members, which are no keys.
        keys, value = list(where), raw
        for part in error["loc"]:
            inside = isinstance(value, dict) and part in value
            if inside or (error["type"] == "missing" and part == error["loc"][-1]):
                keys.append(str(part))
                value = value.get(part)
        problem = {"extra_forbidden": "unknown key", "missing": "missing"}.get(
            error["type"], f"{error['msg']}, not {error['input']!r:.60}"
        )
        raise InputError(f"{'.'.join(keys)}: {problem}") from None


def _merge(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in over.items():
        nested = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if nested else value
    return merged


def _with_methods(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """Merge, but keep only the methods that `over` lists, if it lists any."""
    merged = _merge(base, over)
    if isinstance(over.get("methods"), dict) and over["methods"]:
        merged["methods"] = {name: merged["methods"][name] for name in over["methods"]}
    return merged


def _inherited(name: str, given: dict[str, dict[str, Any]]) -> dict[str, Any]:
    raw = dict(given[name])
    parent = raw.pop("like", None)
    if parent is None:
        return raw
    if not isinstance(parent, str) or parent not in given or "like" in given[parent]:
        raise InputError(f"experiments.{name}.like: {parent!r} is no experiment without a `like`")
    return _with_methods(given[parent] | {"settings": {}}, raw)


def _study(name: str, raw: dict[str, Any]) -> Study:
    where: tuple[str, ...] = ("experiments", name)
    first = _parse(Experiment, raw, where)
    _check_data(first, ".".join((*where, "data")))
    shape = _shape(first)
    if first.defaults:
        make = defaults.table_defaults if first.is_regression else defaults.signal_defaults
        raw = _with_methods(make(*shape, first.defaults == "quick"), raw)
    removed = {key for key, value in raw.get("methods", {}).items() if value is None}
    settings, left_out = {}, {}
    overlays = {key: value for key, value in sorted(first.settings.items()) if value is not None}
    for setting, overlay in {"main": {}, **overlays}.items():
        place = (*where, "settings", setting) if overlay else where
        experiment = _parse(Experiment, _with_methods(raw, overlay), place)
        for key, chosen in list(experiment.methods.items()):
            if chosen is None or key in removed:
                del experiment.methods[key]
                continue
            size = _shape(experiment) if "data" in overlay else shape
            _check_method(experiment, key, chosen, size, ".".join(place))
            if reason := _cannot_run(experiment, key, size, named=key in first.methods):
                left_out[key] = reason
                del experiment.methods[key]
        settings[setting] = experiment
    if not settings["main"].methods:
        reasons = "; ".join(f"{key}: {reason}" for key, reason in left_out.items())
        raise InputError(f"experiments.{name}.methods: no method to run. {reasons}")
    return Study(settings, shape, left_out)


def _check_data(experiment: Experiment, key: str) -> None:
    data = experiment.data
    if isinstance(data, FileData):
        if data.source is None and not data.files:
            raise InputError(f"{key}.files: name at least one file")
        if data.source not in (None, SHIPPED, *SOURCES):
            raise InputError(
                f"{key}.source: {data.source!r} is none of {SHIPPED}, {', '.join(SOURCES)}"
            )
        if data.source and not data.shape:
            raise InputError(f"{key}.shape: missing; a published data set must state its size")
    elif data.kind == "heat_kernels":
        if len(data.train_taus) != len(data.test_taus):
            raise InputError(f"{key}.test_taus: needs as many values as train_taus")
        if data.n_test > data.n_nodes:
            raise InputError(f"{key}.n_test: {data.n_test} is above n_nodes")


def _shape(experiment: Experiment) -> tuple[int, int]:
    data = experiment.data
    if data.kind == "diabetes":
        return 442, 10
    if data.kind == "heat_kernels":
        return data.n_nodes + data.n_test, data.n_features
    if data.kind == "smooth_signals":
        return data.n_nodes * data.signals_per_node, data.n_nodes
    if data.shape:
        return data.shape
    from graphdl.study.reading import read_shape  # imports pandas

    return read_shape(data.model_dump())


def _cannot_run(
    experiment: Experiment, name: str, shape: tuple[int, int], named: bool
) -> str | None:
    entry, (rows, columns) = method(name), shape
    rows = min(rows, experiment.split.train_limit or rows)
    if entry.max_rows and rows > entry.max_rows:
        return f"{rows} rows are above its limit of {entry.max_rows}"
    if entry.max_columns and columns > entry.max_columns:
        return f"{columns} nodes are above its limit of {entry.max_columns}"
    if entry.uses_time and not (
        isinstance(experiment.data, SignalData) and experiment.data.time_series
    ):
        return "the rows are no time series"
    return None if named else defaults.too_slow(name, columns)


def _check_method(
    experiment: Experiment, name: str, chosen: MethodSettings, shape: tuple[int, int], where: str
) -> None:
    """Give each parameter its type, add the shared ones, and refuse what cannot work."""
    key = f"{where}.methods.{name}"
    try:
        entry = method(name)
    except InputError as error:
        raise InputError(f"{key}: {error}") from None
    if ("regression" in entry.tasks) != experiment.is_regression:
        raise InputError(f"{key}: {base_name(name)} does not apply to this kind of data")
    if set(chosen.tasks or ()) - set(entry.tasks):
        raise InputError(f"{key}.tasks: {base_name(name)} can do only {', '.join(entry.tasks)}")

    def typed(values: dict[str, Any], place: str) -> dict[str, Any]:
        return {
            word: checked(entry.estimator, word, value, f"{place}.{word}")
            for word, value in values.items()
        }

    points = [typed(point, f"{key}.grid") for point in grid_points(chosen)]
    shared = {
        word: value
        for word, value in experiment.params.items()
        if word in signature(entry.estimator)
    }
    for word in experiment.params.keys() - {"n_nonzero_coefs", "n_components", "max_iter"}:
        raise InputError(
            f"{where}.params.{word}: only n_nonzero_coefs, n_components and max_iter are shared"
        )
    own = typed(chosen.params, f"{key}.params")
    for word in {word for point in points for word in point} & (own.keys() | entry.fixed.keys()):
        raise InputError(f"{key}.grid.{word}: also has a fixed value; give one or the other")
    for word in own.keys() & entry.fixed.keys():
        raise InputError(f"{key}.params.{word}: {base_name(name)} fixes it at {entry.fixed[word]}")
    chosen.params = typed(shared, f"{where}.params") | own | entry.fixed
    chosen.search_params = typed(chosen.search_params, f"{key}.search_params")
    chosen.select = typed(chosen.select, f"{key}.select")
    chosen.grid = [{word: [value] for word, value in point.items()} for point in points]
    if chosen.select and not any(chosen.select.items() <= point.items() for point in points):
        raise InputError(f"{key}.select: no point of the grid has {chosen.select}")
    if "approximation" in entry.tasks:
        for point in points or [{}]:
            _check_sizes(experiment, chosen.params | point, shape[1], key, where)


def _check_sizes(
    experiment: Experiment, params: dict[str, Any], nodes: int, key: str, where: str
) -> None:
    atoms = params.get("n_components") or 2 * nodes
    sizes = {
        f"{key}: n_nonzero_coefs": (params.get("n_nonzero_coefs"), atoms, "atoms"),
        f"{key}: atom_sparsity": (params.get("atom_sparsity"), nodes, "nodes"),
        f"{where}.evaluate.sparsity:": (
            max(experiment.evaluate.sparsity, default=1),
            min(atoms, nodes),
            "atoms",
        ),
    }
    for place, (value, limit, what) in sizes.items():
        if value and value > limit:
            raise InputError(f"{place} {value} is above the number of {what}, {limit}")
    if not params.get("n_nonzero_coefs"):
        raise InputError(
            f"{where}.params.n_nonzero_coefs: missing; dictionaries are compared at it"
        )
