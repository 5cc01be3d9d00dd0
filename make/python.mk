# PYTHON needs gymnasium, numpy and pytest to test, and ruff and mypy to lint.
.PHONY: test-python lint-python

WITH_DRAY = PATH="$(abspath $(dir $(DRAY))):$$PATH" PYTHONPATH="$(abspath python/src):$$PYTHONPATH"

test-python: build
	$(WITH_DRAY) $(PYTHON) -m pytest python

lint-python:
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check .
	$(PYTHON) -m mypy python/src python/examples scripts/bench $(wildcard scripts/*.py)
