# `make` needs only Python 3.11 or later: it builds .venv from the pinned versions.
PYTHON ?= python3
CORES ?= 8
VENV := .venv
BIN := $(VENV)/bin

.PHONY: all quick extended verify test lint bench
.SECONDARY:

all: $(VENV)/has-test
	$(BIN)/snakemake --cores $(CORES)

quick: $(VENV)/has-test
	$(BIN)/snakemake --cores $(CORES) --configfile workflow/quick.yaml

extended verify: $(VENV)/has-test
	$(BIN)/snakemake $@ --cores $(CORES)

test: $(VENV)/has-test
	$(BIN)/pytest --numprocesses 2 --dist loadfile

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
