"""Read or generate a data set."""

from graphdl.study.job import locate, run_job

run_job(lambda settings, inputs: locate(settings["maker"])(settings))
