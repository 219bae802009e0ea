"""Split a data set into training, validation and test rows."""

from graphdl.cache.job import Job

with Job(snakemake) as job:
    from graphdl.stages.split import SplitSettings, split

    settings = SplitSettings(**job.params.split)
    job.write(split(job.read("data"), settings, job.params.seed, job.params.refit))
