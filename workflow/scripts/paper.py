"""Write the papers' tables and figures."""

from pathlib import Path
from typing import Any

from graphdl.report.paper import write_paper
from graphdl.study.job import Inputs, Settings, run_job
from graphdl.study.publishing import note_not_run, summary_paths


def paper(settings: Settings, inputs: Inputs) -> dict[str, Any]:
    folder = Path(settings["results"], "paper")
    folder.mkdir(parents=True, exist_ok=True)
    files = write_paper(summary_paths(settings), folder) + note_not_run(settings["not_run"], folder)
    return {"files": files, "text": f"The papers' tables and figures: {folder}/" if files else ""}


run_job(paper, publishes=True)
