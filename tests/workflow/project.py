"""A copy of the project with a small study, to run the real workflow on."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import yaml

ROOT = Path(__file__).resolve().parents[2]
CONFIG = """
study: small
run: [table, signals]
experiments:
  table:
    data: {kind: table, files: [table.csv], target: y, shape: [60, 3]}
    split: {repeats: 2, folds: 2}
    methods:
      gdlr: {params: {max_iter: 10}, grid: {beta: [0.01, 0.1]}}
      lr: {}
  signals:
    data: {kind: signals, files: [signals.csv], coordinates: nodes.csv, shape: [80, 12]}
    split: {repeats: 2}
    graph: {kind: knn, n_neighbors: 3}
    params: {n_nonzero_coefs: 2, max_iter: 3}
    evaluate: {sparsity: [1, 2]}
    methods:
      ksvd: {tasks: [approximation, denoising]}
      sdl: {tasks: [approximation], grid: {atom_sparsity: [2, 3]}, job_per_point: true}
"""


def write_data(folder, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(60, 3)), columns=["a", "b", "c"])
    table["y"] = table["a"] - 2 * table["b"] + rng.normal(size=60)
    table.to_csv(folder / "table.csv", index=False)
    names = [f"s{index}" for index in range(12)]
    signals = pd.DataFrame(rng.normal(size=(80, 12)).cumsum(axis=1), columns=names)
    signals.to_csv(folder / "signals.csv", index=False)
    nodes = pd.DataFrame({"id": names, "x": np.arange(12.0), "y": 3 * rng.random(12)})
    nodes.to_csv(folder / "nodes.csv", index=False)


def tables(results):
    return {path.name: path.read_text() for path in sorted((results / "tables").glob("*.csv"))}


class Project:
    def __init__(self, folder, own_code=False):
        self.folder, self.own_code = folder, own_code
        self.results = folder / "results"
        self.root = folder if own_code else ROOT
        self.config = yaml.safe_load(CONFIG)
        self.environment = os.environ | {
            "GRAPHDL_OFFLINE": "1",
            "PYTHONPATH": str(self.root / "src"),
        }

    def create(self):
        self.folder.mkdir(exist_ok=True)
        if self.own_code:
            for name in ("src", "workflow", "profiles"):
                shutil.copytree(ROOT / name, self.folder / name)
            shutil.copy(ROOT / "Snakefile", self.folder)
        write_data(self.folder)
        return self

    def copy_to(self, folder):
        """The same project and results, for a test to change as it likes."""
        shutil.copytree(self.folder, folder)
        return Project(folder, self.own_code)

    def experiment(self, name):
        return self.config["experiments"][name]

    def command(self, *arguments):
        (self.folder / "study.yaml").write_text(yaml.safe_dump(self.config, sort_keys=False))
        own = ["--snakefile", self.root / "Snakefile", "--configfile", "study.yaml"]
        cores = [] if "--cores" in arguments else ["--cores", "8"]
        return [sys.executable, "-m", "snakemake", *arguments, *own, *cores]

    def call(self, command, stderr=subprocess.STDOUT, **options):
        return subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
            timeout=900,
            **options,
        )

    def attempt(self, *arguments, **options):
        return self.call(self.command(*arguments), **options)

    def run(self, *arguments):
        """The jobs that ran, such as "train table lr"."""
        done = self.attempt(*arguments)
        assert done.returncode == 0, done.stdout[-4000:]
        self.output = done.stdout
        return sorted(re.findall(r"^ *Job \d+: (.*)$", done.stdout, re.MULTILINE))

    def plan(self, *arguments):
        """The jobs that would run."""
        return self.run(*arguments, "--dry-run")

    def assert_equals_scratch(self):
        """The tables are those that the present config, data and code give with no cache."""
        self.run("--config", "results=scratch", "--cores", "1", "--until", "summarise_experiment")
        bundles = [ZipFile(path) for path in self.folder.glob("scratch/cache/**/summary-*.zip")]
        found = {
            Path(name).name: bundle.read(name).decode()
            for bundle in bundles
            for name in bundle.namelist()
            if name.startswith("tables/")
        }
        assert tables(self.results) == found != {}
