"""An experiment's main table, ranked, as text for the terminal."""

from typing import Any

import pandas as pd


def ranking_text(summary: dict[str, Any]) -> str:
    """Each method's mean test error, best first."""
    table = pd.DataFrame(summary["table"])
    table = table[(table["unit"] == summary["unit"]) & (table["metric"] != "stored_numbers")]
    columns = (
        _regression_columns(table)
        if summary["kind"] == "regression"
        else _signal_columns(table, summary["sparsity"])
    )
    cells = {}
    for heading, rows in columns.items():
        ranked = rows.sort_values("mean").set_index("method")
        spreads = [f" ± {sd:.2g}" if pd.notna(sd) else "" for sd in ranked["sd"]]
        cells[heading] = ranked["mean"].map("{:.4g}".format) + spreads
    unit = "scaled" if summary["unit"] == "scaled" else summary["unit_name"] or "original units"
    error = "test error" if summary["kind"] == "regression" else "test RMSE"
    lines = [f"{summary['name']}: {error} ({unit}), mean ± sd over the repeats"]
    if summary["substitute"]:
        lines.append(f"Substitute data: {summary['substitute']}")
    if cells:
        lines.append(pd.concat(cells, axis=1).rename_axis(None).to_string(na_rep="-"))
    lines += [
        f"Best for {task} on validation data: {name}" for task, name in summary["best"].items()
    ]
    lines += [f"Left out: {name} ({reason})" for name, reason in summary["left_out"].items()]
    return "\n".join(lines)


def _regression_columns(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    main = table[table["setting"] == "main"]
    return {metric.upper(): main[main["metric"] == metric] for metric in ("mse", "mae")}


def _signal_columns(table: pd.DataFrame, sparsity: int) -> dict[str, pd.DataFrame]:
    columns = {}
    for heading, setting, task, level in (
        ("approx., T = {:g}", "main", "approximation", sparsity),
        ("noise {:g} sd", "known_noise", "denoising", 0.5),
        ("{:.0%} scattered", "scattered", "filling", 0.5),
        ("{:.0%} in a region", "regions", "filling", 0.5),
    ):
        rows = table[(table["setting"] == setting) & (table["task"] == task)]
        if len(rows):
            nearest = min(rows["level"], key=lambda found: abs(found - level))
            columns[heading.format(nearest)] = rows[rows["level"] == nearest]
    return columns
