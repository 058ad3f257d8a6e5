PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check --only-binary :all:
EVERYTHING := .[heic,train,ppocr,dev]
PARALLEL := --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: run demo test test-postgresql lint constraints

# The pinned versions where this machine has wheels for them, or else the newest that it has.
install = trap 'exit 130' INT; \
	$(PIP) --constraint constraints.txt $(1) || { echo "Trying other versions."; $(PIP) $(1); }

# Only retraining needs PyTorch, so the demo does not wait for it.
run: .venv/runs
	@exec $(MAKE) --no-print-directory --jobs 2 --keep-going demo .venv/trains

demo: .venv/runs
	@exec $(BIN)/dropturk demo --open

test: .venv/tests
	$(BIN)/pytest $(PARALLEL)

# Those left out use no database, or start servers that have their own.
test-postgresql: .venv/tests
	$(BIN)/python -m tests.on_postgresql $(PARALLEL) \
		$(addprefix --ignore=tests/,benchmarks browser cli ocr_bridge ops quality)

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

# pip compiles what it installs, but not an editable package.
.venv/runs: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing DropTurk. The first time takes a minute or two."
	@$(call install,--editable '.[heic]')
	@$(BIN)/python -m compileall -q dropturk ocr_bridge
	@touch $@

# Without reinstalling DropTurk itself, which may be running.
.venv/trains: .venv/runs
	@echo "Installing PyTorch, for retraining. On Linux that can be several gigabytes: make demo goes without."
	@$(call install,torch onnx safetensors)
	@touch $@
	@echo "PyTorch is installed."

.venv/tests: .venv/trains
	@echo "Installing the test tools."
	@$(call install,--editable '$(EVERYTHING)')
	@touch $@
