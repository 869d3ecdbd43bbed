PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
DATA ?= ../shared/data/steam

.PHONY: demo test test-fast lint test-integration bench

demo: $(VENV)/.installed
	$(BIN)/premise demo

test: lint
	$(BIN)/pytest -n 2 --dist loadfile

test-fast: $(VENV)/.installed-dev
	$(BIN)/pytest -m "not slow and not integration" -n 2 --dist loadfile

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-integration: $(VENV)/.installed-dev
	$(BIN)/pytest -m integration -n 2 --dist loadfile

bench: $(VENV)/.installed
	$(BIN)/python -m benchmarks.speed "$(DATA)" $(if $(SAMPLE),--sample)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --upgrade pip

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable ".[dev]"
	touch $@ $(VENV)/.installed
