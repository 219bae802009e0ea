"""Write the report page."""

from graphdl.cache.job import Job

with Job(snakemake) as job:
    from graphdl.cache.publishing import read_text
    from graphdl.report.page import page
    from graphdl.report.results import Results

    every = {summary.name: Results(summary) for summary in job.read_all("summaries")}
    names = "claims.csv", "claim-variants.csv"
    claims = [read_text(bundle, name) for bundle in job.input.claims for name in names]
    run = job.params.run
    run["versions"] |= job.params.origin["note"]["versions"]
    job.write_bundle(dict.fromkeys(job.params.pages, page(every, claims, run)))
