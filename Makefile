VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
PORT ?= 8000
BIN = .venv/bin
# unbabel-comet needs NumPy 1, and so an older Python. Without one, uv downloads it.
ORACLE_PYTHON ?= 3.12

.PHONY: demo test test-neural test-lowest lint pins

demo: .venv/installed
	LEADERBOARD_DATA_DIR=.demo DATABASE_URL= REDIS_URL= $(BIN)/mtboard demo --port $(PORT)

test: .venv/installed-test
	$(BIN)/pytest $(ARGS)

# The neural metrics, against the official packages. It downloads about 10 GB.
test-neural: .venv/installed-test .venv/installed-neural .venv-oracles/installed
	$(BIN)/pytest tests/neural $(ARGS)

# A short test on exactly the lowest versions that pyproject.toml allows.
test-lowest: .venv/installed
	$(BIN)/pip install --quiet uv
	PATH="$(abspath $(BIN)):$$PATH" .ci/check-lowest

lint: .venv/installed-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	LEADERBOARD_DATA_DIR=.mypy_cache/site $(BIN)/mypy
	$(BIN)/lint-imports

# Moves both requirements files to the newest versions that pyproject.toml allows.
pins: .venv/installed
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version $(VERSION) \
		--no-header --no-annotate --output-file requirements.txt pyproject.toml
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version $(VERSION) \
		--no-header --no-annotate --output-file requirements-neural.txt pyproject.toml \
		--extra neural --constraints requirements.txt

.venv/installed: .python-version pyproject.toml requirements.txt
	@command -v $(PYTHON) >/dev/null || { echo "mtboard needs Python $(VERSION): make PYTHON=/path/to/it"; exit 1; }
	$(BIN)/python --version 2>/dev/null | grep -qF "$$($(PYTHON) --version)" || $(PYTHON) -m venv --clear .venv
	@echo "Installing; the first time takes a few minutes."
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --requirement requirements.txt --editable '.[$*]'
	touch $@

.venv/installed-neural: .venv/installed requirements-neural.txt
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --system-certs --python .venv --requirement requirements-neural.txt
	touch $@

.venv-oracles/installed: tests/neural/oracles.txt | .venv/installed-neural
	$(BIN)/uv venv --quiet --clear --system-certs --python $(ORACLE_PYTHON) .venv-oracles
	$(BIN)/uv pip install --quiet --system-certs --python .venv-oracles --requirement $<
	touch $@
