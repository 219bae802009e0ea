"""Gather one experiment's scores into its named tables and its summary.

The summary, results/summaries/<experiment>.npz, is all that claims, figures and the page
read. It is an archive of a dict:

name, title     the experiment's name, and a line for readers
kind            "regression" or "signals"
substitute      why the data stands in for the paper's, or None
unit_name       the data's own unit, such as "mph"; may be empty
unit            the unit to show first: "scaled" or "original"
sparsity        T, the number of atoms that the dictionaries were trained with, or None
seed, checksums the seed, and the SHA-256 of each input file by name
notes           lines that say what the readers did
left_out        method -> why it was not run
best            task -> the method with the lowest validation error
shape           [rows, columns] of the data
n_train, n_test rows in the first repeat
overlapping     whether the repeats split the same rows
table           the rows of tables/<experiment>.csv, as dicts: method, setting, task, level
                (None for regression), metric, unit, mean, sd (None for one repeat), n
scores          the rows of scores/<experiment>.csv: method, setting, task, level, metric, unit,
                repeat, value, parameters (JSON), cpu_seconds
runs            a dict for each method and setting: method, setting, and
    parameters, cpu_seconds   a dict and a training time per repeat
    history       the first repeat's error per iteration, or None
    search        None, or points (dicts) and errors (repeats x points, on validation data)
    validation    task -> validation error; for the main setting
    predictions   regression: the first repeat's estimates of `test_target`
    smoothness    regression with a graph: a value per repeat
    atoms         dictionaries: the six most used atoms of the first repeat, in rows
    per_signal    with one repeat: "task/level" -> each test signal's squared error
test_target     regression: the first repeat's test targets, in `unit`
test_groups     the group of each test row of the first repeat
layout          signals: coordinates (N x 2, or None), geographic (they are latitude and
                longitude), edges (pairs: each node's three strongest links), and partitions
                (a label per node for depths 1 to 4 of the Haar tree; may be empty). Or None.

Metrics are mse and mae for regression and rmse for signals; `stored_numbers` (task
approximation, level T) is a dictionary's size. Denoising in the setting `main` is the paper's,
with T atoms; `known_noise` and `estimated_noise` use `denoise`. Filling has the settings
`scattered`, `regions` and `outages`. Other settings are named in the config.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphdl.archive import read_archive, write_archive
from graphdl.atomic import atomic_path
from graphdl.storage import save
from graphdl.study.job import Inputs, Settings
from graphdl.study.layout import layout
from graphdl.study.methods import NOISY_INPUT
from graphdl.study.ranking import ranking_text

KEYS = ["method", "setting", "task", "level", "metric", "unit"]

_RUN_KEYS = (
    "parameters",
    "cpu_seconds",
    "history",
    "search",
    "validation",
    "predictions",
    "smoothness",
    "atoms",
    "per_signal",
)


def summarise(settings: Settings, inputs: Inputs) -> dict[str, Any]:
    """Write the tables, the scores, the models and the summary, and return the receipt."""
    results, name = Path(settings["results"]), settings["about"]["name"]
    evaluated = {
        (setting, method): inputs[f"scores {setting} {method}"]
        for setting, method in settings["runs"]
    }
    scores = _score_rows(evaluated)
    table = scores.groupby(KEYS, dropna=False, sort=False)["value"].agg(
        mean="mean", sd="std", n="size"
    )
    table = table.reset_index()
    methods = [method for setting, method in evaluated if setting == "main"]
    validation = {
        method: inputs[f"validation {method}"]["validation"]
        for method in methods
        if f"validation {method}" in inputs
    }
    best = {
        task: min(
            (errors[task], method) for method, errors in validation.items() if task in errors
        )[1]
        for task in sorted({task for errors in validation.values() for task in errors})
    }
    dataset, splits = inputs["data"], inputs["split"]
    summary = settings["about"] | {
        "checksums": dataset.checksums,
        "notes": dataset.notes,
        "best": best,
        "shape": list(dataset.problems[0].values.shape),
        "n_train": len(splits.repeats[0].train),
        "n_test": len(splits.repeats[0].test),
        "overlapping": len(dataset.problems) == 1,
        "table": _records(table),
        "scores": _records(scores),
        "runs": [_run(setting, method, run) for (setting, method), run in evaluated.items()],
        "test_target": next(iter(evaluated.values())).get("test_target"),
        "test_groups": splits.test_groups,
        "layout": layout(inputs),
    }
    files = _publish_models(inputs, methods, best, results / "models" / name)
    for folder, frame in (("tables", table), ("scores", scores)):
        files.append(results / folder / f"{name}.csv")
        with atomic_path(files[-1]) as temporary:
            frame.to_csv(temporary, index=False, float_format="%.8g")
    files.append(results / "summaries" / f"{name}.npz")
    write_archive(summary, files[-1])
    return {"files": files, "text": ranking_text(summary)}


def _score_rows(evaluated: dict[tuple[str, str], Any]) -> pd.DataFrame:
    rows = []
    for (setting, method), run in evaluated.items():
        for row in run["rows"]:
            if row["setting"] and setting != "main":  # a side setting that shares main's jobs
                continue
            own = not row["of_input"]
            rows.append(
                row
                | {
                    "method": method if own else NOISY_INPUT,
                    "setting": row["setting"] or setting,
                    "parameters": json.dumps(
                        run["parameters"][row["repeat"]] if own else {}, sort_keys=True
                    ),
                    "cpu_seconds": round(run["cpu_seconds"][row["repeat"]], 4) if own else 0.0,
                }
            )
    frame = pd.DataFrame(rows)[[*KEYS, "repeat", "value", "parameters", "cpu_seconds"]]
    frame = frame.drop_duplicates([*KEYS, "repeat"]).astype({"level": float})
    order = ["setting", "task", "metric", "unit", "method", "level", "repeat"]
    return frame.sort_values(
        order, key=lambda column: column.replace("main", "") if column.name == "setting" else column
    )


def _records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def _run(setting: str, method: str, run: dict[str, Any]) -> dict[str, Any]:
    described: dict[str, Any] = {"method": method, "setting": setting} | {
        key: run.get(key) for key in _RUN_KEYS
    }
    if None in described["smoothness"]:
        described["smoothness"] = None
    if described["history"] is not None:
        described["history"] = np.asarray(described["history"])
    return described


def _publish_models(
    inputs: Inputs, methods: list[str], best: dict[str, str], folder: Path
) -> list[Path]:
    """The model trained on all rows where there is one, and else the first repeat's."""
    files = []
    for method in methods:
        trained = read_archive(inputs.paths[f"models {method}"])  # one at a time: they can be large
        names = [method, *(f"best-{task}" for task, winner in best.items() if winner == method)]
        for name in names:
            files.append(folder / f"{name}.npz")
            save(trained["final"] or trained["models"][0], files[-1])
    return files
