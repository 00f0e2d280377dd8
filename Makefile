PYTHON ?= python3
BIN := .venv/bin
SCENES ?= sample_data/scenes

.PHONY: run test lint bench

run: .venv/app.stamp
	$(BIN)/coms-viz

test: .venv/test.stamp
	$(BIN)/pytest -n 2 --dist worksteal

lint: .venv/lint.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/test.stamp
	$(BIN)/python -m benchmarks.speed $(SCENES)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/app.stamp: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/%.stamp: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
