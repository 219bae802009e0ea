"""Score a method on the test rows."""

from graphdl.cache.job import Job

with Job(snakemake) as job:
    from graphdl.stages.evaluate import Scoring, evaluate
    from graphdl.stages.trained import unpacked

    trained = unpacked(job.read("models"))
    job.write(evaluate(Scoring(**job.params.scoring), trained, job.read("data"), job.read("split")))
