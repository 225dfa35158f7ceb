# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
.PHONY: guest debug-guest demo

GUEST_INPUTS := $(wildcard sim/guest/kernel/* sim/guest/linux/* sim/guest/init/* include/rdma/* \
			   drivers/infiniband/core/*.[ch] drivers/infiniband/core/hooks/* \
			   /usr/src/linux-source-6.12.tar.xz) \
		drivers/infiniband/core/Kbuild sim/guest/protocol.h \
		scripts/build-guest scripts/guest-kernel scripts/stage-module

all: guest
guest: $(BUILD)/lib/cmstorm/initramfs
debug-guest: $(BUILD)/lib/cmstorm/debug/initramfs

$(BUILD)/lib/cmstorm/initramfs: $(GUEST_INPUTS)
	@scripts/build-guest fast $(BUILD)/guest/fast $(@D)

$(BUILD)/lib/cmstorm/debug/initramfs: $(GUEST_INPUTS)
	@scripts/build-guest debug $(BUILD)/guest/debug $(@D)

demo:
	@scripts/install-packages build
	@$(MAKE) -j$(JOBS) all
	$(BUILD)/bin/cmstorm compare sim/examples/slow-responder.ini
