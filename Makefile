PYTHON ?= python3
VENV ?= .venv
export PATH := $(abspath $(VENV))/bin:$(PATH)

# Where `make postgres` installs the server, if the machine has none with pgvector.
POSTGRES ?= .postgres

.PHONY: demo test lint postgres

demo: $(VENV)/.installed
	@sh examples/demo.sh

test: lint postgres
	PATH="$$PATH:$(abspath $(POSTGRES))/bin" $(VENV)/bin/pytest -q -n auto

postgres: $(VENV)/.installed-dev
	@if $(VENV)/bin/python -m tests.postgres; then :; \
	elif command -v micromamba >/dev/null; then \
		micromamba create --quiet --yes --prefix $(abspath $(POSTGRES)) --override-channels --channel conda-forge \
			postgresql pgvector; \
	else echo "PostgreSQL with pgvector is missing, so some tests will skip. Install it, or micromamba."; fi

lint: $(VENV)/.installed-dev
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

$(VENV)/bin/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(VENV)/bin/python
	$(VENV)/bin/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(VENV)/bin/python
	$(VENV)/bin/python -m pip install --quiet --disable-pip-version-check --editable ".[all,dev]"
	@touch $@ $(VENV)/.installed
