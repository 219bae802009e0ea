"""Build the Haar basis of each weight matrix."""

from graphdl.graphs.haar import haar_basis
from graphdl.study.job import run_job

run_job(lambda settings, inputs: {key: haar_basis(graph) for key, graph in inputs["graph"].items()})
