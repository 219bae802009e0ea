"""Score grid points on validation data."""

from graphdl.study.job import run_job
from graphdl.study.searching import search

run_job(search)
