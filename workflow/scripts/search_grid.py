"""Score grid points on validation data."""

from graphdl.cache.job import Job

with Job(snakemake) as job:
    from graphdl.stages.choosing import Choice, GridScores
    from graphdl.stages.search import Search, run_search
    from graphdl.stages.trials import Material, Recipe

    choice = Choice(carried=GridScores.joined(job.read_all("carried")), **job.params.carry)
    search, recipe = Search(**job.params.search), Recipe(**job.params.recipe)
    job.write(run_search(search, recipe, Material.of(job), choice))
