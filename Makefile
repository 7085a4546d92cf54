PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint benchmark clean

run: .venv/.run
	$(BIN)/python -m streamlit run app.py

# Idle threads that spin would starve the other process.
test: .venv/.dev
	OMP_WAIT_POLICY=passive OPENBLAS_NUM_THREADS=1 \
		$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The two OpenBLAS settings, where a machine sets them, would slow the peers.
# Two peers pin old libraries, so they come without their dependencies.
benchmark: .venv/.benchmarks
	$(BIN)/python -m pip install --quiet --no-deps fast-select fuzzy-c-means
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m benchmarks "$(ONLY)"

clean:
	find engine -name __pycache__ -prune -exec rm -r {} +

.venv/.run: requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 15) else "Claimscope needs Python 3.15 or newer: try make PYTHON=python3.15")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --upgrade "pip>=25.1"
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

.venv/.dev .venv/.benchmarks: .venv/.%: .venv/.run pyproject.toml
	$(BIN)/python -m pip install --quiet --group $*
	touch $@
