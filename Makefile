VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
PORT ?= 8000
BIN = .venv/bin

.PHONY: demo test test-lowest lint pins

demo: .venv/installed
	LEADERBOARD_DATA_DIR=.demo DATABASE_URL= REDIS_URL= $(BIN)/mtboard demo --port $(PORT)

test: .venv/installed-test
	$(BIN)/pytest $(ARGS)

# A short test on exactly the lowest versions that pyproject.toml allows.
test-lowest: .venv/installed
	$(BIN)/pip install --quiet uv
	PATH="$(abspath $(BIN)):$$PATH" .ci/check-lowest

lint: .venv/installed-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	LEADERBOARD_DATA_DIR=.mypy_cache/site $(BIN)/mypy
	$(BIN)/lint-imports

# Moves requirements.txt to the newest versions that pyproject.toml allows.
pins: .venv/installed
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version $(VERSION) \
		--no-header --no-annotate --output-file requirements.txt pyproject.toml

.venv/installed: .python-version pyproject.toml requirements.txt
	@command -v $(PYTHON) >/dev/null || { echo "mtboard needs Python $(VERSION): make PYTHON=/path/to/it"; exit 1; }
	$(BIN)/python --version 2>/dev/null | grep -qF "$$($(PYTHON) --version)" || $(PYTHON) -m venv --clear .venv
	@echo "Installing; the first time takes a few minutes."
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --requirement requirements.txt --editable '.[$*]'
	touch $@
