"""Write an experiment's tables, scores and models."""

from graphdl.study.job import run_job
from graphdl.study.summary import summarise

run_job(summarise, publishes=True)
