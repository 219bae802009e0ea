"""A whole run as the Snakefile sees it: its jobs, its targets and its named files."""

from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from graphdl import __version__
from graphdl.data.availability import why_unavailable
from graphdl.data.sources import SOURCES
from graphdl.study.costs import Cost
from graphdl.study.loading import load_config
from graphdl.study.plan import Job, Plan
from graphdl.study.plan_methods import MethodPlanner, units
from graphdl.study.receipts import is_current, read_receipt, withdraw

PAPERS = "papers"
_PAGE_COST = Cost(threads=1, mem_mb=1500, minutes=15, tiny=False)


class Pipeline:
    """Checks the config and plans every job. Building one changes no file."""

    def __init__(self, raw_config: dict[str, Any], root: Path) -> None:
        self.config, self.studies = load_config(raw_config)
        self.results = Path(self.config.results).as_posix()
        self.plan = Plan(root, self.results)
        self.selected, self.extended = (
            [name for name in dict.fromkeys(names) if name in self.studies]
            for names in (self.config.run, self.config.extended)
        )
        self._planner = MethodPlanner(self.plan, self.studies, self.config.seed)
        self.summary = cache(self._summary)
        for name in self.selected:  # others are planned when asked for, which keeps start-up short
            self.summary(name)
        self.why_not_run = cache(self._why_not_run)
        self._why_unavailable = cache(why_unavailable)

    def receipt(self, name: str) -> str:
        """The path of a receipt."""
        return f"{self.results}/cache/receipts/{name}.json"

    def _publisher(
        self, stage: str, name: str, settings: dict[str, Any], inputs: dict[str, Job], cost: Cost
    ) -> Job:
        places = {"results": self.results, "study": self.config.study}
        path = self.receipt(f"{stage}-{name}")
        return self.plan.add(
            stage, name, "", settings=settings, inputs=inputs, cost=cost, path=path, places=places
        )

    def _summary(self, name: str) -> Job:
        study = self.studies[name]
        source, main = self._planner.inputs(name, "main"), study.main
        inputs = {"data": source.data, "split": source.split}
        runs = [
            (setting, label)
            for setting, case in study.settings.items()
            for label in sorted(case.methods)
        ]
        # Where parameters come from another experiment, so does the choice of the best method.
        origins = [
            chosen.carry.experiment for chosen in main.methods.values() if chosen and chosen.carry
        ]
        judge = next(
            (origin for origin in sorted(filter(None, origins)) if origin in self.studies), name
        )
        for setting, label in runs:
            run = self._planner.run(name, setting, label)
            inputs[f"scores {setting} {label}"] = run.evaluate
            if setting == "main":
                inputs[f"models {label}"] = run.train
                if label in self.studies[judge].main.methods:
                    inputs[f"validation {label}"] = self._planner.run(judge, "main", label).evaluate
        if not main.is_regression:  # draw the graph and the tree, if a method has had them built
            used = {job.path for job in self.upstream(*inputs.values())}
            drawn = {kind: source.prepared(kind) for kind in ("graph", "basis")}
            inputs |= {kind: job for kind, job in drawn.items() if job.path in used}
        about = {
            "name": name,
            "title": main.title or name,
            "kind": "regression" if main.is_regression else "signals",
            "substitute": main.substitute,
            "unit_name": main.unit,
            "unit": units(source)[0],
            "sparsity": int(main.params["n_nonzero_coefs"])
            if "n_nonzero_coefs" in main.params
            else None,
            "seed": source.seed,
            "left_out": study.left_out,
        }
        return self._publisher(
            "summary", name, {"about": about, "runs": runs}, inputs, source.cost(dense_copies=12)
        )

    def job_at(self, path: str) -> Job | None:
        """The job that writes a cached file, in whichever experiment."""
        for name in self.studies:
            if path in self.plan.jobs:
                break
            self.summary(name)
        return self.plan.jobs.get(path)

    def upstream(self, *jobs: Job) -> list[Job]:
        """These jobs and all that they depend on."""
        found, waiting = {}, [job.path for job in jobs]
        while waiting:
            if (path := waiting.pop()) not in found:
                found[path] = self.plan.jobs[path]
                waiting += found[path].inputs.values()
        return list(found.values())

    def _why_not_run(self, name: str) -> str | None:
        """Look for a data set only if a job needs it and has not read it yet."""
        if self.is_current(self.summary(name)):
            return None
        for job in self.upstream(self.summary(name)):
            source = job.settings.get("source")
            if job.stage == "data" and source in SOURCES and not Path(job.path).exists():
                return self._why_unavailable(source, Path(job.settings["folder"]))
        return None

    def not_run(self, names: list[str]) -> dict[str, str]:
        """The experiments among these whose data cannot be had, and what to do about it."""
        return {name: reason for name in names if (reason := self.why_not_run(name))}

    def available(self, names: list[str]) -> list[str]:
        """The experiments among these that can be run."""
        return [name for name in names if not self.why_not_run(name)]

    def overview(self, stage: str, extended: bool = False) -> Job:
        """The claims, the papers' figures or the page, over the experiments that can be run."""
        names = self.extended if extended else self.selected
        inputs = {name: self.summary(name) for name in self.available(names)}
        settings: dict[str, Any] = {"experiments": list(inputs), "not_run": self.not_run(names)}
        if stage != "claims":
            settings["templates"] = self.plan.template_hash()
        if stage == "page":
            has_claims = self.config.study == PAPERS and not extended
            if has_claims:
                inputs["claims table"] = self.overview("claims")
            versions = (
                self.plan.versions
                | {name: version(name) for name in ("matplotlib", "snakemake")}
                | {"graphdl": __version__}
            )
            study = "extended" if extended else self.config.study
            settings |= {
                "run": {"study": study, "seed": self.config.seed, "versions": versions},
                "claims": has_claims,
            }
            settings["pages"] = ["extended.html" if extended else "report.html"]
            if self.config.study != PAPERS:  # the next study in this folder replaces report.html
                settings["pages"].append(f"reports/{names[0]}.html")
        return self._publisher(
            stage, "extended" if extended else "run", settings, inputs, _PAGE_COST
        )

    def overviews(self) -> list[Job]:
        """What the default target asks for, besides the experiments."""
        stages = ("claims", "paper", "page") if self.config.study == PAPERS else ("page",)
        return [self.overview(stage) for stage in stages]

    def comparable(self) -> list[str]:
        """This run's experiments, and the extended ones whose tables are current."""
        extended = [name for name in self.extended if self.is_current(self.summary(name))]
        return [*self.available(self.selected), *extended]

    def priority(self, name: str) -> int:
        """The number of experiments that are larger than this one."""
        rows, columns = self.studies[name].shape
        return sum(
            study.shape[0] * study.shape[1] > rows * columns for study in self.studies.values()
        )

    def is_current(self, job: Job) -> bool:
        """Whether a publishing job's named files are what it would write now."""
        return is_current(job.path, job.identity)

    def withdraw_stale_files(self, asked_for: set[str]) -> None:
        """Remove this study's named files that a run from scratch would not give.

        Done before any job starts, so that a run that fails leaves no old result on show.
        """
        for path in sorted(Path(self.receipt("")).parent.glob("[!.]*.json")):
            stage, _, name = path.stem.partition("-")
            if read_receipt(path).get("study") != self.config.study:
                continue
            if stage != "summary":
                current = self.is_current(self.overview(stage, extended=name == "extended"))
            else:
                wanted = name in (*self.selected, *self.extended, *asked_for)
                current = wanted and self.is_current(self.summary(name))
            if not current:
                withdraw(path)
        for leftover in Path(self.results, "cache").rglob(".partial-*"):  # of killed jobs
            leftover.unlink(missing_ok=True)

    def closing_text(self, names: list[str], overviews: list[Job]) -> str:
        """The main tables, where the files are, and last what was not run."""
        done = [job for job in (*map(self.summary, names), *overviews) if self.is_current(job)]
        blocks = [text for job in done if (text := read_receipt(job.path).get("text"))]
        if blocks:
            blocks.append(f"Tables: {self.results}/tables/    Models: {self.results}/models/")
        blocks += [f"NOT RUN: {name}. {reason}" for name, reason in self.not_run(names).items()]
        return "\n\n".join(blocks)
