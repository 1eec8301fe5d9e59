PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL = $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
PYTEST = $(BIN)/pytest --numprocesses $(JOBS) --dist loadscope $(ARGS)
JOBS ?= 2
export TRINO_PREFIX ?= $(CURDIR)/.cache/trino
export DBT_SEND_ANONYMOUS_USAGE_STATS = false
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-postgres test-trino test-dbt test-installs lint format bench

demo: $(VENV)/has-duckdb
	$(BIN)/seamgate demo

test: $(VENV)/has-dev
	$(PYTEST)

test-postgres: $(VENV)/has-dev
	$(PYTEST) --engine=postgres

test-trino: $(VENV)/has-dev $(TRINO_PREFIX)/opt/trino-server
	$(PYTEST) --engine=trino

# The suite under another dbt-core, such as `make test-dbt DBT=1.10.*`.
test-dbt:
	$(PYTHON) -m venv .venv-dbt
	.venv-dbt/bin/pip install --quiet --only-binary dbt-core-experimental-parser \
		--editable '.[test]' 'dbt-core==$(DBT)' dbt-duckdb dbt-postgres dbt-trino
	.venv-dbt/bin/pytest --numprocesses $(JOBS) --dist loadscope $(ARGS)

test-installs:
	PYTHON=$(PYTHON) .ci/installs

lint: $(VENV)/has-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/sqlfmt --check .

format: $(VENV)/has-dev
	$(BIN)/ruff format
	$(BIN)/sqlfmt .

bench: $(VENV)/has-dev $(VENV)/has-bench $(TRINO_PREFIX)/opt/trino-server
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[$*]'
	touch $@

$(TRINO_PREFIX)/opt/trino-server:
	micromamba create --yes --quiet --prefix $(TRINO_PREFIX) --channel conda-forge trino-server=434
