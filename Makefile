PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
PYTEST := $(BIN)/pytest --quiet
# One thread for each test process: more would only fight over the cores.
PARALLEL := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(PYTEST) --numprocesses auto --maxprocesses 4 --dist loadscope --no-loadscope-reorder

.PHONY: setup run test test-slow test-postgres test-duckdb-1.5 test-spark test-benchmarks lint benchmark clean

setup: .venv/.dev

.venv/.dev: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) '.[dev]'
	touch $@

.venv/.spark .venv/.benchmarks: .venv/.%: .venv/.dev
	$(INSTALL) '.[$*]'
	touch $@

run: setup
	$(BIN)/dbt --quiet run
	@cat "$$(dirname "$${UPLIFT_WAREHOUSE:-.}")/uplift_output/summary.txt"

test: setup
	$(PARALLEL) -m 'not slow and not spark and not postgres'

test-slow: setup
	$(PARALLEL) -m slow

# It goes before the environment's own DuckDB. The extension for PostgreSQL is packaged only for 1.5.
.venv/duckdb-1.5: .venv/.dev
	$(BIN)/python -m pip install --quiet --no-deps --upgrade --target $@ \
		duckdb==1.5.5 duckdb-extension-postgres-scanner==1.5.5
	touch $@

test-postgres test-duckdb-1.5: export PYTHONPATH = $(CURDIR)/.venv/duckdb-1.5

test-postgres: .venv/duckdb-1.5
	$(PARALLEL) tests/postgres

test-duckdb-1.5: .venv/duckdb-1.5
	$(PARALLEL) tests/test_demo.py tests/test_files.py \
		tests/test_stored_models.py::test_a_model_and_a_campaign_in_format_1_still_open

test-spark: .venv/.spark
	@command -v java >/dev/null || { echo 'Spark needs Java 17 or later on the PATH.'; exit 1; }
	$(PYTEST) -m spark

# sqlfluff renders the models through dbt, which needs a built warehouse.
lint: export UPLIFT_WAREHOUSE = target/lint/uplift.duckdb
lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	mkdir -p target/lint
	$(BIN)/dbt --quiet run
	$(BIN)/sqlfluff lint models

.venv/peers: benchmarks/peers/requirements.txt
.venv/featuretools: benchmarks/peers/featuretools.txt
.venv/peers .venv/featuretools:
	$(PYTHON) -m venv $@
	$@/bin/python -m pip install --quiet --requirement $^
	touch $@

benchmark: .venv/.benchmarks .venv/peers .venv/featuretools
	$(BIN)/python -m benchmarks $(ARGS)

# Each benchmark once, two at a time, at a size that shows only that it still runs.
test-benchmarks: .venv/.benchmarks .venv/peers .venv/featuretools .venv/.spark
	printf '%s\n' 'speed shapes caps cluster' events coverage accuracy fresh rules export \
		| UPLIFT_TINY=1 OMP_NUM_THREADS=1 xargs -P 2 -L 1 $(BIN)/python -m benchmarks

clean:
	rm -rf target logs uplift_output
