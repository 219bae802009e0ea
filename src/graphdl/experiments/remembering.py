"""Check a config once. The check imports every estimator, which would slow each start."""

import pickle
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from graphdl.atomic import atomic_path
from graphdl.cache.identity import code_of, digest
from graphdl.errors import InputError
from graphdl.experiments import loading
from graphdl.experiments.config import Config
from graphdl.experiments.runs import TASKS


def checked_config(
    raw: dict[str, Any], folder: Path
) -> tuple[Config, dict[str, loading.Experiment]]:
    """What `load_config` gives, from `folder` if neither the config nor the code has changed."""
    path = folder / f"config-{digest([repr(raw), sys.version])}.pickle"
    with suppress(FileNotFoundError), path.open("rb") as file:
        modules, code = pickle.load(file)
        if code == _code(modules):
            return pickle.load(file)
    config, experiments = loading.load_config(raw)
    settings = [setting for one in experiments.values() for setting in one.settings.values()]
    # Where the size was read from files, those may change as well.
    if all(getattr(setting.data, "shape", True) for setting in settings):
        modules = sorted({module for setting in settings for module in setting.modules})
        with suppress(InputError), atomic_path(path) as temporary:  # the folder may be read-only
            parts = (modules, _code(modules)), (config, experiments)
            temporary.write_bytes(b"".join(map(pickle.dumps, parts)))
    return config, experiments


def _code(modules: list[str]) -> str:
    declared = [kind.__module__ for kind in (*loading.KINDS.values(), *TASKS.values())]
    return code_of(Path(__file__), (*declared, *modules)).hash
