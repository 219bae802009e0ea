"""Run every job of study.yaml in one process, with no say for Snakemake in what is needed."""

import runpy
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import yaml

from graphdl.study.pipeline import Pipeline

if __name__ == "__main__":
    config = yaml.safe_load(Path("study.yaml").read_text()) | {"results": sys.argv[2]}
    pipeline = Pipeline(config, Path(sys.argv[1]))
    jobs = pipeline.upstream(*map(pipeline.summary, pipeline.selected))
    for path in TopologicalSorter({job.path: job.inputs.values() for job in jobs}).static_order():
        job = pipeline.plan.jobs[path]
        sys.argv = [str(pipeline.plan.script(job.stage)), job.order]
        runpy.run_path(sys.argv[0])
