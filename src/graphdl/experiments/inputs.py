"""The artifacts that come before any method: data set, split, graph, Laplacian and basis."""

from pathlib import Path
from typing import Any

from graphdl.cache.artifacts import Artifact, Artifacts, Cost
from graphdl.data.kinds.files import SHIPPED
from graphdl.errors import InputError
from graphdl.experiments.costs import estimate
from graphdl.experiments.loading import Experiment, Setting
from graphdl.stages.graph_settings import GraphSettings


class Inputs:
    """What one setting of an experiment prepares for its methods."""

    def __init__(
        self, artifacts: Artifacts, experiment: Experiment, setting: Setting, root: Path, raw: Path
    ) -> None:
        self._artifacts, self._experiment, self._setting = artifacts, experiment, setting
        config = setting.config
        self.seed = experiment.seed if config.seed is None else config.seed
        self.scaling = config.scaling if setting.data.holds == "table" else None
        self.data = self._data(root, raw)
        split = {"split": config.split.model_dump(), "seed": self.seed, "refit": config.refit}
        self.split = self._add("split_rows", "split_id", self.data, split, data=self.data)

    def _cost(self, fits: int) -> Cost:
        return estimate(self._setting, fits, 12, group=f"{self._experiment.folder}-inputs")

    def _add(
        self,
        rule: str,
        id_name: str,
        within: Artifact,
        settings: dict[str, Any],
        **inputs: Artifact,
    ) -> Artifact:
        wildcards = within.wildcards | {key: settings[key] for key in settings.keys() & {"kind"}}
        roles = {role: [artifact] for role, artifact in inputs.items()}
        cost = self._cost(fits=rule == "build_basis")
        return self._artifacts.add(rule, id_name, wildcards, settings, roles, cost)

    def _data(self, root: Path, raw: Path) -> Artifact:
        data, downloads = self._setting.data, []
        folder = root / "resources" / SHIPPED if getattr(data, "source", None) else Path()
        if source := data.download():
            folder, cost = raw, Cost(mem_mb=300, minutes=30)
            names, places = {"source": source}, {"folder": str(raw)}
            downloads.append(
                self._artifacts.add(
                    "download_files", "download_id", names, {}, {}, cost, (), places
                )
            )
        repeats = {"seed": self.seed, "repeats": self._setting.config.split.repeats}
        settings = {
            "data": data.model_dump(mode="json"),
            "checksums": data.checksums(folder),
            "generate": repeats if data.generated else {},
        }
        return self._artifacts.add(
            "make_dataset",
            "data_id",
            {"experiment": self._experiment.folder},
            settings,
            {"download": downloads},
            self._cost(fits=1),
            modules=[type(data).__module__],
            places={"folder": str(folder)},
        )

    def graph(self, settings: GraphSettings, sigma: float | None = None) -> Artifact:
        """The weights. `sigma` is a value from a method's grid."""
        values = settings.model_dump(exclude={"laplacian"})
        values |= self._setting.data.own_graph() if settings.kind == "auto" else {}
        values["sigma"] = sigma or values["sigma"]
        needed = {"gaussian": "sigma", "inverse_distance": "radius"}.get(values["kind"])
        if needed and values[needed] is None:
            raise InputError(f"experiments.{self._experiment.name}.graph.{needed}: missing")
        own = {"graph": values, "scaling": self.scaling}
        return self._add(
            "build_graph", "graph_id", self.split, own, data=self.data, split=self.split
        )

    def laplacian(self, graph: Artifact, kind: str) -> Artifact:
        """One kind of Laplacian of a graph."""
        return self._add("build_laplacian", "laplacian_id", graph, {"kind": kind}, graph=graph)

    def basis(self, graph: Artifact) -> Artifact:
        """The Haar basis of a graph."""
        return self._add("build_basis", "basis_id", graph, {}, graph=graph)
