"""The jobs of a run. Each writes one file, whose name carries the hash of what makes it."""

import json
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from graphdl.study.costs import Cost
from graphdl.study.identity import PACKAGE, code_hash, digest, file_checksum, module_file

LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba", "pandas", "pyamg")


@dataclass(frozen=True)
class Job:
    """One call of a stage's script."""

    stage: str
    path: str
    identity: str
    settings: dict[str, Any]
    inputs: dict[str, str]
    modules: tuple[str, ...]  # imported by name, and so not seen in the script's imports
    code: str
    cost: Cost
    experiment: str
    label: str

    @property
    def publishes(self) -> bool:
        """Whether it writes named files, and `path` is their receipt."""
        return self.path.endswith(".json")

    @property
    def order(self) -> str:
        """All that the script is told, as JSON."""
        keys = ("path", "identity", "settings", "inputs", "modules", "code")
        return json.dumps({key: getattr(self, key) for key in keys}, sort_keys=True)


class Plan:
    """Every job that the config defines, by the path of its output."""

    def __init__(self, root: Path, results: str) -> None:
        self.root = root
        self.results = results
        self.jobs: dict[str, Job] = {}
        self.versions = {name: version(name) for name in LIBRARIES}

    def script(self, stage: str) -> Path:
        """The script of a stage."""
        return self.root / "workflow" / "scripts" / f"{stage}.py"

    def template_hash(self) -> str:
        """A hash of the report's files that are not Python."""
        files = sorted((PACKAGE / "report" / "templates").glob("[!.]*"))
        return digest([file_checksum(path) for path in files])

    def add(
        self,
        stage: str,
        experiment: str,
        label: str,
        *,
        settings: dict[str, Any],
        inputs: dict[str, Job],
        cost: Cost,
        modules: tuple[str, ...] = (),
        path: str | None = None,
        places: dict[str, Any] | None = None,
    ) -> Job:
        """Add a job, or return the same one if it is there.

        `places` are further settings that say where files are, and change no result.
        """
        code = code_hash(self.script(stage), *map(module_file, modules))
        made_from = {role: job.identity for role, job in inputs.items()}
        identity = digest([stage, settings, made_from, code, self.versions])
        path = path or f"{self.results}/cache/{stage}/{experiment}/{label}-{identity}.npz"
        paths = {role: job.path for role, job in inputs.items()}
        settings = settings | (places or {}) | {"job": f"{stage} {experiment} {label}"}
        job = Job(stage, path, identity, settings, paths, modules, code, cost, experiment, label)
        return self.jobs.setdefault(path, job)
