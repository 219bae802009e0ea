"""Build the weight matrices of a data set."""

from graphdl.study.graph_building import build_graphs
from graphdl.study.job import run_job

run_job(build_graphs)
