PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# One for each checkout, and outside it, as this project's rules reach the repositories in it.
BENCH_WORK ?= $(HOME)/.cache/okf-memory-bench$(CURDIR)

.PHONY: test test-all lint

test: lint
	$(BIN)/pytest -q -n auto --ignore tests/slow

test-all: test test-slow

.PHONY: test-slow
test-slow: $(VENV)/ready
	$(BIN)/pytest -q -n auto tests/slow

lint: $(VENV)/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Such as: make bench BENCH="search --sizes 1000". See docs/evaluation.md.
.PHONY: bench
bench: $(BENCH_WORK)/venv/ready
	@$(BENCH_WORK)/venv/bin/python benchmarks/run.py --work $(BENCH_WORK) $(BENCH)

# Without setuptools, whose start-up hook would slow the peers.
$(BENCH_WORK)/venv/ready: pyproject.toml benchmarks/requirements.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --editable '.[semantic]' -r benchmarks/requirements.txt
	$(@D)/bin/python -m pip uninstall --quiet --yes setuptools
	touch $@

$(VENV)/ready: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
