PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SHARED ?= ../shared
# The tests and benchmarks start hundreds of processes, and each would compile the source anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-long lint model benchmark papers archives desk features endurance samples clean

demo: $(VENV)/.has-docroute
	$(BIN)/docroute demo

test: CHOSEN = not long
test-long: CHOSEN = long
# The first line compiles once what each of the test processes would compile at the same time.
test test-long: $(VENV)/.has-test
	$(BIN)/docroute classify --logos samples/logos samples/scans/scan_0001.pdf >/dev/null
	DOCROUTE_SHARED=$(SHARED) $(BIN)/pytest -m "$(CHOSEN)" --numprocesses 4 --dist loadfile

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

model: $(VENV)/.has-train
	PATH="$(abspath $(BIN)):$$PATH" bash benchmarks/train.sh $(SHARED) build/training

benchmark: $(VENV)/.has-docroute
	PATH="$(abspath $(BIN)):$$PATH" bash benchmarks/score.sh $(SHARED) build/sets

papers: $(VENV)/.has-train
	PATH="$(abspath $(BIN)):$$PATH" bash benchmarks/papers.sh $(SHARED) build/sets

archives: $(VENV)/.has-docroute
	PATH="$(abspath $(BIN)):$$PATH" bash benchmarks/archives.sh $(SHARED) build/sets

desk: $(VENV)/.has-test
	PATH="$(abspath $(BIN)):$$PATH" python benchmarks/desk.py $(SHARED)/data/tobacco build/desk

features: $(VENV)/.has-test
	PATH="$(abspath $(BIN)):$$PATH" PYTHONPATH=tests python -m benchmarks.features $(SHARED)/data build/features

endurance: $(VENV)/.has-docroute
	PATH="$(abspath $(BIN)):$$PATH" bash benchmarks/inbox.sh $(SHARED)

samples: $(VENV)/.has-samples
	$(BIN)/python -m samples.draw

clean:
	rm -rf $(VENV) build dist docroute.egg-info

$(VENV)/.has-docroute: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "docroute needs Python 3.15 or later; name one with PYTHON=")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.has-%: $(VENV)/.has-docroute
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@
