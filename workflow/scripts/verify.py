"""Compare this run with the reference."""

from graphdl.cache.job import Job

with Job(snakemake) as job:
    from pathlib import Path

    from graphdl.stages.reference import verify

    params = job.params
    verify(Path(params.folder), Path(params.reference), params.experiments, **params.tolerances)
