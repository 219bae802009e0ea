# For `--sdm conda`. Snakemake installs from a copy of this file, so it can hold no relative path:
# the Snakefile sets the variable, and the jobs import graphdl from where the Snakefile found it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - --requirement "${GRAPHDL_PINNED_VERSIONS}"
