"""Turn each weight matrix into a Laplacian."""

from typing import Any

from graphdl.graphs.laplacians import laplacian
from graphdl.study.job import Inputs, Settings, run_job


def laplacians(settings: Settings, inputs: Inputs) -> dict[str, Any]:
    return {key: laplacian(graph, settings["kind"]) for key, graph in inputs["graph"].items()}


run_job(laplacians)
