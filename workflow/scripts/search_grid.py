"""Score grid points on validation data."""

from graphdl.cache.job import Job

with Job(snakemake) as job:
    from graphdl.stages.choosing import Choice, GridScores
    from graphdl.stages.search import Search, run_search
    from graphdl.stages.trials import Material, Recipe

    material = Material(
        job.read("data"),
        job.read("split"),
        job.read("graph"),
        job.read_all("laplacians"),
        job.read("basis"),
    )
    choice = Choice(carried=GridScores.joined(job.read_all("carried")), **job.params.carry)
    job.write(
        run_search(Search(**job.params.search), Recipe(**job.params.recipe), material, choice)
    )
