"""Split a data set into training, validation and test rows."""

from graphdl.study.job import run_job
from graphdl.study.splitting import split

run_job(lambda settings, inputs: split(settings, inputs["data"]))
