PYTHON ?= python3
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

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("coms-viz needs Python 3.11 or later, \
	but this is %d.%d. Try: make run PYTHON=python3.13, or see the README." % sys.version_info[:2])'
	$(PYTHON) -m venv .venv || (rm -rf .venv; false)

.venv/app.stamp: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/%.stamp: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
