PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
PYTEST := $(BIN)/pytest --quiet
# One thread for each test process: more would only fight over the cores.
PARALLEL := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(PYTEST) --numprocesses auto --maxprocesses 4 --dist loadscope

.PHONY: setup run test test-slow test-spark lint benchmark clean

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
	$(PARALLEL) -m 'not slow and not spark'

test-slow: setup
	$(PARALLEL) -m slow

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
	$(PYTHON) -m venv $@
	$@/bin/python -m pip install --quiet --requirement $<
	touch $@

benchmark: .venv/.benchmarks .venv/peers
	$(BIN)/python -m benchmarks $(ARGS)

clean:
	rm -rf target logs uplift_output
