name: graphdl
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      # The same versions as `make` installs, Snakemake among them.
      - --constraint requirements.lock
      - --editable .
