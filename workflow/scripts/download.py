"""Put a published data set in results/raw, with its checksums checked."""

from graphdl.data.download import fetch
from graphdl.study.job import Inputs, Settings, run_job


def download(settings: Settings, inputs: Inputs) -> list[str]:
    return [str(path) for path in fetch(settings["source"], settings["folder"])]


run_job(download)
