# libidemrig: the store scenarios and the adapter's loop, for other people's programs. Like the
# reference, whose adapter links to it, it has one place and is never instrumented.

PREFIX ?= /usr/local

SHARED := build/library
SHARED_OBJECTS := $(SHARED).objects
SONAME := libidemrig.so.1
SHARED_PACKAGES := jansson yaml-0.1 libcrypto
SHARED_SCENARIOS := $(sort $(wildcard fixtures/scenarios/store/*.yaml))
SHARED_SOURCES := $(wildcard harness/base/*.c harness/input/yaml_*.c) \
                  $(patsubst %,harness/judge/%.c,evidence expectations journal remark rule symptom \
                                               timeline) \
                  $(patsubst %,harness/input/%.c,document source) \
                  $(patsubst %,harness/store/%.c,action call check play recall serve wire)
SHARED_COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(LIBRARY_CFLAGS) $(CPPFLAGS) $(CFLAGS) -fPIC

.PHONY: library install-library store-adapter

all: store-adapter

library: $(SHARED)/libidemrig.so

store-adapter: library
	@$(MAKE) -C fixtures/subjects/leased/store-adapter

$(SHARED)/libidemrig.so: $(SHARED)/$(SONAME)
	@ln -sf $(SONAME) $@

$(SHARED)/$(SONAME): $(patsubst %.c,$(SHARED_OBJECTS)/%.o,$(SHARED_SOURCES) builtins.c) \
                     harness/store/exports.map
	$(call step,link,$@) $(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $(filter %.o,$^) \
	    -Wl,-soname,$(SONAME) -Wl,--version-script,harness/store/exports.map -Wl,--no-undefined \
	    $(shell pkg-config --libs $(SHARED_PACKAGES)) -lm -pthread

$(SHARED_OBJECTS)/%.o: %.c | libraries
	$(call step,cc,$< for the library) $(SHARED_COMPILE) -MMD -MP -c -o $@ $<

$(SHARED_OBJECTS)/builtins.o: scripts/embed.sh fixtures/scenarios/store $(SHARED_SCENARIOS)
	$(call step,embed,$@) scripts/embed.sh $(SHARED_SCENARIOS) > $(@:.o=.c) && \
	    $(SHARED_COMPILE) -c -o $@ $(@:.o=.c)

install-library: library
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/include/idemrig' harness/include/idemrig/*.h
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/lib' $(SHARED)/$(SONAME)
	ln -sf $(SONAME) '$(DESTDIR)$(PREFIX)/lib/libidemrig.so'
	{ printf 'prefix=%s\n' '$(PREFIX)'; cat harness/store/idemrig.pc.in; } | \
	    install -D -m 644 /dev/stdin '$(DESTDIR)$(PREFIX)/lib/pkgconfig/idemrig.pc'

-include $(wildcard $(patsubst %.c,$(SHARED_OBJECTS)/%.d,$(SHARED_SOURCES)))
