PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable
COMPARE := $(BIN)/tarazu compare examples/chats.csv --truth intent -a old -b new --margin 0.01 --by language
AUDIT := $(BIN)/tarazu audit examples/loans.csv --truth repaid --pred approved --by region

.PHONY: demo test test-browser test-spark lint benchmark calibrate harnesses schemas

demo: .venv/.base
	$(COMPARE)
	@echo
	$(AUDIT)
	@mkdir -p build
	@$(COMPARE) -o build/comparison.html
	@$(AUDIT) -o build/audit.html
	@echo "Open the HTML reports in $(CURDIR)/build"

test: .venv/.dev
	$(BIN)/pytest -q

test-browser: .venv/.dev
	$(BIN)/pytest -q -m browser

test-spark: .venv/.dev .venv/.spark
	$(BIN)/pytest -q -m spark

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/.dev
	$(BIN)/python -m benchmarks

calibrate: .venv/.dev
	$(BIN)/python -m calibration

harnesses: .venv/.base build/harnesses/.installed
	$(BIN)/python -m harnesses

# promptfoo needs Node.js 22.22 or later.
build/harnesses/.installed:
	$(PYTHON) -m venv build/harnesses/venv
	build/harnesses/venv/bin/python -m pip install --quiet --disable-pip-version-check lm-eval inspect-ai
	npm install --prefix build/harnesses --engine-strict --ignore-scripts --no-audit --no-fund promptfoo
	@touch $@

schemas: .venv/.base
	$(BIN)/python -m tarazu.schemas docs/schemas

.venv/.base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	@touch $@

.venv/.dev .venv/.spark: .venv/.%: .venv/.base
	$(INSTALL) ".[$*]"
	@touch $@
