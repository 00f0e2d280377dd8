VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin
SCENES ?= sample_data/scenes

.PHONY: run test lint bench

run: .venv/app.stamp
	$(BIN)/coms-viz

# Thread pools that share the cores wait for each other by spinning, which doubles the time.
test: .venv/test.stamp
	OMP_NUM_THREADS=1 OPENCV_FOR_THREADS_NUM=1 $(BIN)/pytest -n 2 --dist worksteal

lint: .venv/lint.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/test.stamp
	$(BIN)/python -m benchmarks.speed $(SCENES)

.venv/pyvenv.cfg: .python-version
	@$(PYTHON) -V 2>&1 | grep -q "^Python $(VERSION)\." || { echo "coms-viz needs Python $(VERSION), and \
	$(PYTHON) is missing or another version. Name it with PYTHON=, or see the README."; exit 1; } >&2
	$(PYTHON) -m venv --clear .venv || (rm -rf .venv; false)

.venv/app.stamp: pyproject.toml requirements.txt .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/%.stamp: pyproject.toml requirements.txt .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
