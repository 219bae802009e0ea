"""Make the papers' tables and figures."""

from graphdl.cache.job import Job

with Job(snakemake) as job:
    from graphdl.report.paper import paper_contents
    from graphdl.report.results import Results

    every = {summary.name: Results(summary) for summary in job.read_all("summaries")}
    job.write_bundle(paper_contents(every, job.params.not_run))
