# Formatters and linters. Each example lints its own languages with its own `make lint`.

sources = $(sort $(shell find $(wildcard $(1)) \( -name build -o -name node_modules \) -prune \
                              -o -name '$(2)' -print))
OWN_FOLDERS := harness reports mutants runner fixtures tests scripts

C_FILES = $(call sources,$(OWN_FOLDERS),*.[ch])
PYTHON_FILES = $(call sources,$(OWN_FOLDERS),*.py)
SHELL_FILES = $(call sources,$(OWN_FOLDERS) examples packaging,*.sh) .ci/run

# clang-tidy lacks the headers of other processors.
OTHER_ARCH_FILES = $(filter-out $(ARCH_FOLDER)/%,$(wildcard $(dir $(ARCH_FOLDER))*/*.c))

TIDY_FLAGS = $(LANGUAGE) $(VDSO_DEFINE) $(LIBRARY_CFLAGS) \
             $(patsubst -I%,-isystem %,$(shell pkg-config --cflags libmicrohttpd sqlite3 libpq))

.PHONY: lint lint-tidy lint-others lint-format lint-shell lint-python format

lint:
	@scripts/setup.sh test lint
	@$(MAKE) $(AGAIN) --keep-going --output-sync=target lint-others lint-tidy

lint-others: lint-format lint-shell lint-python $(addprefix lint-example/,$(EXAMPLES))

lint-tidy: $(addprefix tidy/,$(filter-out $(OTHER_ARCH_FILES),$(filter %.c,$(C_FILES))))

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-shell:
	shellcheck $(SHELL_FILES)

# One mypy run a file: these are separate programs, and some share a name.
lint-python:
	@set -e; for file in $(PYTHON_FILES); do \
	    mypy --strict --cache-dir $(BUILD)/mypy $$file; flake8 --max-line-length 100 $$file; \
	done

lint-example/%: FORCE
	@$(MAKE) -C $* lint

# For example: make tidy/harness/base/json.c
tidy/%: FORCE
	@echo '  tidy  $*'; clang-tidy --quiet $* -- $(TIDY_FLAGS) -fno-caret-diagnostics

format:
	@clang-format -i $(C_FILES)
