"""Plan the stages before any method: download, data, split, graph, Laplacian and basis."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from graphdl.data.sources import SOURCES
from graphdl.errors import InputError
from graphdl.study.config import Experiment, FileData, SignalData, SmoothSignalData
from graphdl.study.costs import Cost, estimate
from graphdl.study.identity import file_checksum
from graphdl.study.loading import SHIPPED
from graphdl.study.plan import Job, Plan

_MAKERS = {
    "table": "study.reading.table",
    "signals": "study.reading.signals",
    "diabetes": "study.reading.diabetes",
    "heat_kernels": "study.generating.heat_kernels",
    "smooth_signals": "study.generating.smooth_signals",
}


class InputPlanner:
    """The jobs that prepare one setting of an experiment for its methods."""

    def __init__(
        self, plan: Plan, name: str, experiment: Experiment, shape: tuple[int, int], seed: int
    ) -> None:
        self.plan, self.name, self.experiment, self.shape = plan, name, experiment, shape
        self.seed = seed if experiment.seed is None else experiment.seed
        self.data = self._data()
        settings = experiment.split.model_dump() | {
            "seed": self.seed,
            "regression": experiment.is_regression,
            "refit": experiment.refit,
        }
        self.split = self._add("split", "split", settings, {"data": self.data})

    def cost(self, fits: int = 0, dense_copies: int = 0) -> Cost:
        """The cost of a job on this data."""
        single = getattr(self.experiment.data, "dtype", None) == "float32"
        split, rows = self.experiment.split, self.shape[0]
        # A table has a graph for each part and σ, and three values of σ are usual.
        graphs = 3 * split.repeats * (split.folds + 1) if self.experiment.is_regression else 0
        degree = (
            rows // 3
            if self.experiment.graph.kind == "gaussian"
            else 2 * self.experiment.graph.n_neighbors
        )
        return estimate(
            self.shape,
            fits=fits,
            dense_copies=dense_copies,
            regression=self.experiment.is_regression,
            width=4 if single else 8,
            edges=graphs * rows * degree if dense_copies else 0,
        )

    def _add(
        self, stage: str, label: str, settings: dict[str, Any], inputs: dict[str, Job], **more: Any
    ) -> Job:
        cost = self.cost(fits=stage in ("data", "basis"), dense_copies=12)
        return self.plan.add(
            stage, self.name, label, settings=settings, inputs=inputs, cost=cost, **more
        )

    def _data(self) -> Job:
        data = self.experiment.data
        maker = _MAKERS[data.kind]
        settings = data.model_dump(exclude={"shape"}) | {"maker": maker}
        inputs, places = {}, {}
        if isinstance(data, FileData):
            beside = [data.coordinates, data.graph] if isinstance(data, SignalData) else []
            extra = [name for name in beside if name]
            if data.source in SOURCES:
                folder = Path(self.plan.results) / "raw"
                checksums = {file.path: file.sha256 for file in SOURCES[data.source]}
                settings["files"] = data.files or [name for name in checksums if name not in extra]
                for name in {*settings["files"], *extra} - checksums.keys():
                    raise InputError(
                        f"experiments.{self.name}.data: {data.source} has no file {name!r}"
                    )
                inputs["download"] = self._download(data.source, folder)
            else:
                folder = self.plan.root / "resources" / SHIPPED if data.source else Path()
                checksums = {name: file_checksum(folder / name) for name in [*data.files, *extra]}
            settings["checksums"] = checksums
            places["folder"] = str(folder)
        elif data.kind != "diabetes":
            settings |= {"seed": self.seed, "n_problems": self.experiment.split.repeats}
        modules = (maker.rpartition(".")[0],)
        return self._add("data", "data", settings, inputs, modules=modules, places=places)

    def _download(self, source: str, folder: Path) -> Job:
        cost = Cost(threads=1, mem_mb=300, minutes=30, tiny=False)
        job = self.plan.add(
            "download",
            source,
            "files",
            settings={"source": source},
            inputs={},
            cost=cost,
            places={"folder": str(folder)},
        )
        # The checksums say what the data is, however it was fetched.
        return replace(job, identity=source)

    def graph(self, sigma: float | None = None) -> Job:
        """The weights; `sigma` is a value from GDLR's grid."""
        experiment, data = self.experiment, self.experiment.data
        settings: dict[str, Any] = experiment.graph.model_dump() | {
            "regression": experiment.is_regression
        }
        if isinstance(data, SmoothSignalData) and settings["kind"] == "auto":
            # The graph that smoothed the signals. SDL writes 2σ² where eq. 6 has σ².
            settings |= {"kind": "gaussian", "sigma": data.sigma * 2**0.5, "threshold": data.radius}
        settings["sigma"] = sigma or settings["sigma"]
        needed = {"gaussian": "sigma", "inverse_distance": "radius"}.get(settings["kind"])
        if needed and settings[needed] is None:
            raise InputError(f"experiments.{self.name}.graph.{needed}: missing")
        inputs = {"data": self.data}
        has_layout = isinstance(data, SmoothSignalData) or (
            isinstance(data, SignalData) and (data.coordinates or data.graph)
        )
        if not has_layout:  # built from the training rows of each part
            inputs["split"] = self.split
            settings["scaling"] = experiment.scaling
        return self._add("graph", "graph", settings, inputs)

    def prepared(self, kind: str, sigma: float | None = None) -> Job:
        """The graph, its Haar basis or a kind of Laplacian."""
        graph = self.graph(sigma)
        if kind == "graph":
            return graph
        if kind == "basis":
            return self._add("basis", "haar", {}, {"graph": graph})
        return self._add("laplacian", kind, {"kind": kind}, {"graph": graph})
