"""The public files of a study, and the cached bundles that they are copied from."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from graphdl import __version__
from graphdl.cache.artifacts import Artifact, Artifacts, Cost
from graphdl.cache.identity import file_checksum, library_version
from graphdl.experiments.chains import Chain, Chains
from graphdl.experiments.config import PAPERS, Config
from graphdl.experiments.costs import estimate
from graphdl.experiments.loading import MAIN, Experiment
from graphdl.experiments.methods import REGRESSORS, SIGNAL_MODELS, listed_name
from graphdl.experiments.runs import TASKS
from graphdl.report.contents import paper_files

_TEMPLATES = Path(__file__).parents[1] / "report" / "templates"
_DECLARED = (
    "title",
    "level_axis",
    "level_format",
    "headline_level",
    "variants",
    "relative_to",
    "note",
)

# Bundles, each with the public names that are copied out of it.
Publication = dict[Artifact, list[str]]


class Study:
    """Plans what a config makes public. Building one changes no file.

    After a failure, `failure_of` says why an artifact is missing, and the results of the other
    methods are published without it.
    """

    def __init__(
        self,
        config: Config,
        experiments: dict[str, Experiment],
        root: Path,
        path_of: Callable[[Artifact], str],
        failure_of: Callable[[Artifact], str | None] = lambda artifact: None,
    ) -> None:
        self.config, self.experiments, self.root = config, experiments, root
        self.path_of, self.failure_of = path_of, failure_of
        self.artifacts = Artifacts(root / "workflow" / "scripts")
        self.chains = Chains(self.artifacts, experiments, root, Path(config.results, "raw"))

    def _add(
        self, rule: str, part: str, settings: dict[str, Any], inputs: Any, **more: Any
    ) -> Artifact:
        wildcards = {"study": self.config.study, "part": part}
        more.setdefault("cost", Cost())
        return self.artifacts.add(rule, "bundle_id", wildcards, settings, inputs, **more)

    def experiment(self, name: str) -> Publication:
        """An experiment's tables, models and figures. Its summary comes first."""
        experiment, failed = self.experiments[name], {}
        chains: dict[tuple[str, str], Chain] = {}
        for key, setting in experiment.settings.items():
            for method in setting.runs:
                chain = self.chains.of(name, key, method)
                if cause := next(
                    filter(None, map(self.failure_of, [chain.models, *chain.scores])), None
                ):
                    failed[method] = f"failed: {cause}"
                else:
                    chains[key, method] = chain
        main = {method: chain for (key, method), chain in chains.items() if key == MAIN}
        if not main:
            return {}
        summary = self._summary(experiment, chains, main, failed)
        files = [f"{folder}/{name}.csv" for folder in ("tables", "scores", "grids", "artifacts")]
        files += [f"sweeps/{name}/{key}.csv" for key in experiment.sweeps]
        own = [run for run in summary.settings["runs"] if run["published"]]
        best = sorted({f"best-{task}" for run in own for task in run["validated"]})
        files += [
            f"models/{name}/{model}.npz" for model in (*(run["method"] for run in own), *best)
        ]

        scored = {task for chain in main.values() for task in chain.run.tasks}
        tasks = [t for t in sorted(scored) if TASKS[t](**experiment.main.tasks[t]).is_asked(True)]
        drawn = [f"figures/{name}/{task}.pdf" for task in tasks]
        drawn += [f"latex/{name}/{task}.tex" for task in tasks]
        drawn += [f"sweeps/{name}/{key}.pdf" for key in experiment.sweeps]
        settings = {"tasks": tasks, "matplotlib": library_version("matplotlib")}
        drawing = self._add("draw_experiment", name, settings, {"summary": [summary]})
        return {summary: files, drawing: drawn}

    def _summary(
        self,
        experiment: Experiment,
        chains: dict[tuple[str, str], Chain],
        main: dict[str, Chain],
        failed: dict[str, str],
    ) -> Artifact:
        judge, runs = self.chains.judge(experiment.name), []
        inputs: dict[str, list[Artifact]] = {"scores": [], "searches": [], "models": []}

        def numbered(role: str, artifacts: list[Artifact]) -> list[int]:
            inputs[role] += [one for one in artifacts if one not in inputs[role]]
            return [inputs[role].index(one) for one in artifacts]

        for (setting, method), chain in chains.items():
            competes = setting == MAIN and method in self.experiments[judge].main.runs
            judged = self.chains.of(judge, MAIN, method) if competes else None
            published = setting == MAIN and chain.run.is_ours
            runs.append(
                {
                    "setting": setting,
                    "method": method,
                    "select": chain.run.settings.select,
                    "limits": chain.run.settings.limits,
                    "validated": judged.validated if judged else [],
                    "scores": numbered("scores", chain.scores),
                    "validations": numbered("scores", judged.scores if judged else []),
                    "searches": numbered("searches", chain.searches),
                    "published": numbered("models", [chain.models] * published),
                }
            )
        first = self.chains.inputs(experiment.name, MAIN)
        inputs |= {"data": [first.data], "split": [first.split], "graph": [], "basis": []}
        holds, config = experiment.main.data.holds, experiment.main.config
        used = [one for chain in main.values() for one in chain.models.ancestors()]
        for role in ("graph", "basis") if holds == "signals" else ():  # to draw them
            inputs[role] = [one for one in used if one.rule == f"build_{role}"][:1]
        units = ["scaled", "original"] if config.scaling == "minmax" else ["original"]
        if holds == "signals":
            units = ["original", "scaled"] if config.defaults else ["scaled", "original"]
            units = ["scaled"] if experiment.main.data.generated else units
        about = _about(experiment, chains, first.seed)
        about["left_out"] = experiment.main.left_out | failed
        tasks = [TASKS[task] for task in about["tasks"]]
        return self._add(
            "summarise_experiment",
            experiment.name,
            {"about": about, "runs": runs, "units": units},
            inputs,
            cost=estimate(experiment.main, fits=0, dense_copies=12),
            modules=[module for task in tasks for module in task.variant_modules],  # `save` tunes
            places={"cached": self._index(chains)},
        )

    def _index(self, chains: dict[tuple[str, str], Chain]) -> list[list[str]]:
        """Where each cached file of each method lies."""
        return [
            [setting, method, one.rule, self.path_of(one)]
            for (setting, method), chain in chains.items()
            for one in dict.fromkeys([*reversed([*chain.models.ancestors()]), *chain.scores])
            if one.rule != "download_files"
        ]

    def overview(
        self, summaries: dict[str, Artifact], not_run: dict[str, str], extended: bool = False
    ) -> Publication:
        """The page over these experiments and, for the papers, the claims and the figures."""
        part, inputs = "extended" if extended else "run", {"summaries": [*summaries.values()]}
        drawing = {name: library_version(name) for name in ("matplotlib", "snakemake")}
        publication: Publication = {}
        claims = []
        if self.config.study == PAPERS and not extended:
            # Results of `extended` stand beside the verdicts, from the reference.
            tables = sorted((self.root / "results/reference/tables").glob("*.csv"))
            asides = {path.stem: path for path in tables if path.stem in self.config.extended}
            judging = {
                "not_run": not_run,
                "asides": {k: file_checksum(p) for k, p in asides.items()},
            }
            places = {"reference_tables": {name: str(path) for name, path in asides.items()}}
            claims = [self._add("judge_claims", part, judging, inputs, places=places)]
            publication[claims[0]] = ["claims.csv", "claim-variants.csv"]
            files = paper_files(summaries) + ["paper/NOT_RUN.txt"] * bool(not_run)
            paper = self._add("draw_paper", part, {"not_run": not_run} | drawing, inputs)
            publication[paper] = files
        pages = ["extended.html" if extended else "report.html"]
        if self.config.study != PAPERS and not extended:  # the next study replaces report.html
            pages.append(f"reports/{self.config.run[0]}.html")
        run = {"study": "extended" if extended else self.config.study, "seed": self.config.seed}
        settings: dict[str, Any] = {
            "run": run | {"not_run": not_run, "versions": drawing | {"graphdl": __version__}},
            "pages": pages,
            "templates": [file_checksum(path) for path in sorted(_TEMPLATES.glob("[!.]*"))],
        }
        return publication | {
            self._add("write_page", part, settings, inputs | {"claims": claims}): pages
        }


def _about(
    experiment: Experiment, chains: dict[tuple[str, str], Chain], seed: int
) -> dict[str, Any]:
    """What the summary says of the experiment, its methods and its tasks."""
    config, runs = experiment.main.config, {name: chain.run for (_, name), chain in chains.items()}
    methods: dict[str, dict[str, Any]] = {}
    # Regressors and models of signals never share a figure, so each family's markers start anew.
    holds = experiment.main.data.holds
    family = [*(REGRESSORS if holds == "table" else SIGNAL_MODELS)]
    outside = sorted(name for name, run in runs.items() if run.settings.estimator)
    for name, run in runs.items():
        base = name if run.settings.estimator else listed_name(name)
        methods[name] = {
            "label": run.method.label,
            "role": run.method.role,
            "colour": run.method.colour,
            "place": len(family) + outside.index(name)
            if name in outside
            else family.index(str(base)),
            "is_variant": base != name,
            "is_published": run.is_ours,
            "task": run.tasks[0],
        }
    tasks = {
        name: {key: getattr(TASKS[name], key) for key in _DECLARED}
        | {
            "sign": TASKS[name].sign(),
            "metrics": {k: asdict(m) for k, m in TASKS[name].metrics.items()},
        }
        for name in experiment.main.tasks
        if any(name in run.tasks for run in runs.values())
    }
    return {
        "name": experiment.name,
        "title": config.title or experiment.name,
        "substitute": config.substitute,
        "unit_name": config.unit,
        "sparsity": next(
            filter(None, (run.sparsity for run in experiment.main.runs.values())), None
        ),
        "seed": seed,
        "methods": methods,
        "tasks": tasks,
        "setting_titles": {key: one.config.title for key, one in experiment.settings.items()},
        "sweeps": experiment.sweeps,
    }
