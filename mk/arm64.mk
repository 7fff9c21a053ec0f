# Cross-builds for arm64, and runs tests/arm64/guest.sh on Debian's arm64 kernel under QEMU.
#
#   make test-arm64
#   make test-arm64 PARTS='unit/clock core examples/python-sqlite/idemrig.yaml'
#   make test-arm64 KERNEL=vmlinuz           another kernel, such as one with larger pages

ARM64 := $(BUILD)/arm64
ARM64_ROOT := $(abspath $(ARM64)/root)
ARM64_TESTS := $(addprefix unit/,clock guard mappings process supervisor) arm64/vectors

# Return addresses are signed, as some distributions have them, to try the search for source lines.
ARM64_CC := aarch64-linux-gnu-gcc --sysroot=$(ARM64_ROOT) -mbranch-protection=standard \
            -ffile-prefix-map=$(CURDIR)=/idemrig
ARM64_MAKE = PKG_CONFIG_SYSROOT_DIR=$(ARM64_ROOT) \
             PKG_CONFIG_LIBDIR=$(ARM64_ROOT)/usr/lib/aarch64-linux-gnu/pkgconfig \
             $(MAKE) -j$(JOBS) CC='$(ARM64_CC)' AR=aarch64-linux-gnu-ar

.PHONY: test-arm64

$(ARM64)/kernel: scripts/arm64-root.sh
	scripts/arm64-root.sh $(ARM64)

$(BUILD)/tests/arm64/vectors: %: %.o $(SUPPORT_OBJECTS) $(ARCHIVES)
	$(call step,link,$@) $(LINK) -o $@ $^ -lcmocka $(LIBRARY_LDLIBS)

test-arm64:
	@scripts/setup.sh arm64
	@$(MAKE) BUILD='$(BUILD)' $(ARM64)/kernel
	@+$(ARM64_MAKE) BUILD=$(ARM64)/build $(ARM64)/build/idemrig \
	    $(addprefix $(ARM64)/build/tests/,$(ARM64_TESTS))
	@+$(ARM64_MAKE) -C $(REFERENCE) PROGRAM=$(abspath $(ARM64))/build/leased server
	JOBS=$(JOBS) KERNEL='$(KERNEL)' tests/arm64/boot.sh $(ARM64) $(PARTS)
