"""Put a published data set in results/raw, with its checksums checked."""

from graphdl.cache.job import Job

with Job(snakemake) as job:
    from graphdl.data.download import fetch

    job.write([str(path) for path in fetch(job.params.source, job.params.folder)])
