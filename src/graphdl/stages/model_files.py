"""An experiment's public model files."""

from functools import partial
from pathlib import Path
from typing import Any

from graphdl.archive import read_archive
from graphdl.stages.summarise import best_methods
from graphdl.stages.summary import Summary
from graphdl.storage import save


def model_files(summary: Summary, runs: list[dict[str, Any]]) -> dict[str, Any]:
    """A writer for each of graphdl's own methods, and for the best of them in each task."""
    published = [run for run in runs if run["published"]]
    sources = {run["method"]: run["published"][0] for run in published}
    best = best_methods(published, summary.tasks)
    sources |= {f"best-{task}": sources[method] for task, method in best.items()}
    return {
        f"models/{summary.name}/{name}.npz": partial(_save_published, source)
        for name, source in sources.items()
    }


def _save_published(source: str, path: Path) -> None:
    save(read_archive(source).published, path)  # read one at a time, since they can be large
