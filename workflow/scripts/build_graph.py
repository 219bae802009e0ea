"""Build the weight matrices of a data set."""

from graphdl.cache.job import Job

with Job(snakemake) as job:
    from graphdl.stages.graph import build_graphs
    from graphdl.stages.graph_settings import GraphSettings

    settings = GraphSettings(**job.params.graph)
    job.write(build_graphs(job.read("data"), job.read("split"), settings, job.params.scaling))
