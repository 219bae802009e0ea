"""Train a method in each repeat."""

from graphdl.study.job import run_job
from graphdl.study.training import train

run_job(train)
