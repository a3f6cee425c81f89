# Every target sets up what it needs in .venv. Python 3.11 or newer is the only prerequisite.
PYTHON ?= python3
BIN := .venv/bin
OUT ?= results
STRATEGY ?= dcnn
SHARED ?= ../shared

.PHONY: demo test lint weights

demo: .venv/installed
ifdef DATA
	$(BIN)/zoo run $(STRATEGY) --data "$(DATA)" --out "$(OUT)"
else
	$(BIN)/zoo demo --out "$(OUT)"
endif

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadgroup

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

weights: .venv/installed
	$(BIN)/python benchmarks/rebuild_weights.py "$(SHARED)"

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed
