"""Train a method in each repeat."""

from graphdl.cache.job import Job

with Job(snakemake) as job:
    from graphdl.stages.choosing import Choice, GridScores
    from graphdl.stages.train import train
    from graphdl.stages.trained import Pickled
    from graphdl.stages.trials import Material, Recipe
    from graphdl.storage import storable

    params = job.params
    material = Material.of(job)
    choice = Choice(
        searched=GridScores.joined(job.read_all("searches")),
        select=params.select,
        carried=GridScores.joined(job.read_all("carried")),
        **params.carry,
    )
    trained = train(Recipe(**params.recipe), material, choice, params.repeats, params.with_folds)
    job.write(trained if params.is_ours else Pickled.of(trained), convert=storable)
