"""Judge the claims of both papers."""

from graphdl.cache.job import Job

with Job(snakemake) as job:
    from graphdl.claims.table import claim_files, with_reference

    summaries = {summary.name: summary for summary in job.read_all("summaries")}
    summaries = with_reference(summaries, job.params.reference_tables)
    job.write_bundle(claim_files(summaries, job.params.not_run))
