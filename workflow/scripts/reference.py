"""Make this run the reference."""

from graphdl.cache.job import Job

with Job(snakemake) as job:
    from pathlib import Path

    from graphdl.stages.reference import write_reference

    write_reference(Path(job.params.folder), Path(job.params.reference), job.params.experiments)
