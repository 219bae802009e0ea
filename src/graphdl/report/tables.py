"""Tables of scores."""

import re
from collections import Counter
from collections.abc import Iterable
from statistics import fmean, median

from graphdl.report.document import ABSENT, Row, Table, change, mean_and_sd, number, parameter
from graphdl.report.results import GAP_SHAPES, Results, role
from graphdl.study.methods import NOISY_INPUT, label
from graphdl.study.published import PUBLISHED

PAPER_TABLES = {"gdlr_synthetic": ("table1", "Table I"), "energy": ("table2", "Table II")}
_CHOSEN = "chosen on validation data"
_RIVALS = (("p12", ["sdl"]), ("main", ["ksvd", "ksvd_centred"]), ("main", ["pca"]))
_SETTING_NAMES = {
    "paper": "the paper's K and σ",
    "tuned_on_test": "tuned on the test split: not a fair estimate",
    "tenth_labelled": "a tenth of the labels",
    "start_basis": "started from the basis and signals",
    "start_signals": "started from signals alone",
    "unit_square": "unit square, all edges",
    "unit_square_signals": "unit square, all edges, started from signals",
    "short_edges": "unit square, short edges",
    "short_edges_signals": "unit square, short edges, started from signals",
    "scarce": "few training signals",
    "p12": "P = 12",
}


def setting_name(setting: str) -> str:
    return _SETTING_NAMES.get(setting) or re.sub(r"^k(\d+)$", r"K = \1", setting).replace("_", " ")


def _spread_note(results: Results) -> str:
    counts = sorted({score.n for score in results.scores().values()})
    if not counts or counts == [1]:
        return "Test error of a single repeat." if counts else ""
    if len(counts) == 1:
        return f"Test error, mean ± sd over {counts[0]} repeats."
    return (
        f"Test error, mean ± sd over {counts[0]} to {counts[-1]} repeats. "
        "Means over different repeats compare only roughly."
    )


def _row(results: Results, task: str, name: str, cells: Iterable[str]) -> Row:
    remark = _CHOSEN if results.summary["best"].get(task) == name else ""
    return Row([label(name), *cells], name, remark)


def published_table(results: Results) -> Table:
    """Table I or II of the GDLR paper, beside the values that it prints."""
    published = PUBLISHED[results.name]
    first, *other_units = results.units()
    header = ["Method"]
    for metric in ("mse", "mae"):
        header += [results.quantity(metric), f"Published {metric.upper()}"]
    header += [results.quantity(metric, unit) for unit in other_units for metric in ("mse", "mae")]
    shown = [(n, s) for s in ("main", "paper") for n in published if results.score(n, s)]
    rows = []
    for name, setting in shown:
        cells = [label(name)]
        for metric, value in published[name].items():
            cells += [mean_and_sd(results.score(name, setting, metric, first)), f"{value:g}"]
        for unit in other_units:
            cells += [mean_and_sd(results.score(name, setting, m, unit)) for m in ("mse", "mae")]
        fixed = "the paper's K" if name == "dlr" else setting_name(setting)
        rows.append(Row(cells, name, "" if setting == "main" else fixed))
    note = f"{_spread_note(results)} Parameters are chosen by cross-validation on training data."
    if results.name == "gdlr_synthetic":
        # The problems differ in scale by orders of magnitude, so a few of them decide the mean.
        header.append("Median MSE")
        for row, (name, setting) in zip(rows, shown, strict=True):
            row.cells.append(number(median(results.repeats(name, setting))))
        note += " The paper does not give its generating matrices, so compare only the order."
    return Table(f"{PAPER_TABLES[results.name][1]}. {results.title}", header, rows, note)


def ranking(results: Results) -> Table:
    """Regression, or approximation at the training sparsity, from the lowest test error."""
    scores = results.scores()
    metrics = ("mse", "mae") if results.is_regression else ("rmse",)
    columns = [(metric, unit) for unit in results.units() for metric in metrics]
    lowest = min((score.mean for score in scores.values()), default=0)
    rows: list[Row] = []
    for name, score in scores.items():
        cells = [mean_and_sd(results.score(name, "main", *column)) for column in columns]
        cells.insert(1, change(score.mean, lowest) if rows else "lowest")
        rows.append(_row(results, results.task, name, cells))
    header = ["Method", *(results.quantity(*column) for column in columns)]
    header.insert(2, "Against the lowest")
    task = "Prediction" if results.is_regression else f"Approximation with {results.sparsity} atoms"
    return Table(task, header, rows, _spread_note(results))


def by_level(results: Results, task: str, setting: str, caption: str) -> Table:
    """A row for each method, from the lowest mean error, and a column for each level."""
    curves = {name: results.curve(name, task, setting) for name in results.methods(task, setting)}
    levels = sorted({score.level for scores in curves.values() for score in scores})
    rows = []
    for name in sorted(curves, key=lambda name: fmean(score.mean for score in curves[name])):
        at_level = {score.level: score.mean for score in curves[name]}
        rows.append(_row(results, task, name, (number(at_level.get(level)) for level in levels)))
    form = {"approximation": "T = {:g}", "denoising": "Noise {:g}", "filling": "{:.0%} missing"}
    note = f"Mean test error: {results.quantity()}."
    if task == "denoising":
        note += " Noise is a share of the data's sd."
    return Table(caption, ["Method", *map(form[task].format, levels)], rows, note)


def filling_ranking(results: Results) -> Table:
    shapes = [shape for shape in GAP_SHAPES if results.methods("filling", shape)]
    errors: dict[str, dict[str, float]] = {}
    for shape in shapes:
        for name in results.methods("filling", shape):
            scores = results.curve(name, "filling", shape)
            errors.setdefault(name, {})[shape] = fmean(score.mean for score in scores)
    rows = [
        _row(results, "filling", name, (number(errors[name].get(shape)) for shape in shapes))
        for name in sorted(errors, key=lambda name: fmean(errors[name].values()))
    ]
    header = ["Method", *(GAP_SHAPES[shape].capitalize() for shape in shapes)]
    note = f"Test error on the missing values: {results.quantity()}, averaged over shares missing."
    return Table("Filling gaps", header, rows, note)


def side_studies(results: Results) -> Table:
    rows = []
    for setting in results.settings():
        for name in results.methods(setting=setting) if setting != "main" else ():
            score = results.score(name, setting)
            if score is None:
                continue
            same_level = [main for main in results.curve(name) if main.level == score.level]
            cells = [label(name), mean_and_sd(score), mean_and_sd(next(iter(same_level), None))]
            level = "" if score.level == results.sparsity else f", {score.level:g} atoms"
            rows.append(Row(cells, name, setting_name(setting) + level))
    header = ["Method and setting", results.quantity(), "In the main setting"]
    return Table("Other settings, beside the main one", header, rows, "Test error, mean ± sd.")


def graph_ablation(every: Iterable[Results]) -> Table:
    """Kernel GDLR with and without its graph term."""
    rows = []
    for results in every:
        for setting, labels in (
            ("main", "all labels"),
            ("tenth_labelled", "a tenth of the labels"),
        ):
            full = results.score("kernel_gdlr", setting)
            plain = results.score("kernel_gdlr_no_graph", setting)
            if full and plain:
                cells = [change(full.mean, plain.mean), mean_and_sd(full), mean_and_sd(plain)]
                rows.append(Row([results.title, *cells], remark=labels))
    header = ["Data", "Change from the graph", "With the graph", "β = 0"]
    note = "Kernel GDLR's test MSE, mean ± sd. A negative change means that the graph helps."
    return Table("What the graph term adds", header, rows, note)


def adaptive_gains(every: Iterable[Results]) -> Table:
    """Adaptive SDL against the method to beat, in each of its tasks."""
    rows = []
    for results in every:
        cells = []
        for setting, rivals in _RIVALS:
            scores = results.scores(setting)
            errors = [scores[name].mean for name in rivals if name in scores]
            ours = scores.get("adaptive_sdl")
            cells.append(change(ours.mean, min(errors)) if ours and errors else ABSENT)
        for task, setting in (("denoising", "known_noise"), ("filling", "scattered")):
            wiener = {score.level: score.mean for score in results.curve("wiener", task, setting)}
            ratios = sorted(
                score.mean / wiener[score.level]
                for score in results.curve("adaptive_sdl", task, setting)
                if wiener.get(score.level)
            )
            cells.append(f"{change(ratios[0], 1)} to {change(ratios[-1], 1)}" if ratios else ABSENT)
        if set(cells) != {ABSENT}:
            rows.append(Row([results.caption, *cells]))
    header = [
        "Data",
        "Against SDL, both at P = 12",
        "Against the better K-SVD",
        "Against PCA",
        "Denoising, against Wiener",
        "Scattered gaps, against Wiener",
    ]
    note = "Change in mean test RMSE; negative is better. A range runs over the levels tested."
    return Table("Adaptive SDL against the methods to beat", header, rows, note)


def costs(results: Results) -> Table:
    """Training time, size and the parameters that were chosen most often."""
    rows = []
    parameters = results.main_runs("parameters")
    for name, seconds in results.main_runs("cpu_seconds").items():
        cells = [label(name), number(fmean(seconds))]
        if not results.is_regression:
            cells.append(number(results.stored_numbers(name), like=100))
        choices = Counter(map(parameter, parameters.get(name, [{}])))
        rows.append(Row([*cells, choices.most_common(1)[0][0] or ABSENT], name))
    sizes = [] if results.is_regression else ["Numbers stored"]
    header = ["Method", "CPU seconds", *sizes, "Parameters"]
    note = "Mean time of one fit, without the search. Parameters are the most frequent choice."
    return Table("Time and size", header, rows, note, numeric_columns=1 + len(sizes))


def restorers(results: Results, task: str, setting: str) -> list[str]:
    """The methods worth a curve: the extensions, their rivals, and the papers' two main ones."""
    names = [name for name in results.methods(task, setting) if name != NOISY_INPUT]
    rivals = ("sdl", "ksvd", "wiener", "tikhonov", "temporal", results.summary["best"].get(task))
    chosen = [name for name in names if name in rivals or role(name) == "extension"]
    return chosen if len(names) > 6 else names
