"""Plan a config's artifacts without Snakemake."""

import copy
from pathlib import Path

import yaml

from graphdl.experiments.loading import load_config
from graphdl.experiments.study import Study

ROOT = Path(__file__).resolve().parents[2]
PAPERS = yaml.safe_load((ROOT / "config.yaml").read_text(encoding="utf-8"))


def changed(key, value, config=PAPERS):
    config = copy.deepcopy(config)
    *parents, last = key.split("/" if "/" in key else ".")
    place = config
    for parent in parents:
        place = place.setdefault(parent, {})
    place[last] = value
    return config


def planned(config, names=None):
    """The study, and the artifacts of the experiments that it runs."""
    study = Study(*load_config(config), ROOT, path_of=lambda artifact: artifact.id)
    bundles = [one for name in names or study.config.run for one in study.experiment(name)]
    return study, {artifact for bundle in bundles for artifact in bundle.ancestors()}
