"""A run is one method in one setting of an experiment. This checks its part of the config."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from graphdl.errors import InputError
from graphdl.experiments.arguments import checked, full_name, load_class
from graphdl.experiments.config import ExperimentSettings, MethodSettings
from graphdl.experiments.methods import METHODS, Method, listed_name
from graphdl.experiments.parsing import parse
from graphdl.needs import Needs
from graphdl.parameters import check_parameters, constraints
from graphdl.sections import declared_in
from graphdl.stages.choosing import Point
from graphdl.stages.estimators import PART, build, classes_in, is_part, locate
from graphdl.stages.graph_settings import GraphSettings
from graphdl.tasks.base import TRIVIAL

TASKS = dict(
    sorted(declared_in("graphdl.tasks", "Task").items(), key=lambda one: not one[1].is_main)
)


@dataclass(frozen=True)
class Run:
    """A method with its parameters checked, and the experiment's shared ones added."""

    name: str
    method: Method
    needs: Needs
    tasks: list[str]  # its parameters are searched on the first
    settings: MethodSettings
    points: list[Point]
    graph: GraphSettings
    sparsity: int | None
    modules: list[str]  # of the estimator and its parts, at any point of the grid

    @property
    def is_ours(self) -> bool:
        """Whether `graphdl.load` can build its models."""
        return all(name.startswith("graphdl.") for name in self.modules)


def check_run(name: str, experiment: ExperimentSettings, holds: str, nodes: int, where: str) -> Run:
    """Give each parameter its type, add the shared ones, and refuse what cannot work."""
    key, given = f"{where}.methods.{name}", experiment.methods[name]
    assert given is not None
    method = _method(name, given, key)
    kind = load_class(method.estimator, f"{key}.estimator")
    method = replace(method, estimator=full_name(kind))
    tasks = _tasks(kind, given, holds, key)

    own = checked(kind, given.params, f"{key}.params")
    points = _points(kind, given, f"{key}.grid")
    for word in sorted({word for point in points for word in point} & {*own, *method.fixed}):
        raise InputError(f"{key}.grid.{word}: also has a fixed value; give one or the other")
    for word in sorted(own.keys() & method.fixed):
        raise InputError(f"{key}.params.{word}: {method.label} fixes it at {method.fixed[word]}")
    shared = {
        word: experiment.params[word] for word in experiment.params.keys() & constraints(kind)
    }
    shared = checked(kind, shared, f"{where}.params")
    sparsity = (shared | own).get("n_nonzero_coefs")
    coders = [values["coder"] for values in (own, *points) if is_part(values.get("coder"))]
    if any("n_nonzero_coefs" not in constraints(locate(coder[PART])) for coder in coders):
        shared.pop("n_nonzero_coefs", None)  # it is still the level at which they are compared
    settings = given.model_copy(
        update={
            "params": shared | own | method.fixed,
            "search_params": checked(kind, given.search_params, f"{key}.search_params"),
            "select": checked(kind, given.select, f"{key}.select"),
        }
    )
    if settings.select and not any(settings.select.items() <= point.items() for point in points):
        raise InputError(f"{key}.select: no point of the grid has {settings.select}")
    every = [settings.params | point for point in points or [{}]]
    for params in every:
        _check_together(method.estimator, params, key)
    if "approximation" in tasks:
        sparsity = sparsity or _shared_sparsity(experiment, where)
        for params in every:
            _check_sizes(params, nodes, key)

    needs = getattr(kind, "needs", Needs())
    graph = parse(GraphSettings, experiment.graph.model_dump() | given.graph, f"{key}.graph")
    laplacian = (graph.laplacian or needs.laplacian) if needs.laplacian else None
    starts_from_basis = "basis" in constraints(kind) and "basis" in [p.get("init") for p in every]
    needs = replace(
        needs,
        graph=needs.graph and holds != "benchmark",  # whose protocol gives no graph
        laplacian=laplacian if method.uses_graph else None,
        basis=needs.basis or starts_from_basis,
    )
    classes = {one for params in every for one in classes_in(method.estimator, params)}
    modules = sorted({one.rpartition(".")[0] for one in classes})
    return Run(name, method, needs, tasks, settings, points, graph, sparsity, modules)


def _method(name: str, given: MethodSettings, key: str) -> Method:
    base = listed_name(name)
    if name in TRIVIAL or name.startswith("best-"):
        raise InputError(f"{key}: the workflow uses this name itself; choose another")
    if given.estimator:
        return Method(given.estimator, given.label or name)
    if base is None:
        raise InputError(
            f"{key}: unknown method {name!r}; give its `estimator`, "
            f"or name one of {', '.join(METHODS)}"
        )
    method = METHODS[base]
    if suffix := name.removeprefix(base).replace("_", " ").strip():
        role = "baseline" if method.role == "paper" else method.role
        method = replace(method, label=f"{method.label} ({suffix})", role=role)
    return replace(method, label=given.label or method.label)


def _tasks(kind: type, given: MethodSettings, holds: str, key: str) -> list[str]:
    suitable = {name: task.calls for name, task in TASKS.items() if task.data == holds}
    able = [name for name, calls in suitable.items() if hasattr(kind, calls)]
    if not able:
        raise InputError(
            f"{key}: {kind.__name__} does not apply to this kind of data, "
            f"since it has no method {' or '.join(suitable.values())}"
        )
    if set(given.tasks or ()) - set(able):
        raise InputError(f"{key}.tasks: {kind.__name__} can do only {', '.join(able)}")
    return [name for name in able if name in (given.tasks or able)]


def _points(kind: type, given: MethodSettings, key: str) -> list[Point]:
    """The points of a grid, in an order that does not depend on the order of its keys."""
    points: list[Point] = []
    for grid in given.grid if isinstance(given.grid, list) else [given.grid]:
        values = {
            name: [checked(kind, {name: value}, key)[name] for value in grid[name]]
            for name in sorted(grid)
        }
        points += [dict(zip(values, row, strict=True)) for row in product(*values.values())]
    return list({repr(point): point for point in points if point}.values())


def _check_together(estimator: str, params: Point, key: str) -> None:
    """Refuse parts whose parameters are wrong, or that do not go with the estimator's."""
    if any(map(is_part, params.values())) or any("__" in name for name in params):
        try:
            built = build(estimator, params)
            for name in filter(lambda name: is_part(params[name]), params):
                check_parameters(getattr(built, name))
            getattr(built, "check_settings", lambda: None)()
        except (InputError, AttributeError, TypeError, ValueError) as error:
            raise InputError(f"{key}: {error}") from None


def _shared_sparsity(experiment: ExperimentSettings, where: str) -> Any:
    if "n_nonzero_coefs" not in experiment.params:
        raise InputError(
            f"{where}.params.n_nonzero_coefs: missing; dictionaries are compared at it"
        )
    return int(experiment.params["n_nonzero_coefs"])


def _check_sizes(params: Point, nodes: int, key: str) -> None:
    limits = {
        "n_nonzero_coefs": (params.get("n_components") or 2 * nodes, "atoms"),
        "atom_sparsity": (nodes, "nodes"),
    }
    for name, (limit, what) in limits.items():
        if (params.get(name) or 0) > limit:
            raise InputError(f"{key}: {name} {params[name]} is above the number of {what}, {limit}")
