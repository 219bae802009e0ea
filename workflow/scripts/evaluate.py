"""Score a method on the test rows."""

from graphdl.study.evaluation import evaluate
from graphdl.study.job import run_job

run_job(evaluate)
