PYTHON ?= python3
BIN := .venv/bin

RELEASE ?= 86fcac8

.PHONY: setup setup-docker demo test test-docker audit bench lint acceptance acceptance-trl acceptance-trainers conformance env-pages baselines constraints

setup:
	@PYTHON=$(PYTHON) bash scripts/setup.sh

# The tests start a private Docker engine.
setup-docker:
	@PYTHON=$(PYTHON) bash scripts/setup.sh --with-docker

DEMO := --env StripeCheckoutGym-v0 --env StripeWebhooks-v0 --env StripeRepair-v0 \
	--difficulty easy --seeds 0:1 --workers 0

demo: setup
	@rm -rf runs/demo
	$(BIN)/stripe-gym eval $(DEMO) --agent oracle --out runs/demo/oracle
	$(BIN)/stripe-gym eval $(DEMO) --agent noop --out runs/demo/noop
	$(BIN)/stripe-gym report runs/demo/noop runs/demo/oracle --out runs/demo/report.html

# Tests spend a third of their time waiting, so two cores keep three busy.
PYTEST := $(BIN)/pytest --numprocesses 3 --dist loadgroup

test: setup
	$(PYTEST) --ignore tests/docker --ignore tests/envs

# Every env's reward, against right and wrong work.
audit: setup
	$(PYTEST) tests/envs

test-docker: setup-docker
	$(BIN)/pytest tests/docker

bench: setup .venv-$(RELEASE)
	$(BIN)/stripe-gym bench --against .venv-$(RELEASE)/bin/python

.venv-$(RELEASE): | setup
	mkdir -p $@.source && git archive $(RELEASE) | tar --extract --directory $@.source
	$(BIN)/uv venv --quiet --relocatable --python $(BIN)/python --clear $@.partial
	$(BIN)/uv pip install --quiet --compile-bytecode --python $@.partial \
		--constraints $@.source/constraints.txt ./$@.source
	rm -r $@.source && mv $@.partial $@

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy

# It resumes: what has passed on this commit is kept in runs/acceptance, and is not run again.
acceptance: setup-docker
	$(BIN)/python -m pytest -p tests.acceptance_record -m acceptance --ignore tests/trl \
		-k 'not test_pytorch_' --timeout 7200 --numprocesses 2 --dist loadgroup -rP
	$(BIN)/python benchmarks/learning_curve.py runs/learning-curve

# Real GRPO steps. PyTorch is large, so they have an environment of their own.
acceptance-trl: setup
	$(PYTHON) -m venv .venv-trl
	.venv-trl/bin/pip install --quiet torch==2.13.0
	.venv-trl/bin/pip install --quiet --editable '.[dev,trl]'
	.venv-trl/bin/pytest -m acceptance tests/trl

# verl, SkyRL and a small model. Each installs PyTorch, in an environment of its own.
acceptance-trainers: setup
	$(BIN)/pytest -m acceptance tests/trainers -k test_pytorch_ --timeout 7200

env-pages: setup
	$(BIN)/python scripts/env_pages.py

baselines: setup
	$(BIN)/python scripts/baselines.py

conformance: setup
	$(BIN)/python scripts/conformance.py

# Pins the newest versions that pyproject.toml allows.
constraints:
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 --upgrade \
		--no-header --no-annotate --quiet --output-file constraints.txt
