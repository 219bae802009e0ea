"""Copy results from the cache to their public names."""

from graphdl.cache.job import Job

with Job(snakemake) as job:
    from graphdl.cache.publishing import publish

    publish(job.input.bundles, job.params.folder, job.output)
