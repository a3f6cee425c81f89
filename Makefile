# Every target sets up what it needs in .venv. Python 3.11 or newer is the only prerequisite.
PYTHON ?= python3
BIN := .venv/bin
OUT ?= results
STRATEGY ?= dcnn
SHARED ?= ../shared
FLOORS := .venv/floors
UV_INSTALL := $(FLOORS)/bin/uv pip install --quiet --python $(FLOORS)/bin/python

.PHONY: demo test lint docs floors weights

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

docs: .venv/installed-dev
	$(BIN)/mkdocs build --strict

# The tests, on the lowest version of each dependency that pyproject.toml allows. Needs 8 GB of disk.
floors:
	$(PYTHON) -m venv --clear $(FLOORS)
	$(FLOORS)/bin/python -m pip install --quiet uv
	$(UV_INSTALL) --resolution lowest-direct --editable ".[accelerate,ray,tune]"
	$(UV_INSTALL) "moto[s3]" satpy hatchling hypothesis jsonschema pytest pytest-xdist selenium xarray
	$(FLOORS)/bin/pytest -n 2 --dist loadgroup

weights: .venv/installed
	$(BIN)/python recipes/rebuild.py "$(SHARED)" $(NAMES)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed
