"""Turn the raw config into checked experiments, before any job runs."""

from dataclasses import dataclass, field
from typing import Any

from graphdl.data.kinds.base import DataKind
from graphdl.errors import InputError
from graphdl.experiments import defaults
from graphdl.experiments.config import Config, ExperimentSettings
from graphdl.experiments.parsing import overlay, parse, with_nulls
from graphdl.experiments.runs import TASKS, Run, check_run
from graphdl.experiments.sweeps import swept
from graphdl.parameters import constraints
from graphdl.sections import MAIN, declared_in
from graphdl.stages.estimators import locate

KINDS = declared_in("graphdl.data.kinds", "Data")
# An experiment may share these, whether or not one of its methods takes them.
_ALWAYS_SHARED = {"n_nonzero_coefs", "n_components", "max_iter"}


@dataclass(frozen=True)
class Setting:
    """An experiment as it is configured, or with a side study's changes laid over it."""

    config: ExperimentSettings
    data: DataKind
    size: tuple[int, int]
    tasks: dict[str, dict[str, Any]]  # the options of each task that suits the data
    runs: dict[str, Run]
    left_out: dict[str, str]
    modules: set[str]  # that define its methods, those left out too


@dataclass(frozen=True)
class Experiment:
    name: str
    folder: str  # in the cache; experiments that are `like` another share its results
    seed: int
    settings: dict[str, Setting]  # `main` comes first
    sweeps: dict[str, dict[str, Any]] = field(default_factory=dict)  # key -> setting -> value

    @property
    def main(self) -> Setting:
        return self.settings[MAIN]


def load_config(raw: dict[str, Any]) -> tuple[Config, dict[str, Experiment]]:
    """Check the whole config. An error names its key."""
    config = parse(Config, with_nulls(raw))
    given = {name: value for name, value in config.experiments.items() if value is not None}
    for key, names in (("run", config.run), ("extended", config.extended)):
        for name in names:
            if name not in config.experiments:
                raise InputError(f"{key}: no experiment {name!r}; there are {', '.join(given)}")
    return config, {name: _experiment(name, given, config.seed) for name in given}


def _experiment(name: str, given: dict[str, dict[str, Any]], seed: int) -> Experiment:
    raw, where = dict(given[name]), f"experiments.{name}"
    parent = raw.pop("like", None)
    if parent is not None:
        if not isinstance(parent, str) or parent not in given or "like" in given[parent]:
            raise InputError(f"{where}.like: {parent!r} is no experiment without a `like`")
        raw = overlay(given[parent] | {"settings": {}, "sweep": {}}, raw)
    first = parse(ExperimentSettings, raw, where)
    data = _data(first, where)
    size = data.size()
    if first.defaults:
        make = defaults.table_defaults if data.holds == "table" else defaults.signal_defaults
        raw = overlay(make(*size, first.defaults == "quick"), raw)
    removed = {key: None for key, value in raw.get("methods", {}).items() if value is None}

    def setting(changed: dict[str, Any], place: str) -> Setting:
        changed = changed | {"methods": changed.get("methods", {}) | removed}
        same_data = changed["data"] == raw["data"]
        return _setting(changed, size if same_data else None, set(first.methods), place)

    settings = {MAIN: setting(raw, where)}
    if not settings[MAIN].runs:
        reasons = "; ".join(f"{key}: {why}" for key, why in settings[MAIN].left_out.items())
        raise InputError(f"{where}.methods: no method to run. {reasons}")
    for key, changes in sorted(first.settings.items()):
        if changes is not None:
            settings[key] = setting(
                overlay(raw | {"title": ""}, changes), f"{where}.settings.{key}"
            )
    sweeps = {
        key: {f"{key}={value}": value for value in values}
        for key, values in sorted(first.sweep.items())
        if values
    }
    for key, values in sweeps.items():
        place = f"{where}.sweep.{key}"
        for label, value in values.items():
            settings[label] = setting(swept(raw | {"title": ""}, key, value, place), place)
    return Experiment(name, parent or name, seed, settings, sweeps)


def _data(experiment: ExperimentSettings, where: str) -> DataKind:
    kind = experiment.data.get("kind")
    if not isinstance(kind, str) or kind not in KINDS:
        raise InputError(f"{where}.data.kind: {kind!r} is none of {', '.join(KINDS)}")
    return parse(KINDS[kind], experiment.data, f"{where}.data")


def _setting(
    raw: dict[str, Any], size: tuple[int, int] | None, named: set[str], where: str
) -> Setting:
    config = parse(ExperimentSettings, raw, where)
    data = _data(config, where)
    size = size or data.size()
    tasks = _task_options(config.evaluate, data.holds, f"{where}.evaluate")
    every = [
        check_run(name, config, data.holds, size[1], where)
        for name, chosen in sorted(config.methods.items())
        if chosen is not None
    ]
    taken = {word for run in every for word in constraints(locate(run.method.estimator))}
    for word in sorted(config.params.keys() - taken - _ALWAYS_SHARED if every else ()):
        raise InputError(f"{where}.params.{word}: none of the methods has this parameter")
    for run in filter(lambda run: "approximation" in run.tasks, every):
        counts = [(run.settings.params | point).get("n_components") for point in run.points or [{}]]
        limit = min(size[1], *(count or size[1] for count in counts))
        if (level := max(tasks["approximation"]["sparsity"], default=0)) > limit:
            raise InputError(
                f"{where}.evaluate.sparsity: {level} is above the number of atoms, {limit}"
            )
    rows = min(size[0], config.split.train_limit or size[0])
    reasons = {run.name: _why_not(run, data, rows, size[1], run.name in named) for run in every}
    runs = {run.name: run for run in every if not reasons[run.name]}
    left_out = {name: reason for name, reason in reasons.items() if reason}
    return Setting(
        config, data, size, tasks, runs, left_out, {name for run in every for name in run.modules}
    )


def _task_options(given: dict[str, Any], holds: str, where: str) -> dict[str, dict[str, Any]]:
    for key in sorted(given.keys() - {key for task in TASKS.values() for key in task.model_fields}):
        raise InputError(f"{where}.{key}: unknown key")
    return {
        name: parse(
            task, {key: given[key] for key in given.keys() & task.model_fields}, where
        ).model_dump()
        for name, task in TASKS.items()
        if task.data == holds
    }


def _why_not(run: Run, data: DataKind, rows: int, columns: int, named: bool) -> str | None:
    needs = run.needs
    if needs.max_rows and rows > needs.max_rows:
        return f"{rows} rows are above its limit of {needs.max_rows}"
    if needs.max_nodes and columns > needs.max_nodes:
        return f"{columns} nodes are above its limit of {needs.max_nodes}"
    if needs.times and not data.is_time_series():
        return "the rows are no time series"
    return None if named else defaults.too_slow(run.name, columns)
