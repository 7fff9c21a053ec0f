# Generated mutants: the program that finds their sites, and the report validator.

LIBCLANG ?= $(patsubst %/include/clang-c/Index.h,%,\
                $(lastword $(sort $(wildcard /usr/lib/llvm-*/include/clang-c/Index.h))))
SITES_OBJECTS := $(call objects,$(wildcard mutants/sites/*.c))

# Without libclang's headers everything else is still built.
ifneq ($(LIBCLANG),)
all: $(BUILD)/idemrig-sites
endif

LIBCLANG_RESOURCES := $(patsubst %/include,%,$(lastword $(wildcard $(LIBCLANG)/lib/clang/*/include)))
SITES_FLAGS := -isystem $(LIBCLANG)/include -DLIBCLANG_RESOURCES='"$(LIBCLANG_RESOURCES)"'

$(SITES_OBJECTS): DEFINES := $(SITES_FLAGS)
tidy/mutants/sites/%: LANGUAGE += $(SITES_FLAGS)

$(BUILD)/idemrig-sites: $(SITES_OBJECTS) $(ARCHIVES)
	$(call step,link,$@) $(LINK) -o $@ $^ -L$(LIBCLANG)/lib -lclang \
	    $(shell pkg-config --libs jansson yaml-0.1) -lm

$(BUILD)/mutants/toolchain.o: $(wildcard mutants/instrument/*)

REPORT_VALIDATOR := tests/report-schema

$(REPORT_VALIDATOR)/node_modules/.package-lock.json: $(REPORT_VALIDATOR)/package-lock.json
	cd $(REPORT_VALIDATOR) && npm ci --ignore-scripts --no-audit --no-fund && touch node_modules/$(@F)

$(BUILD)/tests/long/generated_mutants test-tools: | $(REPORT_VALIDATOR)/node_modules/.package-lock.json

-include $(wildcard $(SITES_OBJECTS:.o=.d))
