PYTHON ?= python3.11
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: repro test lint install

repro: install
	dvc repro

test: .venv/speech-installed
	OMP_NUM_THREADS=1 python -m pytest --numprocesses auto --maxprocesses 4 --dist loadscope

lint: .venv/speech-installed
	ruff check .
	ruff format --check .
	mypy
	lint-imports --no-logo

install: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet -r requirements.txt
	.venv/bin/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

.venv/speech-installed: .venv/installed requirements-speech.txt
	.venv/bin/python -m pip install --quiet -r requirements-speech.txt
	touch $@
