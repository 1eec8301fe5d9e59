PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL = $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
PYTEST = $(BIN)/pytest --numprocesses $(JOBS) --dist loadscope --durations 10 -rfEs $(ARGS)
JOBS ?= 2
export TRINO_PREFIX ?= $(CURDIR)/.cache/trino
export SERVERS_PREFIX ?= $(CURDIR)/.cache
export DBT_SEND_ANONYMOUS_USAGE_STATS = false
unexport PYTHONDONTWRITEBYTECODE

# Each server has a venv of its own, since the emulators bring an older sqlglot.
SERVER_snowflake = 'fakesnow[server]==0.12.1' 'snowflake-connector-python<5'
SERVER_bigquery = bqemulator==1.4.0 zetasql==0.1.5 numpy \
	'opentelemetry-instrumentation-fastapi>=0.48b0' 'opentelemetry-semantic-conventions>=0.48b0'
SERVER_spark = pyspark==3.5.10
BESIDE_dagster = dagster-dbt
BESIDE_cosmos = astronomer-cosmos 'apache-airflow>=3.1'
CLOUD = test-snowflake test-bigquery test-spark

.PHONY: demo test test-postgres test-trino $(CLOUD) test-dbt test-dbt-2 test-floors test-dagster test-cosmos
.PHONY: test-installs servers lint format bench
.SECONDARY:

demo: $(VENV)/has-duckdb
	$(BIN)/seamgate demo

test: $(VENV)/has-dev
	$(PYTEST)

test-postgres: $(VENV)/has-dev
	$(PYTEST) --engine=postgres

# The suite on conda-forge's build of a version, such as `make test-postgres-18`.
# The folder is one that the user `postgres` can read, since root may not run the server.
test-postgres-%: $(VENV)/has-dev
	folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && chmod 755 "$$folder" && \
	micromamba create --yes --quiet --prefix "$$folder/server" --channel conda-forge postgresql=$* && \
	PATH="$$folder/server/bin:$$PATH" $(PYTEST) --engine=postgres

test-trino: $(VENV)/has-dev $(TRINO_PREFIX)/opt/trino-server
	$(PYTEST) --engine=trino

$(CLOUD): test-%: $(VENV)/has-dev $(VENV)/has-% $(SERVERS_PREFIX)/%/installed
	$(PYTEST) --engine=$*

# What differs by engine. The rest of the suite takes as long again, and DuckDB runs it.
BY_ENGINE = checks diff engines contract/test_decide.py contract/test_properties.py contract/test_rule_failures.py \
	ledger/test_journal.py ledger/test_migration.py ledger/test_twins.py \
	promote/test_stamps.py promote/test_hidden_changes.py promote/test_resets.py promote/test_other_hooks.py \
	promote/test_checkouts.py
smoke-postgres:
	$(MAKE) test-postgres-18 ARGS='$(addprefix python/tests/,$(BY_ENGINE)) -k "not (killed_at and transaction)"'

smoke-trino: export TRINO_JIT_LEVEL = 1
smoke-spark: export SPARK_CATALOG = hive
smoke-%:
	$(MAKE) test-$* ARGS='-m smoke'

test-dagster test-cosmos: test-%:
	$(PYTHON) -m venv .venv-$*
	.venv-$*/bin/pip install --quiet --editable '.[duckdb,test]' 'dbt-core<1.12' $(BESIDE_$*)
	.venv-$*/bin/pytest python/tests/orchestrators -k $*

# The suite with each dependency at the lowest version that pyproject.toml allows.
# That dbt-core lacks the cap on sqlparse, whose newer versions refuse a long query.
test-floors:
	$(PYTHON) -m venv .venv-floors
	grep -E '^(dependencies|duckdb|postgres|trino|notify) =' pyproject.toml | grep -oE '[a-z0-9.-]+>=[0-9.]+' \
		| sed 's/>=/==/' >.venv-floors/floors.txt
	.venv-floors/bin/pip install --quiet --editable '.[duckdb,postgres,trino,test]' 'sqlparse<0.5.5' \
		--constraint .venv-floors/floors.txt
	.venv-floors/bin/pytest --numprocesses $(JOBS) --dist loadscope $(ARGS)

# The suite under another dbt-core, such as `make test-dbt DBT=1.10.*`.
test-dbt:
	$(PYTHON) -m venv .venv-dbt
	.venv-dbt/bin/pip install --quiet --only-binary dbt-core-experimental-parser \
		--editable '.[test]' 'dbt-core==$(DBT)' dbt-duckdb dbt-postgres dbt-trino
	.venv-dbt/bin/pytest --numprocesses $(JOBS) --dist loadscope $(ARGS)

# Tests in which dbt 2.0 builds, and the command promotes through dbt 1. Both need one DuckDB.
WITH_DBT_2 = checks/test_drift.py checks/test_volume_band.py checks/test_source_count_zones.py \
	checks/test_cardinality_condition.py example/test_orders.py promote/test_nights.py \
	promote/test_retries.py::test_a_late_load_that_is_made_good_is_published \
	promote/test_hidden_changes.py promote/test_partial_runs.py::test_empty_and_sampled_builds_are_partial \
	promote/test_rows_that_stay.py::test_a_failed_batch_holds_the_model_until_it_is_built \
	promote/test_stamps.py::test_a_hook_that_updates_every_row_that_dbt_wrote checks/test_evidence.py \
	advice/test_until.py::test_until_counts_rows_and_distrusts_a_limit \
	promote/test_compared.py::test_a_unit_test_is_overridden_by_its_name \
	promote/test_checks_and_groups.py::test_any_dbt_test_gates_and_leaves_evidence \
	promote/test_checks_and_groups.py::test_a_unit_test_speaks_only_for_the_sql_that_it_ran
test-dbt-2: DBT_2 = $(CURDIR)/.venv-dbt-2
test-dbt-2:
	$(PYTHON) -m venv $(DBT_2)/command && $(PYTHON) -m venv $(DBT_2)/dbt
	sed 's/^duckdb==.*/duckdb==1.5.1/' constraints.txt >$(DBT_2)/constraints.txt
	$(DBT_2)/command/bin/pip install --quiet --editable '.[duckdb,test]' --constraint $(DBT_2)/constraints.txt
	$(DBT_2)/dbt/bin/pip install --quiet dbt-core==2.0.0a4
	micromamba create --yes --quiet --prefix $(DBT_2)/driver --channel conda-forge libduckdb=1.5.1
	printf 'manifest_version = 1\nname = "DuckDB"\n[Driver]\nentrypoint = "duckdb_adbc_init"\nshared = "%s"\n' \
		$(DBT_2)/driver/lib/libduckdb.so >$(DBT_2)/duckdb.toml
	SEAMGATE_TEST_DBT=$(DBT_2)/dbt/bin/dbt ADBC_DRIVER_PATH=$(DBT_2) $(DBT_2)/command/bin/pytest \
		--numprocesses $(JOBS) --dist loadscope $(addprefix python/tests/,$(WITH_DBT_2)) \
		-k 'not whose_sql_changes and not no_number' $(ARGS)

servers: $(TRINO_PREFIX)/opt/trino-server $(CLOUD:test-%=$(SERVERS_PREFIX)/%/installed)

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

$(SERVERS_PREFIX)/%/installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --no-compile $(SERVER_$*)
	touch $@

$(TRINO_PREFIX)/opt/trino-server:
	micromamba create --yes --quiet --prefix $(TRINO_PREFIX) --channel conda-forge trino-server=434
