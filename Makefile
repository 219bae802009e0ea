# `make` builds .venv from the pinned versions, and runs the workflow in it.
PYTHON ?= python3
CORES ?= 8
VENV := .venv
BIN := $(VENV)/bin
NUMERICAL := claims cleaning coding dictionaries graphs regression restoration stages

.PHONY: all quick extended verify reference test test-arithmetic lint bench
.SECONDARY:

all: $(VENV)/has-test
	$(BIN)/snakemake --cores $(CORES)

quick: $(VENV)/has-test
	$(BIN)/snakemake --cores $(CORES) --configfile workflow/quick.yaml

extended verify: $(VENV)/has-test
	$(BIN)/snakemake $@ --cores $(CORES)

# The claims quote the extended tables of the reference, so they are copied once more.
reference: extended
	$(BIN)/snakemake reference --cores $(CORES)
	$(BIN)/snakemake reference --cores $(CORES)

test: $(VENV)/has-test
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# No fused multiply-add and narrower vectors, so sums are rounded in another way.
test-arithmetic: $(VENV)/has-test
	OPENBLAS_CORETYPE=Sandybridge NUMBA_CPU_NAME=generic NUMBA_CACHE_DIR=$(abspath $(VENV))/numba-generic \
		$(BIN)/pytest --numprocesses 2 --dist loadfile $(addprefix tests/,$(NUMERICAL))

lint: $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint

bench: $(VENV)/has-test $(VENV)/has-bench
	$(BIN)/python -m benchmarks.run $(AREAS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# has-test, has-lint, has-bench: the package is installed with that extra.
$(VENV)/has-%: pyproject.toml requirements.lock | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint requirements.lock --editable '.[$*]'
	touch $@
