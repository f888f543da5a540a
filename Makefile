PYTHON ?= python3
BIN := .venv/bin
STORY := examples/boathouse.txt

.PHONY: demo test

demo: .venv/.core
	@echo "Where will Mina look for the compass? ($(STORY))"
	@$(BIN)/sallyanne ask $(STORY) "Where will Mina look for the compass?"
	@for question in \
	    "Where is the compass really?" \
	    "Where does Theo think Mina will look for the compass?" \
	    "Where does Theo think Ravi thinks the compass is?" \
	    "Who knows where the compass is?"; do \
	    printf '\n%s\n' "$$question"; $(BIN)/sallyanne ask $(STORY) "$$question" | cat; done

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("sallyanne needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@$(BIN)/python -m compileall -q src
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[neural,cluster,llm,mcp,inspect,dev]'
	@$(BIN)/python -m compileall -q src
	@touch $@ .venv/.core
