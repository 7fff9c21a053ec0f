# Each file in tests/unit, tests/system and tests/long is one cmocka program, run from this folder.
# Those in tests/cli use the command as a person would, and read its reports with other people's
# parsers.

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
SYSTEM_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/system/*.c))
LONG_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/long/*.c))
CLI_TESTS := $(wildcard tests/cli/test_*.py)
SUPPORT_OBJECTS := $(call objects,$(wildcard tests/support/*.c))

RUN_TESTS = $(OUTSIDE_MAKE) IDEMRIG='$(abspath $(BUILD)/idemrig)' JOBS=$(JOBS) \
            PATH="$$PATH":'$(abspath build/tools/ast-grep/bin)' scripts/run-tests.sh

$(UNIT_TESTS) $(SYSTEM_TESTS) $(LONG_TESTS): %: %.o $(SUPPORT_OBJECTS) $(ARCHIVES)
	$(call step,link,$@) $(LINK) -o $@ $^ -lcmocka $(LIBRARY_LDLIBS)

.PHONY: test test-long test-all test-all-long test-unit test-system test-cli test-tools test-one
.PHONY: coverage sanitize

test:
	@scripts/setup.sh test
	@$(MAKE) $(AGAIN) test-all

test-long:
	@scripts/setup.sh test
	@$(MAKE) $(AGAIN) test-all-long

# The longest goes first, so that the others run beside it.
test-all-long: export MUTATION_REPORTS := $(abspath $(BUILD)/tests/mutation-reports)
test-all-long: $(LONG_TESTS) all examples
	@scripts/fetch-tools.sh build/tools long
	@rm -rf $$MUTATION_REPORTS && mkdir $$MUTATION_REPORTS
	@$(RUN_TESTS) $(filter %/reference_mutants,$^) $(filter-out %/reference_mutants,$(LONG_TESTS))
	@tests/long/cause_table.py

test-all: $(UNIT_TESTS) $(SYSTEM_TESTS) all examples test-tools
	@$(RUN_TESTS) $(SYSTEM_TESTS) $(CLI_TESTS) $(UNIT_TESTS)

test-unit: $(UNIT_TESTS) test-tools
	@$(RUN_TESTS) $(UNIT_TESTS)

test-system: $(SYSTEM_TESTS) all examples test-tools
	@$(RUN_TESTS) $(SYSTEM_TESTS)

test-cli: all examples test-tools
	@$(RUN_TESTS) $(CLI_TESTS)

test-tools:
	@scripts/fetch-tools.sh build/tools

# For example: make test-one T=unit/document
test-one: $(if $(T),$(BUILD)/tests/$(T)) $(if $(filter system/% long/%,$(T)),all)
	$(if $(T),,$(error Name the test, as in: make test-one T=unit/document))
	@$(RUN_TESTS) $<

COVERAGE := $(BUILD)/coverage

coverage:
	@scripts/setup.sh test coverage
	@mkdir -p $(COVERAGE)/html && find $(COVERAGE) -name '*.gcda' -delete
	@$(MAKE) $(AGAIN) BUILD=$(COVERAGE) INSTRUMENT='--coverage -O0' test-all
	gcovr --root . --filter '(harness|mutants|reports|runner)/' --print-summary \
	    --html-details $(COVERAGE)/html/index.html $(COVERAGE)

sanitize:
	@scripts/setup.sh test
	@$(MAKE) $(AGAIN) BUILD=$(BUILD)/sanitize \
	    INSTRUMENT='-O1 -fsanitize=address,undefined -fno-sanitize-recover=all' test-unit

-include $(wildcard $(BUILD)/tests/*/*.d)
