PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
EXPORT ?= $(wildcard $(DATA)/../exports/judgeme_export.csv)
PHOTOS ?= $(wildcard $(DATA)/../grocery-photos)
AXE := build/axe/node_modules/axe-core/axe.min.js
# Two test processes run side by side, so each gets one thread.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder

# Said before anything is installed.
ifneq ($(filter bench,$(MAKECMDGOALS)),)
ifeq ($(DATA),)
$(error Name the folder with the Steam reviews, as reviews.parquet and products.parquet: make bench DATA=FOLDER)
endif
endif

.PHONY: demo test test-fast lint test-integration test-gpu bench soak fuzz

demo: $(VENV)/.installed
	$(BIN)/premise demo

test: lint
	$(PYTEST)

test-fast: $(VENV)/.installed-dev
	$(PYTEST) -m "not slow and not integration"

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-integration: $(VENV)/.installed-dev $(AXE)
	$(PYTEST) -m integration

# It installs nothing, since a GPU machine has its own build of torch. Unless PYTHON is given, .venv's comes first.
test-gpu:
	$(firstword $(if $(filter file,$(origin PYTHON)),$(wildcard $(BIN)/python)) $(PYTHON)) -m benchmarks.gpu

bench: $(VENV)/.installed-bench
	$(BIN)/python -m benchmarks.speed "$(DATA)" $(if $(SAMPLE),--sample) $(if $(PARTS),--parts $(PARTS)) \
		$(if $(EARLIER),--earlier $(EARLIER)) $(if $(EXPORT),--export "$(EXPORT)") $(if $(PHOTOS),--photos "$(PHOTOS)")

soak: $(VENV)/.installed-dev
	$(BIN)/python -m tests.soak

fuzz: $(VENV)/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/python -m tests.fuzz --seed 1 --cases 5000

$(AXE):
	npm install --silent --no-save --ignore-scripts --prefix build/axe axe-core@4.14.1

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --upgrade pip

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable .
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable ".[dev]"
	touch $@ $(VENV)/.installed

$(VENV)/.installed-bench: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable ".[bench]"
	touch $@ $(VENV)/.installed
