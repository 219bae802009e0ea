"""Tables of one experiment's scores."""

from collections import Counter
from collections.abc import Iterable
from statistics import fmean

from graphdl.report.document import ABSENT, Row, Table, change, mean_and_sd, number, parameter
from graphdl.report.results import Results, View


def spread_note(results: Results, view: View) -> str:
    count = max((score.n for score in results.ranked(view).values()), default=1)
    if count == 1:
        return "Test scores of a single repeat."
    return f"Test scores, mean ± sd over the {count} repeats that all methods share."


def row(results: Results, name: str, cells: Iterable[str], remark: str = "") -> Row:
    return Row([results.label(name), *cells], results.summary.methods[name], remark)


def _chosen(results: Results, view: View, name: str) -> str:
    is_chosen = view.setting == results.main.setting and results.summary.best.get(view.task) == name
    return "chosen on validation data" * is_chosen


def ranking(results: Results, view: View) -> Table:
    """Every metric at the headline level, with the best method first."""
    scores = results.ranked(view)
    if not scores:
        return Table("", [], [])
    leader, best = next(iter(scores.items()))
    metrics = [
        metric
        for metric in results.tasks[view.task]["metrics"]
        if any(results.curve(name, view, metric) for name in scores)
    ]
    rows = []
    for name, score in scores.items():
        cells = [mean_and_sd(results.headline(name, view, metric)) for metric in metrics]
        cells.insert(1, "best" if name == leader else change(score.mean, best.mean))
        rows.append(row(results, name, cells, _chosen(results, view, name)))
    for name in [name for name in results.summary.methods if name not in scores]:
        if any(found := [results.headline(name, view, metric) for metric in metrics]):
            rows.append(row(results, name, [ABSENT, *map(mean_and_sd, found)]))  # not ranked
    header = ["Method", *(results.quantity(view, metric) for metric in metrics)]
    header.insert(2, "Against the best")
    caption = ", ".join(filter(None, [results.heading(view), results.level_name(view, best.level)]))
    return Table(caption, header, rows, spread_note(results, view))


def by_level(results: Results, view: View) -> Table:
    """A row for each method, the best first, and a column for each level."""
    curves = {name: results.curve(name, view) for name in results.ranked(view)}
    levels = sorted({score.level for scores in curves.values() for score in scores} - {None})
    if len(levels) < 2:
        return ranking(results, view)
    rows = []
    for name, scores in curves.items():
        at_level = {score.level: score.mean for score in scores}
        cells = (number(at_level.get(level)) for level in levels)
        rows.append(row(results, name, cells, _chosen(results, view, name)))
    header = ["Method", *(results.level_name(view, level).capitalize() for level in levels)]
    note = f"Mean test {results.quantity(view)}. {results.tasks[view.task]['note']}".strip()
    return Table(results.heading(view), header, rows, note)


def side_studies(results: Results) -> list[Table]:
    """The ranking in each further setting."""
    tables = []
    for setting in results.side_settings():
        for view in results.views(setting=setting)[:1]:
            tables.append(ranking(results, view))
            tables[-1].caption = results.setting_name(setting)
    return tables


def sweep(results: Results, key: str, view: View) -> Table:
    """The headline score of each method at each value of a swept key."""
    values = results.summary.sweeps[key]
    views = [view._replace(setting=setting) for setting in values]
    rows = [
        row(results, name, (mean_and_sd(results.headline(name, one)) for one in views))
        for name in dict.fromkeys(name for one in views for name in results.methods(one))
    ]
    header = [key, *map(parameter, values.values())]
    return Table(results.heading(view), header, rows, f"Test {results.quantity(view)}, mean ± sd.")


def extension_gains(every: Iterable[Results]) -> Table:
    """Each extension against the best other method, in each of its tasks."""
    rows = []
    for results in every:
        for view in results.views():
            scores = results.ranked(view, trivial=False)
            rival = next((name for name in scores if results.role(name) != "extension"), None)
            ours = next((name for name in scores if results.role(name) == "extension"), None)
            if rival and ours:
                task = filter(
                    None, [results.heading(view), results.level_name(view, scores[ours].level)]
                )
                cells = [
                    change(scores[ours].mean, scores[rival].mean),
                    *map(results.label, (ours, rival)),
                ]
                rows.append(Row([results.caption, *cells], remark=", ".join(task)))
    header = ["Data and task", "Change in test error", "Best extension", "Best other method"]
    note = "A negative change means that the extension is better."
    return Table("The extensions against the methods to beat", header, rows, note, 1)


def costs(results: Results) -> Table:
    """Training time, and the parameters that were chosen most often."""
    rows = []
    for name, run in results.main_runs.items():
        if run.observations:
            seconds = fmean(one["cpu_seconds"] for one in run.observations)
            usual = Counter(map(parameter, run.parameters)).most_common(1)[0][0]
            rows.append(row(results, name, [number(seconds), usual or ABSENT]))
    note = "Mean time of one fit, without the search. Parameters are the most frequent choice."
    return Table("Time and parameters", ["Method", "CPU seconds", "Parameters"], rows, note, 1)
