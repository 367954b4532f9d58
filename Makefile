# Each candidate is run, since a name on PATH can be a pyenv shim that fails.
CANDIDATES = python3.12 python3.13 python3.14 python3 python \
	$(wildcard $(or $(PYENV_ROOT),$(HOME)/.pyenv)/versions/3.1[2-9]*/bin/python)
BIN = .venv/bin
ON_SERVERS = acts audience commitments consent downtime forgetting learning morning operating reminders round_replies rounds slack time today worklog
PYTEST = $(BIN)/pytest -q -n 3 --dist worksteal

.PHONY: install demo test test-slow test-servers check format pin

install: .venv/installed

demo: install
	@$(BIN)/daybook demo

test: install
	@$(BIN)/python -m compileall -q bot integrations memory prompts
	$(PYTEST) -m "not slow"

# The fault storm, the replicas, the browser and whole processes.
test-slow: install
	$(PYTEST) -m slow

# The journal, queue and scenario tests once more, on PostgreSQL and a FalkorDB server. Run it under .ci/servers.
test-servers: install
	$(PYTEST) --servers $(filter-out tests/bot/sandbox/%,$(wildcard $(ON_SERVERS:%=tests/bot/*/test_%.py)))

check: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: install
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/python -m bot.cli.reference > docs/reference.md

pin: install
	$(BIN)/pip freeze --exclude-editable > constraints.txt

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing. Where falkordblite has no wheel, it compiles for about three minutes."
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

$(BIN)/pip:
	@for python in $(or $(PYTHON),$(CANDIDATES)); do \
		if "$$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 12))' 2>/dev/null; then \
			exec "$$python" -m venv .venv; \
		fi; \
	done; \
	echo "Daybook needs Python 3.12 or later, with venv. Install it, or name it: make PYTHON=/path/to/python" >&2; \
	exit 1
