"""Plan the search, the training and the evaluation of each method in each setting."""

from dataclasses import dataclass
from typing import Any

from graphdl.errors import InputError
from graphdl.study.config import MethodSettings
from graphdl.study.identity import digest
from graphdl.study.loading import Study, grid_points
from graphdl.study.methods import RESTORATION, method
from graphdl.study.parameters import signature
from graphdl.study.plan import Job, Plan
from graphdl.study.plan_inputs import InputPlanner


@dataclass(frozen=True)
class Run:
    """The jobs of one method in one setting."""

    searches: list[Job]
    train: Job
    evaluate: Job


class MethodPlanner:
    """Plans runs on demand, since one may carry its parameters over from another."""

    def __init__(self, plan: Plan, studies: dict[str, Study], seed: int) -> None:
        self.plan, self.studies, self.seed = plan, studies, seed
        self._inputs: dict[tuple[str, str], InputPlanner] = {}
        self._runs: dict[tuple[str, str, str], Run | None] = {}
        # A side setting that trains just as `main` does takes its jobs.
        self._main_jobs: dict[str, Job] = {}

    def inputs(self, name: str, setting: str) -> InputPlanner:
        """The planner of a setting's data and graphs."""
        if (name, setting) not in self._inputs:
            study = self.studies[name]
            self._inputs[name, setting] = InputPlanner(
                self.plan, name, study.settings[setting], study.shape, self.seed
            )
        return self._inputs[name, setting]

    def run(self, name: str, setting: str, label: str) -> Run:
        """The jobs of a method."""
        key = (name, setting, label)
        if key not in self._runs:
            self._runs[key] = None
            if setting != "main" and label in self.studies[name].main.methods:
                self.run(name, "main", label)
            self._runs[key] = self._plan_run(*key)
        run = self._runs[key]
        if run is None:
            raise InputError(f"experiments.{name}.methods.{label}.carry: goes round in a circle")
        return run

    def _plan_run(self, name: str, setting: str, label: str) -> Run:
        source = self.inputs(name, setting)
        experiment, entry = source.experiment, method(label)
        chosen = experiment.methods[label]
        assert chosen is not None
        carries_all = chosen.carry is not None and chosen.carry.params is None
        points = [] if carries_all else grid_points(chosen)
        repeats = min(chosen.repeats or experiment.split.repeats, experiment.split.repeats)
        modules = (entry.estimator.rpartition(".")[0],)
        folds = experiment.split.folds if experiment.is_regression else 1
        dense_copies = 20 if entry.max_columns or entry.max_rows else 6

        def add(stage: str, settings: dict[str, Any], inputs: dict[str, Job], fits: int) -> Job:
            cost = source.cost(fits, dense_copies * (3 if entry.costly else 1))
            return self.plan.add(
                stage, name, label, settings=settings, inputs=inputs, cost=cost, modules=modules
            )

        def shared(
            stage: str,
            settings: dict[str, Any],
            inputs: dict[str, Job],
            fits: int,
            only_main: dict[str, Any],
        ) -> Job:
            key = digest(
                [stage, name, label, settings, {role: job.identity for role, job in inputs.items()}]
            )
            if setting == "main":
                self._main_jobs[key] = add(stage, settings | only_main, inputs, fits)
            return self._main_jobs.get(key) or add(stage, settings, inputs, fits)

        common: dict[str, Any] = {
            "estimator": entry.estimator,
            "params": chosen.params,
            "seed": source.seed,
            "regression": experiment.is_regression,
            "scaling": experiment.scaling if experiment.is_regression else None,
            "uses_unlabelled": entry.uses_unlabelled,
            "uses_time": entry.uses_time,
            "carry": chosen.carry
            and {
                "params": chosen.carry.params,
                "pooled": chosen.carry.experiment not in (None, name),
            },
        }
        rows = {"data": source.data, "split": source.split}
        carried = self._carried(name, label, chosen)

        searches = []
        once = chosen.search_once or entry.learns_once
        if len(points) > 1 or (entry.learns_once and not carries_all):
            one_each = entry.costly if chosen.job_per_point is None else chosen.job_per_point
            for batch in [[point] for point in points] if one_each else [points]:
                settings: dict[str, Any] = common | {
                    "params": chosen.params | chosen.search_params,
                    "points": batch,
                    "repeats": 1 if once else repeats,
                    "on_test": chosen.search_on_test,
                    "learn": entry.learns_once,
                }
                inputs = rows | carried | self._graphs(source, label, chosen, batch)
                searches.append(
                    add(
                        "search", settings, inputs, max(len(batch), 1) * folds * settings["repeats"]
                    )
                )
        elif points:
            common["params"] = chosen.params | points[0]

        tasks = {*(chosen.tasks or entry.tasks)}
        wanted = [point for point in points if chosen.select.items() <= point.items()]
        inputs = rows | carried | self._graphs(source, label, chosen, wanted)
        inputs |= {f"search{index:03}": job for index, job in enumerate(searches)}
        gaps = {"outage_rows": experiment.evaluate.outage_rows}
        # Nobody applies a model of generated signals to gaps or noise.
        applied = tasks if experiment.data.kind != "smooth_signals" else tasks - {*RESTORATION}
        validation = {} if carries_all else {"validate": sorted(applied), **gaps}
        settings = common | {"method": label, "repeats": repeats, "select": chosen.select}
        train = shared("train", settings, inputs, repeats + folds, validation)

        levels = experiment.evaluate
        settings = {
            "regression": experiment.is_regression,
            "seed": source.seed,
            "units": units(source),
            "sparsity": chosen.params.get("n_nonzero_coefs"),
            "levels": sorted(set(levels.sparsity)) if "approximation" in tasks else [],
            "noise": sorted(set(levels.noise)) if "denoising" in tasks else [],
        }
        restoration = {
            "missing": sorted(set(levels.missing)) if "filling" in tasks else [],
            "restoration_rows": levels.restoration_rows,
            **gaps,
        }
        evaluate = shared(
            "evaluate", settings, rows | {"models": train}, repeats, {"restoration": restoration}
        )
        return Run(searches, train, evaluate)

    def _carried(self, name: str, label: str, chosen: MethodSettings) -> dict[str, Job]:
        """The searches that a method takes parameters from."""
        if chosen.carry is None:
            return {}
        origin = (
            chosen.carry.experiment or name,
            chosen.carry.setting,
            chosen.carry.method or label,
        )
        study = self.studies.get(origin[0])
        if study is None or origin[2] not in getattr(study.settings.get(origin[1]), "methods", ()):
            raise InputError(
                f"experiments.{name}.methods.{label}.carry: there is no {'/'.join(origin)}"
            )
        searches = self.run(*origin).searches
        if not searches:
            raise InputError(
                f"experiments.{name}.methods.{label}.carry: {'/'.join(origin)} has no search"
            )
        return {f"carry{index:03}": job for index, job in enumerate(searches)}

    def _graphs(
        self, source: InputPlanner, label: str, chosen: MethodSettings, points: list[dict[str, Any]]
    ) -> dict[str, Job]:
        """The graph artifacts that these grid points need, by the estimator's name for each."""
        entry = method(label)
        settings = [chosen.params | point for point in points or [{}]]
        inputs = {}
        if entry.needs and source.experiment.is_regression:
            for sigma in {params.get("sigma") for params in settings}:
                inputs[f"laplacian {sigma}"] = source.prepared(entry.needs, sigma)
        elif entry.needs:
            role = entry.needs if entry.needs in ("graph", "basis") else "laplacian"
            inputs[role] = source.prepared(entry.needs)
        # Dense atoms need a basis only to start from it; GEMS's are made of one.
        starts_from_basis = any(params.get("init") == "basis" for params in settings)
        accepted = signature(entry.estimator)
        if "basis" in accepted and (starts_from_basis or "atom_sparsity" in accepted):
            inputs["basis"] = source.prepared("basis")
        return inputs


def units(source: InputPlanner) -> list[str]:
    """The units that an experiment's errors are given in, the main one first."""
    experiment = source.experiment
    if experiment.is_regression:
        return ["scaled", "original"] if experiment.scaling == "minmax" else ["original"]
    if experiment.data.kind == "smooth_signals":
        return ["scaled"]
    return ["original", "scaled"] if experiment.defaults else ["scaled", "original"]
