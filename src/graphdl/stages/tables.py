"""An experiment's public CSV files."""

import json

import pandas as pd

from graphdl.stages.summary import KEYS, MAIN, Summary


def public_tables(summary: Summary, cached: list[list[str]]) -> dict[str, str]:
    """The text of each file, by its name in the results folder.

    `cached` lists the setting, the method, the rule and the path of each cached file.
    """
    name, scores = summary.name, summary.scores
    # A variant of a task takes the place of the setting `main`, and follows any other.
    settings = scores["setting"].where(scores["setting"] != MAIN, "")
    joined = (settings + ", " + scores["variant"]).str.strip(", ")
    order = ["setting", "task", "metric", "unit", "method", "level", "repeat"]
    named = scores.assign(setting=joined).drop(columns="variant").sort_values(order)
    named["setting"] = named["setting"].replace("", MAIN)
    frames = {
        f"tables/{name}.csv": _means(named, KEYS),
        f"scores/{name}.csv": named,
        f"grids/{name}.csv": _grid_scores(summary),
        f"artifacts/{name}.csv": pd.DataFrame(
            cached, columns=["setting", "method", "rule", "path"]
        ),
    }
    for key, values in summary.sweeps.items():
        rows = pd.concat(
            scores[scores["setting"] == setting].assign(**{key: str(value)})
            for setting, value in values.items()
        )
        columns = [key, "method", "task", "variant", "level", "metric", "unit"]
        frames[f"sweeps/{name}/{key}.csv"] = _means(rows, columns)
    return {path: frame.to_csv(index=False, float_format="%.8g") for path, frame in frames.items()}


def _means(scores: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    groups = scores.groupby(keys, dropna=False, sort=False)["value"]
    return groups.agg(mean="mean", sd="std", n="size").reset_index()


def _grid_scores(summary: Summary) -> pd.DataFrame:
    """A row for each grid point, with a column for each parameter."""
    rows = []
    for (setting, method), run in summary.runs.items():
        task = summary.methods[method]["task"]
        for place, point in enumerate(run.search.points if run.search else ()):
            assert run.search is not None
            values = pd.Series(summary.tasks[task]["sign"] * run.search.losses[:, place])
            cells = {
                k: json.dumps(v) if isinstance(v, dict) or v is None else v
                for k, v in point.items()
            }
            about = {"method": method, "setting": setting, "task": task}
            spread = values.std() if values.abs().max() < 1e150 else None
            rows.append(about | {"mean": values.mean(), "sd": spread, "n": len(values)} | cells)
    return pd.DataFrame(
        rows, columns=None if rows else ["method", "setting", "task", "mean", "sd", "n"]
    )
