"""Tables I and II of the GDLR paper."""

import numpy as np

from graphdl.claims.published import TABLE_I, TABLE_II
from graphdl.report.document import ABSENT, Row, Table, mean_and_sd, number
from graphdl.report.results import Results, View
from graphdl.report.tables import row, spread_note
from graphdl.tasks.base import MEAN

_METRICS = ("mse", "mae")


def _rows_of(results: Results, names: list[str]) -> list[tuple[str, View]]:
    """These methods in the main setting, and then in each side setting."""
    views = [results.main._replace(setting=one) for one in ("main", *results.side_settings())]
    found = [(name, view) for view in views for name in names if results.repeats(name, view)]
    return [(name, view) for name, view in found if view == results.main or name != MEAN]


def _remark(results: Results, view: View) -> str:
    return "" if view == results.main else results.setting_name(view.setting)


def _repeated(results: Results, caption: str, note: str) -> Table:
    rows = []
    for name, view in _rows_of(results, [*TABLE_I, MEAN]):
        cells = [mean_and_sd(results.headline(name, view, metric)) for metric in _METRICS]
        median = number(np.median(results.repeats(name, view)[None]))
        rows.append(row(results, name, [*cells, median], _remark(results, view)))
    header = ["Method", *(results.quantity(results.main, m) for m in _METRICS), "Median MSE"]
    tuning = "Parameters are chosen by cross-validation on training rows."
    return Table(caption, header, rows, f"{spread_note(results, results.main)} {tuning} {note}")


def _on_the_papers_split(results: Results) -> Table:
    rows: list[Row] = []
    for name, view in _rows_of(results, [*dict.fromkeys([*TABLE_II, *results.main_runs, MEAN])]):
        mse, mae = (results.repeats(name, view, metric)[None] for metric in _METRICS)
        printed = TABLE_II.get(name, {})
        spread = f"{number(mse.min())} to {number(mse.max())}"
        cells = [
            number(np.median(mse)),
            printed.get("mse", ABSENT),
            number(np.median(mae)),
            printed.get("mae", ABSENT),
            ABSENT if number(mse.min()) == number(mse.max()) else spread,
        ]
        rows.append(row(results, name, cells, _remark(results, view)))
    header = ["Method", "MSE", "Published MSE", "MAE", "Published MAE", "Range of the MSE"]
    note = (
        f"The file's first {results.summary.n_train} rows train and its last "
        f"{results.summary.n_test} test, with the target scaled to [0, 1]. The values are medians "
        f"over {len(mse)} random starts. Unless a row says otherwise, parameters are chosen by "
        "cross-validation on the training rows."
    )
    return Table("Table II. Energy, on the paper's own split", header, rows, note)


def paper_table(results: Results) -> Table:
    """The table of one of the GDLR paper's experiments."""
    if results.name == "energy_published":
        return _on_the_papers_split(results)
    if results.name == "energy":
        note = "These are other test rows than the paper's, so no published value stands here."
        return _repeated(results, "Table II, continued. Energy, over random splits", note)
    note = (
        "The problems differ in scale, so a few of them decide the mean. The paper does not give "
        "its generating matrices, so only its order can be compared: GDLR, KR, LR, DLR."
    )
    return _repeated(results, f"Table I. {results.title}", note)
