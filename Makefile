PYTHON ?= python3
BIN := .venv/bin
STORY := examples/dinner.txt

.PHONY: demo serve test reader wheel

demo: .venv/.core
	@echo "What time will Maya arrive? ($(STORY))"
	@$(BIN)/sallyanne ask $(STORY) "What time will Maya arrive?"
	@for question in \
	    "When is the dinner really?" \
	    "When does Maya think Owen will turn up?" \
	    "Who knows when the dinner is?"; do \
	    printf '\n%s\n' "$$question"; $(BIN)/sallyanne ask $(STORY) "$$question" | cat; done

serve: .venv/.serve
	$(BIN)/sallyanne serve $(OPTIONS)

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

reader: .venv/.dev
	$(BIN)/python -m training $(OPTIONS)

wheel: .venv/.dev
	$(BIN)/python tests/installation.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("sallyanne needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@$(BIN)/python -m compileall -q src
	@touch $@

.venv/.serve: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[serve]'
	@touch $@ .venv/.core

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[neural,cluster,serve,llm,mcp,inspect,dev]'
	@$(BIN)/python -m compileall -q src
	@touch $@ .venv/.core .venv/.serve
