"""Draw an experiment's figures, and typeset its tables."""

from graphdl.cache.job import Job

with Job(snakemake) as job:
    from graphdl.report.experiment_files import experiment_files

    job.write_bundle(experiment_files(job.read("summary"), job.params.tasks))
