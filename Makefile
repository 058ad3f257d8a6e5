PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
PARALLEL := --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: run test test-postgresql lint constraints

run: .venv/runs
	@exec $(BIN)/dropturk demo --open

test: .venv/tests
	$(BIN)/pytest $(PARALLEL)

# Those left out use no database, or start servers that have their own.
test-postgresql: .venv/tests
	$(BIN)/python -m tests.on_postgresql $(PARALLEL) \
		$(addprefix --ignore=tests/,benchmarks browser config ocr_bridge quality)

lint: .venv/tests
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Pin what is installed now. Local labels such as +cpu go, so that a pin fits every platform.
constraints: .venv/tests
	$(BIN)/pip freeze --exclude-editable | sed 's/+.*//' > constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "DropTurk needs Python 3.11 or newer. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/runs: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing DropTurk and PyTorch. The first time takes a few minutes."
	$(INSTALL) --editable '.[train]'
	@touch $@

.venv/tests: .venv/runs
	$(INSTALL) --editable '.[train,ppocr,dev]'
	@touch $@
