# snakemake --profile profiles/slurm
executor: slurm
jobs: 100
cores: 16 # the most that one cluster job, or one group of tiny jobs, may ask for
local-cores: 2 # for downloads and summaries, on the login node
retries: 2 # each retry doubles a job's memory and time
latency-wait: 60
# Fill in what your cluster needs:
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
