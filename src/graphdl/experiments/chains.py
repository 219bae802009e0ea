"""The artifacts of one method in one setting: its searches, its models and its scores."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from graphdl.cache.artifacts import Artifact, Artifacts
from graphdl.errors import InputError
from graphdl.experiments.costs import estimate
from graphdl.experiments.inputs import Inputs
from graphdl.experiments.loading import MAIN, Experiment
from graphdl.experiments.runs import TASKS, Run
from graphdl.stages.choosing import Point


@dataclass(frozen=True)
class Chain:
    run: Run
    searches: list[Artifact]
    models: Artifact
    scores: list[Artifact]
    validated: list[str]  # the tasks in which it competes for the best model


class Chains:
    """Builds chains on demand, since a method may carry its parameters over from another."""

    def __init__(
        self, artifacts: Artifacts, experiments: dict[str, Experiment], root: Path, raw: Path
    ) -> None:
        self.artifacts, self.experiments = artifacts, experiments
        self.inputs = cache(
            lambda name, setting: Inputs(
                artifacts, experiments[name], experiments[name].settings[setting], root, raw
            )
        )
        self._chains: dict[tuple[str, str, str], Chain] = {}
        self._begun: set[tuple[str, str, str]] = set()

    def of(self, experiment: str, setting: str, method: str) -> Chain:
        """The chain of a method."""
        key = (experiment, setting, method)
        if key not in self._chains:
            if key in self._begun:
                where = f"experiments.{experiment}.methods.{method}"
                raise InputError(f"{where}.carry: goes round in a circle")
            self._begun.add(key)
            try:
                self._chains[key] = _Builder(self, *key).chain()
            finally:
                self._begun.remove(key)
        return self._chains[key]

    def judge(self, name: str) -> str:
        """The experiment whose validation data chooses this one's parameters and best models."""
        carried = (run.settings.carry for run in self.experiments[name].main.runs.values())
        origins = {carry.experiment for carry in carried if carry} & self.experiments.keys()
        return min(filter(None, origins), default=name)


class _Builder:
    def __init__(self, chains: Chains, experiment: str, setting: str, method: str) -> None:
        self.chains, self.experiment = chains, chains.experiments[experiment]
        self.setting_name, self.setting = setting, self.experiment.settings[setting]
        self.inputs, self.run = chains.inputs(experiment, setting), self.setting.runs[method]
        split = self.setting.config.split
        self.repeats = min(self.run.settings.repeats or split.repeats, split.repeats)
        self.folds = split.folds if self.setting.data.holds == "table" else 1
        self.carried: list[Artifact] = []
        self.carried_points: list[Point] = [{}]
        self.carry: dict[str, Any] = {}
        self.params = self.run.settings.params

    def chain(self) -> Chain:
        run, given = self.run, self.run.settings
        points = [] if given.carry and given.carry.params is None else run.points
        if given.carry:
            self._find_carried()
        learns = run.needs.learns_once and not given.carry
        if len(points) == 1 or learns:
            self.params, points = self.params | (points or [{}])[0], []
        one_each = run.needs.costly if given.job_per_point is None else given.job_per_point
        batches = [[point] for point in points] if one_each else [points] * bool(points or learns)
        searches = [self._search(batch) for batch in batches]

        judge = self.chains.judge(self.experiment.name)
        with_folds = judge == self.experiment.name and self.setting.data.holds != "benchmark"
        recipe, inputs = self._recipe([p for p in points if given.select.items() <= p.items()])
        settings = {
            "recipe": recipe,
            "carry": self.carry,
            "select": given.select if points else {},
            "repeats": self.repeats,
            "with_folds": with_folds,
            "is_ours": run.is_ours,
        }
        inputs["searches"] = searches
        models = self._add("train_models", "train_id", settings, inputs, self.repeats + self.folds)
        # Nobody applies a model of generated signals to their own gaps or noise.
        applied = run.tasks[:1] if self.setting.data.generated else run.tasks
        validated = applied if with_folds and self.setting_name == MAIN else []
        return Chain(run, searches, models, self._scores(models, validated), validated)

    def _add(
        self,
        rule: str,
        id_name: str,
        settings: dict[str, Any],
        inputs: dict[str, list[Artifact]],
        fits: int,
        modules: tuple[str, ...] = (),
    ) -> Artifact:
        needs, name = self.run.needs, self.run.name
        dense_copies = (20 if needs.max_nodes or needs.max_rows else 6) * (3 if needs.costly else 1)
        group = None if rule == "search_grid" else f"{self.experiment.folder}-{name}"
        within = inputs.get("models", [self.inputs.split])[0]
        return self.chains.artifacts.add(
            rule,
            id_name,
            within.wildcards | {"method": name},
            settings,
            {"data": [self.inputs.data], "split": [self.inputs.split], **inputs},
            estimate(self.setting, fits, dense_copies, group),
            [*self.run.modules, *modules],
        )

    def _find_carried(self) -> None:
        carry, experiments = self.run.settings.carry, self.chains.experiments
        assert carry is not None
        key = f"experiments.{self.experiment.name}.methods.{self.run.name}.carry"
        name, method = carry.experiment or self.experiment.name, carry.method or self.run.name
        setting = experiments[name].settings.get(carry.setting) if name in experiments else None
        if setting is None or method not in setting.runs:
            raise InputError(f"{key}: there is no {name}/{carry.setting}/{method}")
        origin = self.chains.of(name, carry.setting, method)
        select = origin.run.settings.select
        points = [point for point in origin.run.points if select.items() <= point.items()]
        if not (origin.searches or points):
            raise InputError(f"{key}: {name}/{carry.setting}/{method} has no search")
        for word in sorted({*(carry.params or ())} - {word for point in points for word in point}):
            raise InputError(f"{key}.params: the search that it names has no {word!r}")
        points = [
            {word: value for word, value in point.items() if word in (carry.params or point)}
            for point in points
        ]
        if not origin.searches:  # a grid of one point
            self.params = points[0] | self.params
            return
        self.carried, self.carried_points = origin.searches, points or [{}]
        for earlier in (one for search in origin.searches for one in search.ancestors()):
            # What a long job waits for is as urgent as that job.
            earlier.cost.priority = max(earlier.cost.priority, self.inputs.split.cost.priority)
        pooled = name != self.experiment.name
        self.carry = {"carried_names": carry.params, "carried_select": select, "pooled": pooled}

    def _recipe(self, points: list[Point]) -> tuple[dict[str, Any], dict[str, list[Artifact]]]:
        """How to build the method, and the artifacts that these grid points need."""
        run, inputs = self.run, self.inputs
        sigmas: list[Any] = []
        if run.needs.laplacian and self.setting.data.holds == "table":
            every = [c | self.params | p for c in self.carried_points for p in points or [{}]]
            sigmas = sorted({params.get("sigma") for params in every}, key=lambda s: s or 0)
        kind = run.needs.laplacian
        graphs = [inputs.graph(run.graph, sigma) for sigma in sigmas or [None]] if kind else []
        recipe = {
            "method": run.name,
            "estimator": run.method.estimator,
            "params": self.params,
            "seed": inputs.seed,
            "scaling": inputs.scaling,
            "sigmas": sigmas,
        }
        return recipe, {
            "graph": [inputs.graph(run.graph)] if run.needs.graph else [],
            "laplacians": [inputs.laplacian(graph, str(kind)) for graph in graphs],
            "basis": [inputs.basis(inputs.graph(run.graph))] if run.needs.basis else [],
            "carried": self.carried,
        }

    def _search(self, points: list[Point]) -> Artifact:
        given, task = self.run.settings, self.run.tasks[0]
        recipe, inputs = self._recipe(points)
        recipe["params"] = self.params | given.search_params
        repeats = 1 if given.search_once or not points else self.repeats
        # Levels are for the test scores: another one must not repeat a search.
        options = {k: v for k, v in self.setting.tasks[task].items() if not isinstance(v, list)}
        needs_levels = TASKS[task].validation is TASKS[task].__base__.validation
        search = {
            "points": points,
            "task": task,
            "options": self.setting.tasks[task] if needs_levels else options,
            "sparsity": self.run.sparsity,
            "repeats": repeats,
            "on_test": given.search_on_test,
        }
        settings = {"recipe": recipe, "carry": self.carry, "search": search}
        fits = max(len(points), 1) * self.folds * repeats
        modules = (TASKS[task].__module__, *TASKS[task].variant_modules)
        return self._add("search_grid", "search_id", settings, inputs, fits, modules)

    def _scores(self, models: Artifact, validated: list[str]) -> list[Artifact]:
        """Tasks share a job unless they load other code, whose edits must not rerun the rest."""
        swept = any(self.setting_name in values for values in self.experiment.sweeps.values())
        in_full = self.setting_name == MAIN or swept or self.setting.data.holds == "benchmark"
        jobs: dict[tuple[str, ...], dict[str, Any]] = defaultdict(dict)
        for name in self.run.tasks:
            options = self.setting.tasks[name]
            if name in validated or TASKS[name](**options).is_asked(in_full):
                jobs[TASKS[name].variant_modules if in_full else ()][name] = options
        scores = []
        for modules, tasks in jobs.items():
            scoring = {
                "tasks": tasks,
                "validated": [name for name in validated if name in tasks],
                "with_variants": in_full and any(TASKS[name].variants for name in tasks),
                "sparsity": self.run.sparsity,
                "seed": self.inputs.seed,
            }
            code = (*modules, *(TASKS[name].__module__ for name in tasks))
            inputs = {"models": [models]}
            scores.append(
                self._add(
                    "score_models", "score_id", {"scoring": scoring}, inputs, self.repeats, code
                )
            )
        return scores
