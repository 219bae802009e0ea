"""Build the Haar basis of each weight matrix."""

from graphdl.cache.job import Job

with Job(snakemake) as job:
    from graphdl import haar_basis

    job.write({key: haar_basis(graph) for key, graph in job.read("graph").items()})
