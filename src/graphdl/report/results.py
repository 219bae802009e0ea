"""An experiment's summary as tables and figures need it: means, rankings and names."""

import re
from typing import Any, NamedTuple

from graphdl.report.style import line_style
from graphdl.sections import MAIN
from graphdl.stages.summary import Summary


class Mean(NamedTuple):
    """A mean over `n` repeats."""

    level: Any
    mean: float
    sd: float | None
    n: int


class View(NamedTuple):
    """A set of scores that can be compared with each other."""

    task: str
    variant: str = ""
    setting: str = MAIN


class Results:
    """One experiment in one unit. Methods are compared on the repeats that they all have."""

    def __init__(self, summary: Summary, unit: str = "") -> None:
        self.summary, self.name, self.unit = summary, summary.name, unit or summary.unit
        # A title may end by naming a table or figure, which captions here do themselves.
        self.title = re.sub(r" \([^()]*(Table|Fig\.) \w+\)$", "", summary.title or self.name)
        self.label, self.tasks = summary.label, summary.tasks
        self.main = View(next(iter(summary.tasks)))
        order = sorted(
            summary.methods, key=lambda name: (summary.methods[name].get("place", 999), name)
        )
        self._order = order
        self.main_runs = {n: summary.runs[MAIN, n] for n in order if (MAIN, n) in summary.runs}
        counts = summary.scores.groupby(["task", "variant", "setting", "method"])[
            "repeat"
        ].nunique()
        self._shared = counts.groupby(["task", "variant"]).min().to_dict()
        self._views = dict.fromkeys(View(*key[:3]) for key in counts.index)

    def views(self, task: str = "", setting: str = MAIN) -> list[View]:
        """Those that have scores, in the order that the tasks declare."""
        return [
            view
            for name, declared in self.tasks.items()
            for variant in ("", *declared["variants"])
            if task in ("", name) and (view := View(name, variant, setting)) in self._views
        ]

    def side_settings(self) -> list[str]:
        """The settings besides `main` and those of sweeps."""
        swept = {setting for values in self.summary.sweeps.values() for setting in values}
        return sorted({view.setting for view in self._views} - swept - {MAIN})

    def repeats(self, name: str, view: View, metric: str = "") -> dict[Any, Any]:
        """A method's score in each shared repeat, by level."""
        found = self.summary.values(name, view.task, view.setting, view.variant, metric, self.unit)
        return {level: values[: self._shared[view[:2]]] for level, values in found.items()}

    def curve(self, name: str, view: View, metric: str = "") -> list[Mean]:
        """A method's scores by ascending level; empty if it has none."""
        return [
            Mean(level, values.mean(), values.std(ddof=1) if len(values) > 1 else None, len(values))
            for level, values in self.repeats(name, view, metric).items()
        ]

    def headline(self, name: str, view: View, metric: str = "") -> Mean | None:
        """A method's score at the level that stands for the task."""
        wanted = self.tasks[view.task]["headline_level"] or self.summary.sparsity or 0
        curve = self.curve(name, view, metric)
        return min(curve, key=lambda score: abs((score.level or 0) - wanted), default=None)

    def methods(self, view: View, trivial: bool = False) -> list[str]:
        """Those that have scores, in the order of the list of methods."""
        names = (name for name in self._order if trivial or self.role(name) != "trivial")
        return [name for name in names if self.repeats(name, view)]

    def ranked(self, view: View, trivial: bool = True) -> dict[str, Mean]:
        """Each method's headline score, the best first."""
        scores = {name: self.headline(name, view) for name in self.methods(view, trivial)}
        found = {name: score for name, score in scores.items() if score}
        sign = self.tasks[view.task]["sign"]

        def loss(name: str) -> tuple[bool, float]:
            return found[name].mean != found[name].mean, sign * found[name].mean  # NaN comes last

        return {name: found[name] for name in sorted(found, key=loss)}

    def role(self, name: str) -> str:
        return self.summary.methods[name]["role"]

    def marked_label(self, name: str) -> str:
        return f"{self.label(name)} †" if self.role(name) == "extension" else self.label(name)

    def style(self, name: str, **changes: Any) -> dict[str, Any]:
        return line_style(self.summary.methods[name]) | changes

    def in_own_unit(self) -> "Results":
        """The same results in the data's unit, which says more where no paper fixes the scale."""
        has_own = self.unit != "original" and "original" in set(self.summary.scores["unit"])
        return Results(self.summary, "original") if has_own else self

    def quantity(self, view: View, metric: str = "") -> str:
        """A name for an axis or a column, such as "RMSE (mph)"."""
        metrics = self.tasks[view.task]["metrics"]
        declared = metrics[metric or next(iter(metrics))]
        unit = "scaled" if self.unit == "scaled" else self.summary.unit_name
        if not (declared["power"] and unit):
            return declared["label"]
        squared = declared["power"] == 2 and self.unit != "scaled"
        return f"{declared['label']} ({unit}{', squared' * squared})"

    def heading(self, view: View) -> str:
        task = self.tasks[view.task]
        return task["variants"].get(view.variant) or task["title"]

    def level_name(self, view: View, level: float | None) -> str:
        return "" if level is None else self.tasks[view.task]["level_format"].format(level)

    def setting_name(self, setting: str) -> str:
        return self.summary.setting_titles.get(setting) or setting.replace("_", " ")

    @property
    def caption(self) -> str:
        """The title, which never passes substitute data off as the paper's."""
        needs_mark = self.summary.substitute and "substitute" not in self.title.lower()
        return f"{self.title} (substitute data)" if needs_mark else self.title
