"""Summaries with invented scores, for the tests of the claims and of the report."""

from dataclasses import replace
from functools import cache

import numpy as np

from graphdl.data.dataset import Dataset, Problem
from graphdl.stages.choosing import GridScores
from graphdl.stages.split import SplitSettings, split
from graphdl.stages.summarise import summarise, with_layout
from graphdl.tasks.base import MEAN, Score
from tests.experiments.planning import PAPERS, planned

N_NODES = 30
_RNG = np.random.default_rng(0)
_DATASET = Dataset([Problem(np.ones((200, N_NODES)), coordinates=_RNG.random((N_NODES, 2)))], {})
_SPLITS = split(_DATASET, SplitSettings(), seed=0)
_LEVELS = {"approximation": [3, 6, 12, 25], "denoising": [0.1, 0.5, 1], "filling": [0.1, 0.5]}


@cache
def _papers():
    return planned(PAPERS, ["weather"])[0]


def _plan(name, config):
    if config is not PAPERS:
        return next(iter(planned(config, [name])[0].experiment(name)))
    return next(iter(_papers().experiment(name)))


def _scores(tasks, scoring, error, at):
    for task in scoring["tasks"]:
        variants = [*tasks[task]["variants"]] if scoring["with_variants"] else []
        for variant in variants + [None] * (task != "filling"):
            for level in _LEVELS.get(task, [None]):
                for metric in tasks[task]["metrics"]:
                    value = error(**at, level=level, metric=metric, task=task)
                    yield task, Score(metric, value, level, variant)
                    yield task, Score(metric, 9.0, level, variant, MEAN)


def summary(name, error=lambda **_: 1.0, repeats=5, wobble=0.001, config=PAPERS, **changes):
    """What an experiment of a config would give, if every score were `error(...)`.

    `error` takes the keywords method, setting, task, level, metric and repeat. It also gives each
    observation, such as the time, under that name as the metric, and a grid's scores by `point`.
    """
    plan, rng, runs = _plan(name, config), np.random.default_rng(1), []
    about = plan.settings["about"]

    def noisy(**keys):
        blank = dict.fromkeys(["task", "level", "metric", "point"])
        return error(**blank | keys) * np.exp(rng.normal(0, wobble))

    for run in plan.settings["runs"]:
        ats = [
            {"method": run["method"], "setting": run["setting"], "repeat": n}
            for n in range(repeats)
        ]
        scorings = [plan.inputs["scores"][place].settings["scoring"] for place in run["scores"]]
        target = {"scaled": np.linspace(1, 0, 20), "original": np.linspace(40, 0, 20)}
        evaluation = {
            "rows": [
                score._asdict() | {"task": task, "repeat": at["repeat"], "scale": 1.0}
                for at in ats
                for scoring in scorings
                for task, score in _scores(about["tasks"], scoring, noisy, at)
            ],
            "observations": [
                {key: noisy(**at, metric=key) for key in ("cpu_seconds", "smoothness")}
                for at in ats
            ],
            "parameters": [
                plan.inputs["scores"][run["scores"][0]]
                .inputs["models"][0]
                .settings["recipe"]["params"]
            ]
            * repeats,
            "validation": {task: noisy(**ats[0], task=task) for task in run["validated"]},
            "history": 1 + 0.5 ** np.arange(5),
        }
        if "regression" in about["tasks"]:
            predictions = {unit: 0.9 * values for unit, values in target.items()}
            evaluation |= {"targets": target, "predictions": predictions}
            evaluation["importances"] = {"a": 1.0, about["title"]: 2.0}
        elif run["method"] == "sdl":
            evaluation["atoms"] = rng.normal(size=(6, N_NODES))
        searches = []
        for place in run["searches"]:
            points = plan.inputs["searches"][place].settings["search"]["points"] or [{}]
            losses = [[noisy(**at, point=point) for point in points] for at in ats]
            searches.append(GridScores(points, np.array(losses)))
        runs.append(
            run | {"scores": [evaluation], "validations": [evaluation], "searches": searches}
        )
    made = summarise(about, runs, plan.settings["units"], _DATASET, _SPLITS)
    if "regression" not in about["tasks"]:
        from graphdl import haar_basis, knn_graph

        graph = knn_graph(_DATASET.problems[0].coordinates, 4)
        cached = ({"problem 0": one} for one in (graph, haar_basis(graph)))
        made = with_layout(made, _DATASET, _SPLITS, *cached)
    return replace(made, **changes)
