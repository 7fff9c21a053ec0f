# The benchmarks and the soak. Each prints a Markdown table, and fails on a wrong verdict but not
# on a missed target. For example:
#
#   make bench SKIP=shop,temporal           everything but the two rows that take minutes
#   make bench-checks ONLY='leased*'        ONLY and SKIP are globs over the names of rows
#   make bench-overhead ROUNDS=21           how many measurements a median is taken of
#   make bench-own-tests ONLY=folders       builds an earlier commit too, to compare with
#   make bench-released ONLY='init*'        so does this, and times every command beside it
#   make bench-mutation SAMPLE=10 SEED=7
#   make soak RUNS=20 SEED=7 CORES=4        every part but bench-mutation keeps to CORES cores

BENCH := $(BUILD)/tests/bench
BENCH_TOOLS := $(BENCH)/meter.so $(BENCH)/supervise $(BENCH)/readings
BENCH_TARGET ?= $(REFERENCE)/idemrig.yaml
SAMPLE ?= 150

$(BENCH)/meter.so: tests/bench/meter.c
	$(call step,cc,$<) $(COMPILE) -fPIC -shared -o $@ $<

$(BENCH)/readings: %: %.o
	$(call step,link,$@) $(LINK) -o $@ $^

$(BENCH)/supervise $(BENCH)/mutation: %: %.o $(ARCHIVES)
	$(call step,link,$@) $(LINK) -o $@ $^ $(LIBRARY_LDLIBS)

# Like the command, it looks for the finder of mutants beside itself.
$(BENCH)/mutation: | $(BENCH)/idemrig-sites
$(BENCH)/idemrig-sites: $(BUILD)/idemrig-sites
	$(call step,ln,$@) ln -srf $< $@

bench_option = $(if $($(2)),--$(1) '$($(2))')
BENCH_PYTHON = @$(OUTSIDE_MAKE) IDEMRIG_BUILD='$(abspath $(BUILD))' /usr/bin/python3 -B -m
BENCH_CHOICE = $(call bench_option,only,ONLY) $(call bench_option,skip,SKIP) \
               $(call bench_option,cores,CORES)
bench_part = $(BENCH_PYTHON) tests.bench.$(1) $(BENCH_CHOICE) $(call bench_option,rounds,ROUNDS)
BENCH_MUTATION = $(OUTSIDE_MAKE) $(BENCH)/mutation mutate $(BENCH_TARGET) --generated \
                 --sample $(SAMPLE) --seed $(or $(SEED),1) --jobs $(JOBS)

.PHONY: bench bench-checks bench-overhead bench-scaling bench-mutation bench-explore bench-own-tests
.PHONY: bench-released soak soak-crowded soak-system soak-explore

# One recipe, so that the parts never run side by side.
bench: all examples $(BENCH_TOOLS) $(BENCH)/mutation
	$(call bench_part,overhead)
	$(call bench_part,scaling)
	$(call bench_part,checks)
	$(call bench_part,explore)
	$(call bench_part,own_tests)
	$(BENCH_MUTATION)

bench-checks bench-overhead bench-explore: examples
bench-checks bench-overhead bench-scaling bench-explore: bench-%: all $(BENCH_TOOLS)
	$(call bench_part,$*)

bench-own-tests: all
	$(call bench_part,own_tests)

# Not a part of `bench`, since its rows with a slow boot take minutes each.
bench-released: all examples
	$(call bench_part,released)

bench-mutation: all $(BENCH)/mutation
	$(BENCH_MUTATION)

soak-crowded: $(BUILD)/idemrig
	$(BENCH_PYTHON) tests.soak.crowded $(BENCH_CHOICE) $(call bench_option,seed,SEED)

soak-system: all examples
	$(BENCH_PYTHON) tests.soak.system $(BENCH_CHOICE) $(call bench_option,rounds,ROUNDS)

soak-explore: all examples
	$(BENCH_PYTHON) tests.soak.explore $(BENCH_CHOICE) $(call bench_option,rounds,ROUNDS)

soak: all examples
	@scripts/fetch-tools.sh build/tools long
	$(BENCH_PYTHON) tests.soak.soak $(BENCH_CHOICE) $(call bench_option,runs,RUNS) \
	    $(call bench_option,seed,SEED)
