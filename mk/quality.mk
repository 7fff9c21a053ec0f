# Fuzzing our parsers, and mutation of our own rules and engine. For example:
#
#   make fuzz FUZZ_SECONDS=300 FUZZERS='curl shell'
#   make mutate-engine OPTIONS='--sample 60 --seed 1'

FUZZ_DRIVER := tests/fuzz/libfuzzer.c
FUZZ_OBJECTS := $(call objects,$(filter-out $(FUZZ_DRIVER),$(wildcard tests/fuzz/*.c)))
FUZZERS ?= $(notdir $(wildcard tests/fuzz/corpus/*))
FUZZ_SECONDS ?= 20
FUZZ := $(BUILD)/fuzz

.PHONY: fuzz mutate-judge mutate-engine

# The archives come again, for what only the fuzzers use.
$(BUILD)/tests/unit/fuzz_replay: $(FUZZ_OBJECTS)
$(BUILD)/tests/unit/fuzz_replay: private LIBRARY_LDLIBS := $(ARCHIVES) $(LIBRARY_LDLIBS)

$(BUILD)/fuzzer: $(call objects,$(FUZZ_DRIVER)) $(FUZZ_OBJECTS) $(ARCHIVES)
	$(call step,link,$@) $(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBRARY_LDLIBS)

# What a fuzzer finds worth keeping goes to its first folder, and is its start in the next run.
fuzz:
	@scripts/setup.sh fuzz
	@$(MAKE) $(AGAIN) BUILD=$(FUZZ) CC=clang CFLAGS='-g -Wno-error' \
	    INSTRUMENT='-O1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all' \
	    $(FUZZ)/fuzzer
	@set -e; for name in $(FUZZERS); do \
	    echo "== $$name"; mkdir -p $(FUZZ)/corpus/$$name; \
	    IDEMRIG_FUZZER=$$name $(FUZZ)/fuzzer -max_total_time=$(FUZZ_SECONDS) -max_len=512 \
	        -timeout=10 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
	        -artifact_prefix=$(FUZZ)/$$name- $(FUZZ)/corpus/$$name tests/fuzz/corpus/$$name; \
	done

mutate-judge mutate-engine: mutate-%:
	@scripts/setup.sh mutate
	@$(MAKE) $(AGAIN) $(BUILD)/idemrig $(BUILD)/idemrig-sites
	$(OUTSIDE_MAKE) $(BUILD)/idemrig mutate tests/mutation/$*.idemrig.yaml --jobs $(JOBS) $(OPTIONS)
