PYTHON = /usr/bin/python3

.PHONY: all lint

# Hash-checked bytecode stays right when a file is edited within the second it was compiled in.
all:
	$(PYTHON) -m compileall -q -l --invalidation-mode checked-hash .

lint:
	$(PYTHON) -m flake8 --max-line-length 100 *.py
	$(PYTHON) -m mypy --strict *.py
