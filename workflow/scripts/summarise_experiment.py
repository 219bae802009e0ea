"""Gather an experiment's scores into its summary, its tables and its model files."""

from graphdl.cache.job import Job

with Job(snakemake) as job:
    from graphdl.stages.model_files import model_files
    from graphdl.stages.summarise import summarise, with_layout
    from graphdl.stages.tables import public_tables

    # A run names its inputs by their places in the rule's lists.
    scores, searches = job.read_all("scores"), job.read_all("searches")
    inputs = {"scores": scores, "validations": scores, "searches": searches}
    inputs["published"] = job.input.models
    runs = [
        run | {role: [inputs[role][place] for place in run[role]] for role in inputs}
        for run in job.params.runs
    ]
    dataset, splits = job.read("data"), job.read("split")
    summary = summarise(job.params.about, runs, job.params.units, dataset, splits)
    if job.input.graph:
        summary = with_layout(summary, dataset, splits, job.read("graph"), job.read("basis"))
    job.write_bundle(public_tables(summary, job.params.cached) | model_files(summary, runs))
    job.write(summary)
