"""Judge the claims of both papers."""

from pathlib import Path
from typing import Any

from graphdl.study.claims_table import write_claims
from graphdl.study.job import Inputs, Settings, run_job
from graphdl.study.publishing import summary_paths


def claims(settings: Settings, inputs: Inputs) -> dict[str, Any]:
    output = Path(settings["results"], "claims.csv")
    text = write_claims(summary_paths(settings), settings["not_run"], output)
    return {"files": [output], "text": text}


run_job(claims, publishes=True)
