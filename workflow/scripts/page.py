"""Write the report page."""

from pathlib import Path
from typing import Any

from graphdl.report.page import write_page
from graphdl.study.job import Inputs, Settings, run_job
from graphdl.study.publishing import copy_whole, summary_paths


def page(settings: Settings, inputs: Inputs) -> dict[str, Any]:
    results = Path(settings["results"])
    claims = results / "claims.csv" if settings["claims"] else None
    pages = [results / name for name in settings["pages"]]
    run = settings["run"] | {"not_run": settings["not_run"]}
    write_page(summary_paths(settings), claims, run, pages[0])
    for copy in pages[1:]:
        copy_whole(pages[0], copy)
    return {"files": pages, "text": f"Report: {pages[-1]}"}


run_job(page, publishes=True)
