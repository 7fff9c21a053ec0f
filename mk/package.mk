# Installing, the Debian package and the generated parts of the manual.

PREFIX ?= /usr/local
VERSION = $(shell $(BUILD)/idemrig --version | cut -d ' ' -f 2)

# The finder of generated mutants is there only where libclang is, and lies beside the command.
PROGRAMS = $(BUILD)/idemrig $(if $(LIBCLANG),$(BUILD)/idemrig-sites)

.PHONY: install uninstall deb docs

$(BUILD)/idemrig.1: scripts/man-page.sh $(BUILD)/idemrig
	$(call step,man,$@) scripts/man-page.sh $(BUILD)/idemrig > $@

$(BUILD)/target.schema.json: $(BUILD)/idemrig
	$(call step,json,$@) $< schema > $@

install: $(PROGRAMS) $(BUILD)/idemrig.1 $(BUILD)/target.schema.json
	install -D -t '$(DESTDIR)$(PREFIX)/bin' $(PROGRAMS)
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/share/man/man1' $(BUILD)/idemrig.1
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/share/idemrig' $(BUILD)/target.schema.json
	scripts/install-manual.sh '$(DESTDIR)$(PREFIX)'

uninstall:
	rm -rf $(foreach path,bin/idemrig bin/idemrig-sites share/man/man1/idemrig.1 share/idemrig \
	    share/doc/idemrig,'$(DESTDIR)$(PREFIX)/$(path)')

deb: $(BUILD)/idemrig
	rm -rf $(BUILD)/deb
	@$(MAKE) BUILD='$(BUILD)' DESTDIR='$(BUILD)/deb/debian/idemrig' PREFIX=/usr install
	scripts/build-deb.sh $(BUILD)/deb $(VERSION) $(BUILD)

docs: $(BUILD)/idemrig
	$(BUILD)/idemrig list --markdown docs/scenarios.md
