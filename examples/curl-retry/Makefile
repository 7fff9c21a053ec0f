.PHONY: all lint

all:

lint:
	shellcheck *.sh
