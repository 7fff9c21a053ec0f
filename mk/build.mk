# The library and the command. Sources are found by wildcard, so a new file needs no entry here.

LIBRARIES := jansson yaml-0.1 libcurl libmicrohttpd libseccomp libcrypto libssl libdw libelf

# The processor that the compiler builds for. On arm64 a plain char would be unsigned.
PROCESSOR := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))
ARCH_FOLDER := harness/supervisor/arch/$(PROCESSOR)

LANGUAGE := -std=c11 -D_GNU_SOURCE -I. $(if $(filter aarch64,$(PROCESSOR)),-fsigned-char)

# Each compiler has warnings of its own, which must not stop a user's build. So they are errors only
# with GCC 12, which this code is kept clean for. The references' Makefiles read WERROR too.
ifeq ($(origin WERROR),undefined)
WERROR := $(if $(filter 12,$(shell $(CC) -dumpversion 2>/dev/null)),-Werror)
endif
export WERROR
WARNINGS := -Wall -Wextra $(WERROR)

LIBRARY_CFLAGS := $(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null)
LIBRARY_LDLIBS := $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -lm -pthread

# INSTRUMENT holds the flags of a coverage or sanitizer build.
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(LIBRARY_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(INSTRUMENT)
LINK = $(CC) $(CFLAGS) $(INSTRUMENT) $(LDFLAGS)

# Each step prints one short line, or its whole command under `make V=1`.
step = $(if $(V),,@printf '  %-5s %s\n' '$(1)' '$(2)';) mkdir -p $(@D);
objects = $(patsubst %.c,$(BUILD)/%.o,$(1))

HARNESS_SOURCES := $(wildcard harness/*/*.c $(ARCH_FOLDER)/registers.c)
COMMAND_SOURCES := $(wildcard reports/*.c mutants/*.c mutants/finder/*.c runner/*/*.c)
BUILTIN_FILES := $(sort $(shell find $(wildcard fixtures/scenarios fixtures/profiles \
                                                fixtures/schemas fixtures/presets \
                                                fixtures/causes fixtures/operators) -name '*.yaml'))
ARCHIVES := $(BUILD)/libcommand.a $(BUILD)/libidemrig.a

$(BUILD)/idemrig: $(BUILD)/runner/main.o $(ARCHIVES)
	$(call step,link,$@) $(LINK) -o $@ $^ $(LIBRARY_LDLIBS)

$(BUILD)/libidemrig.a: $(call objects,$(HARNESS_SOURCES)) $(BUILD)/builtins.o
$(BUILD)/libcommand.a: $(call objects,$(COMMAND_SOURCES))
$(ARCHIVES): $(BUILD)/inputs.txt
	$(call step,ar,$@) rm -f $@; $(AR) rcs $@ $(filter %.o,$^)

$(BUILD)/%.o: %.c | libraries
	$(call step,cc,$<) $(COMPILE) $(DEFINES) -MMD -MP -c -o $@ $<

$(BUILD)/builtins.o: $(BUILD)/builtins.c harness/input/builtin.h
	$(call step,cc,$<) $(COMPILE) -c -o $@ $<

$(BUILD)/builtins.c: scripts/embed.sh $(BUILTIN_FILES) $(BUILD)/inputs.txt
	$(call step,embed,$@) scripts/embed.sh $(BUILTIN_FILES) > $@

# Changes only when a file is added or removed, which no time stamp would show.
$(BUILD)/inputs.txt: FORCE
	@mkdir -p $(@D)
	@inputs='$(HARNESS_SOURCES) $(COMMAND_SOURCES) $(BUILTIN_FILES)'; \
	    echo "$$inputs" | cmp -s - $@ || echo "$$inputs" > $@

# The clock that subjects get in place of the kernel's vDSO. It runs inside them without a C
# library, so it is never instrumented.
VDSO := harness/supervisor/vdso
VDSO_DEFINE := -DVDSO_IMAGE='"$(BUILD)/vdso.so"'

$(BUILD)/vdso.so: $(wildcard $(VDSO)/* $(ARCH_FOLDER)/vdso.*)
	$(call step,cc,$(VDSO)) $(CC) $(LANGUAGE) -O2 -fPIC -fno-stack-protector \
	    -fno-asynchronous-unwind-tables -shared -nostdlib -s -Wl,-T,$(VDSO)/image.lds \
	    -Wl,--version-script,$(ARCH_FOLDER)/vdso.map -Wl,--no-undefined -Wl,--hash-style=both \
	    -Wl,-soname,linux-vdso.so.1 -Wl,--build-id=none -o $@ $(filter %.c,$^)

$(BUILD)/harness/supervisor/clock_image.o: $(BUILD)/vdso.so
$(BUILD)/harness/supervisor/clock_image.o: DEFINES := $(VDSO_DEFINE)

$(BUILD)/reports/markup.o: reports/page.css

.PHONY: libraries FORCE
libraries:
	@missing=$$(for name in $(LIBRARIES); do pkg-config $$name || printf ' %s' $$name; done); \
	if [ -n "$$missing" ]; then \
	    echo "Cannot build: pkg-config does not find these libraries:$$missing" >&2; \
	    echo "On Debian and Ubuntu, 'scripts/setup.sh demo' installs them." >&2; \
	    exit 1; \
	fi

-include $(wildcard $(patsubst %.c,$(BUILD)/%.d,$(HARNESS_SOURCES) \
    $(COMMAND_SOURCES) runner/main.c))
