PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: run dev lint install lock
.PHONY: test test-all test-without-servers test-with-servers test-other-servers

run: .venv/run.done
	@exec $(BIN)/memboard serve --port $(PORT)

# With Django's debug pages, and reloading whenever a file is saved.
dev: export MEMBOARD_DEBUG = true
dev: run

# tests/conftest.py groups and orders the tests, and marks those that need a server.
IN_GROUPS := --dist loadgroup --no-loadscope-reorder
# Three workers for two cores, since the tests that use servers often only wait.
IN_PARALLEL := --numprocesses 3 $(IN_GROUPS)

test: .venv/dev.done
	@$(MAKE) --no-print-directory --jobs 2 lint test-without-servers

test-all: test test-with-servers test-other-servers

test-without-servers: .venv/dev.done
	$(BIN)/pytest --numprocesses 2 $(IN_GROUPS) -m "not needs_server"

test-with-servers: .venv/dev.done
	$(BIN)/pytest $(IN_PARALLEL) -m needs_server

# On MinIO in another region and through PgBouncer.
ON_OTHER_SERVERS := tests/faults tests/browser/test_submitting.py tests/memboard/test_doctor.py \
	$(wildcard tests/compatibility/test_upgrade_*.py)
# `test` runs these on SQLite. They lean most on the database's locks, constraints and ordering.
ON_POSTGRESQL := \
	$(patsubst %,tests/accounts/test_%.py,deletion teams) \
	$(patsubst %,tests/leaderboard/test_%.py,board questions runs snapshots) \
	$(patsubst %,tests/submissions/test_%.py,attempts fairness random_actions team_ending uploads) \
	tests/submissions/judging/test_costs_and_faults.py

test-other-servers: .venv/dev.done
	TEST_SERVERS=other $(BIN)/pytest $(IN_PARALLEL) -m needs_server $(ON_OTHER_SERVERS)
	$(BIN)/python -m tests.on_postgresql $(IN_PARALLEL) $(ON_POSTGRESQL)

lint: .venv/dev.done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	MEMBOARD_DATA_DIR=.scratch/lint $(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/run.done

# Needs uv. Run it after changing the dependencies in pyproject.toml.
LOCK := uv pip compile pyproject.toml -q --universal --python-version 3.11 --no-annotate --custom-compile-command "make lock"
lock:
	$(LOCK) -o requirements/run.txt
	$(LOCK) --extra dev -c requirements/run.txt -o requirements/dev.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Memboard needs Python 3.11 or later: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/%.done: requirements/%.txt pyproject.toml | $(BIN)/pip
	@echo "Installing the locked dependencies into .venv ..."
	@$(BIN)/pip install --quiet --requirement $<
	@$(BIN)/pip install --quiet --no-deps --editable .
	@touch $@
