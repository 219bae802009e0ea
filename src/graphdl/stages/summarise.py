"""Gather one experiment's scores into its summary and its public tables."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from graphdl.data.dataset import Dataset, Splits
from graphdl.stages.choosing import GridScores
from graphdl.stages.summary import KEYS, MAIN, RunRecord, Summary
from graphdl.tasks.base import TRIVIAL

_NOT_EXAMPLES = ("rows", "observations", "validation", "parameters")
_LINKS_DRAWN = 3
_DEPTHS_DRAWN = 4


def summarise(
    about: dict[str, Any],
    runs: list[dict[str, Any]],
    units: list[str],
    dataset: Dataset,
    splits: Splits,
) -> Summary:
    """The summary of runs, each of which holds its evaluations, searches and validations."""
    rows = [row for run in runs for row in _rows(run, about["tasks"], units)]
    columns = [*KEYS, "variant", "repeat", "value", "parameters", "cpu_seconds"]
    scores = pd.DataFrame(rows, columns=columns).drop_duplicates([*KEYS, "variant", "repeat"])
    records = {(run["setting"], run["method"]): _record(run) for run in runs}
    first = splits.repeats[0]
    trivial = {row["trivial"] for row in rows} - {None}
    given = {
        name: {"label": TRIVIAL.get(name, name), "role": "trivial"} for name in sorted(trivial)
    }
    return Summary(
        **about | {"methods": about["methods"] | given},
        scores_csv=scores.to_csv(index=False),
        unit=units[0],
        best=best_methods(runs, about["tasks"]),
        runs=records,
        grid_ends=[line for run in runs for line in _grid_ends(run)],
        notes=dataset.notes,
        checksums=dataset.checksums,
        shape=dataset.problems[0].values.shape,
        n_train=len(first.train),
        n_test=len(first.test),
        overlapping=len(dataset.problems) == 1
        and any(not np.array_equal(part.test, first.test) for part in splits.repeats),
    )


def _rows(run: dict[str, Any], tasks: dict[str, Any], units: list[str]) -> Iterator[dict[str, Any]]:
    for evaluation in run["scores"]:
        for row in evaluation["rows"]:
            power = tasks[row["task"]]["metrics"][row["metric"]]["power"]
            values = {"original": row["value"], "scaled": row["value"] / row["scale"] ** power}
            fit = {"method": row["trivial"], "parameters": "{}", "cpu_seconds": 0.0}
            if not row["trivial"]:
                fit = {
                    "method": run["method"],
                    "parameters": json.dumps(
                        evaluation["parameters"][row["repeat"]], sort_keys=True
                    ),
                    "cpu_seconds": round(
                        evaluation["observations"][row["repeat"]]["cpu_seconds"], 4
                    ),
                }
            place = {"setting": run["setting"], "variant": row["variant"] or ""}
            for unit in units if power else units[:1]:
                yield row | fit | place | {"unit": unit, "value": values[unit]}


def _record(run: dict[str, Any]) -> RunRecord:
    def merged(key: str) -> list[dict[str, Any]]:
        by_repeat = zip(*(evaluation[key] for evaluation in run["scores"]), strict=True)
        return [{name: one[name] for one in each for name in one} for each in by_repeat]

    search = GridScores.joined(run["searches"])
    examples = {key: one[key] for one in run["scores"] for key in one if key not in _NOT_EXAMPLES}
    return RunRecord(
        merged("parameters"),
        merged("observations"),
        search if search and len(search.points) > 1 else None,
        examples if run["setting"] == MAIN else {},
    )


def best_methods(runs: list[dict[str, Any]], tasks: dict[str, Any]) -> dict[str, str]:
    """For each task, the method with the best score on validation data."""
    losses: dict[str, list[tuple[float, str]]] = {}
    for run in runs:
        for evaluation in run["validations"]:
            for task, value in evaluation["validation"].items():
                loss = np.nan_to_num(tasks[task]["sign"] * value, nan=np.inf)
                losses.setdefault(task, []).append((loss, run["method"]))
    return {task: min(losses[task])[1] for task in sorted(losses)}


def _grid_ends(run: dict[str, Any]) -> Iterator[str]:
    """Where most repeats chose the end of a grid, and that end is no limit."""
    search, select = GridScores.joined(run["searches"]), run["select"]
    if search is None:
        return
    count = len(search.losses)
    for name in sorted({name for point in search.points for name in point} - select.keys()):
        values = {point[name] for point in search.points if type(point.get(name)) in (int, float)}
        for end in (min(values), max(values)) if len(values) > 1 else ():
            # A parameter that makes no difference has not chosen anything.
            wins = sum(
                all(point.get(name) == end for point in search.equal_best(repeat, select))
                for repeat in range(count)
            )
            if 2 * wins > count and end not in (0, *run["limits"].get(name, ())):
                yield (
                    f"{run['method']} in the setting {run['setting']} chose {name} = {end:g}, "
                    f"the end of its grid, in {wins} of {count} searches"
                )


def with_layout(
    summary: Summary, dataset: Dataset, splits: Splits, graph: Any, basis: Any
) -> Summary:
    """Add the little that is needed to draw the first repeat's graph and tree."""
    part = splits.repeats[0]
    problem, weights = dataset.problems[part.problem], part.pick(graph)
    edges = set()
    for node in range(weights.shape[0]):
        row = slice(*weights.indptr[node : node + 2])
        strongest = np.argsort(-weights.data[row], kind="stable")[:_LINKS_DRAWN]
        edges |= {tuple(sorted((node, int(other)))) for other in weights.indices[row][strongest]}
    depths = range(1, _DEPTHS_DRAWN + 1) if basis else ()
    layout = {
        "coordinates": problem.coordinates,
        "geographic": problem.metric == "great_circle",
        "edges": np.array(sorted(edges), dtype=int).reshape(-1, 2),
        "partitions": [part.pick(basis).partition(depth) for depth in depths],
    }
    return replace(summary, layout=layout)
