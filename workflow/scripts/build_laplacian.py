"""Turn each weight matrix into a Laplacian."""

from graphdl.cache.job import Job

with Job(snakemake) as job:
    from graphdl import laplacian

    job.write({key: laplacian(graph, job.params.kind) for key, graph in job.read("graph").items()})
