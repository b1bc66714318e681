PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench installs setup programs

demo: .venv/base
	$(BIN)/playprobe demo

test: lint
# Most tests start the command, which would compile itself each time where Python may not cache.
	$(BIN)/python -m compileall -q src
	$(BIN)/pytest -n 2 --dist loadgroup

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(MAKE) --jobs 3 --output-sync mypy-linux mypy-win32 mypy-darwin
	$(BIN)/lint-imports
	$(MAKE) -C tests/npm lint

mypy-%:
	$(BIN)/mypy --platform $* --cache-dir .mypy_cache/$*

bench: setup .venv/bench
	$(MAKE) -C tests/npm bench
	set -e; for script in benchmarks/[a-z]*.py; do $(BIN)/python $$script; done

# Name the Pythons to try, as in: make installs PYTHONS="python3.11 python3.14"
installs: setup
	$(BIN)/pytest tests/installs.py

setup:
	$(MAKE) --jobs 2 .venv/dev programs

programs:
	sh scripts/system-packages.sh
	sh scripts/godot.sh build/godot
	$(MAKE) -C tests/npm

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/base

.venv/bench: benchmarks/requirements.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --requirement $<
	touch $@
