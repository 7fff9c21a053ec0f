# The one entry point. Plain `make` builds and installs nothing. The targets that end in a result
# (demo, test, lint, coverage, sanitize) first install the Debian packages that they lack.

BUILD ?= build
CFLAGS ?= -O2 -g
JOBS ?= $(shell nproc)

# Subjects and examples have Makefiles of their own, with their own idea of these variables.
MAKEOVERRIDES :=
unexport BUILD INSTRUMENT T
MAKEFLAGS += --no-builtin-rules --no-print-directory

# What follows set-up runs in a second make, which sees the libraries that were just installed.
AGAIN = -j$(JOBS) BUILD='$(BUILD)' INSTRUMENT='$(INSTRUMENT)'

# For programs that run `make` themselves, as `idemrig mutate` does.
OUTSIDE_MAKE := env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL

REFERENCE := fixtures/subjects/leased
SUBJECTS := $(patsubst %/Makefile,%,$(wildcard fixtures/subjects/*/Makefile))
EXAMPLES := $(patsubst %/Makefile,%,$(wildcard examples/*/Makefile))

.DELETE_ON_ERROR:
.PHONY: all reference $(SUBJECTS) examples $(EXAMPLES) demo clean

all: $(BUILD)/idemrig reference

# The other parts may use what these two define.
FIRST_PARTS := mk/build.mk mk/test.mk
include $(FIRST_PARTS) $(filter-out $(FIRST_PARTS),$(sort $(wildcard mk/*.mk)))

reference: $(SUBJECTS)

$(SUBJECTS):
	@$(MAKE) -C $@

# These install a program with micromamba, which Debian lacks. `make test` does not need them.
FROM_CONDA := examples/grpc examples/temporal examples/temporal-workflow

examples: $(filter-out $(if $(shell command -v micromamba),,$(FROM_CONDA)),$(EXAMPLES))

# They share one installation.
examples/temporal-workflow: examples/temporal

$(EXAMPLES):
	@$(MAKE) -C $@ all

demo:
	@scripts/setup.sh demo
	@$(MAKE) $(AGAIN) all
	$(BUILD)/idemrig check $(REFERENCE)/idemrig.yaml
	$(OUTSIDE_MAKE) $(BUILD)/idemrig mutate $(REFERENCE)/idemrig.yaml --only state-only-guard

clean:
	rm -rf $(BUILD) $(addsuffix /build,$(SUBJECTS) $(EXAMPLES))
