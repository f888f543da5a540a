PYTHON ?= python3
BIN := .venv/bin
STORY := examples/flatmates.txt

.PHONY: demo serve test reader wheel

demo: .venv/.core
	@echo "Where will Nadia look for the key? ($(STORY))"
	@$(BIN)/sallyanne ask $(STORY) "Where will Nadia look for the key?"
	@for question in \
	    "Where is the key really?" \
	    "Where does Tom think Nadia will look for the key?" \
	    "Where does Tom think Priya thinks the key is?" \
	    "Who knows where the key is?"; do \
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
