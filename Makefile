PYTHON ?= python3
BIN := .venv/bin
PREPARED := .venv/.prepared
INSTALLED := .venv/.installed
DEV_INSTALLED := .venv/.dev-installed
STORAGE_TESTS := tests/memory tests/agent/actions tests/bot/alerts tests/bot/watches tests/bot/admin/test_retention.py tests/releases

.PHONY: install demo test test-servers lint bench

# With the tools for tests and linting, which the demo does without.
install: $(DEV_INSTALLED)

$(PREPARED): constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Watchmate needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	config/deploy/install-torch.sh $(BIN)/pip
	touch $@

$(INSTALLED): $(PREPARED) pyproject.toml
	$(BIN)/pip install --constraint constraints.txt --editable .
	touch $@

$(DEV_INSTALLED): $(PREPARED) pyproject.toml
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch $(INSTALLED) $@

demo: $(INSTALLED)
	$(BIN)/watchmate demo

# Four keep two cores busy, since many tests wait on real processes. conftest.py starts those first.
test: install
	$(BIN)/pytest --numprocesses 4 --dist loadfile --no-loadscope-reorder

test-servers: install
	tests/servers/install.sh
	$(BIN)/pytest tests/servers
	$(BIN)/pytest --postgres --numprocesses 2 $(STORAGE_TESTS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# docs/design/benchmarks.md describes each, and names the data sets, which are not part of the project.
# A missed target stops none of the others, but fails the whole.
BENCHMARKS := commits first_reply model_use redaction startup search_scale first_search trace_scale large_estate load storm failover soak
bench: install
	tests/servers/install.sh
	@export MALLOC_ARENA_MAX=2; status=0; run() { name=$$1; shift; echo "== $$name"; $(BIN)/python -m tests.benchmarks.$$name "$$@" || status=1; }; \
	for each in $(BENCHMARKS); do run $$each; done; \
	run log_digest $(if $(DATA),"$(DATA)"); \
	if [ -n "$(DATA)" ]; then \
		run diagnosis "$(DATA)/rca" $(if $(MODEL),--model "$(MODEL)"); \
		run repeats "$(DATA)/rca"; run recall "$(DATA)/recall"; run runbooks "$(DATA)"; \
	else echo "To measure diagnosis and recall too: make bench DATA=path/to/data"; fi; \
	exit $$status
