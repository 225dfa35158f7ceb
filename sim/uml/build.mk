# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
.PHONY: guest debug-guest latest-guest variant demo

GUEST_INPUTS := $(wildcard sim/uml/kernel/* sim/uml/linux/* sim/uml/init/* include/rdma/* \
			   drivers/infiniband/core/*.[ch] drivers/infiniband/core/hooks/* \
			   /usr/src/linux-source-6.12.tar.xz) \
		drivers/infiniband/core/Kbuild $(wildcard include/cmstorm/*) \
		scripts/build-guest scripts/guest-module.sh scripts/guest-kernel scripts/stage-module

all: $(if $(FOR_ARM64),,$(SIMULATOR:%=guest))
# The guest for kernel = latest is built when first needed, and kept up to date from then on.
guest: $(BUILD)/lib/cmstorm/initramfs $(BUILD)/guest/build-latest \
	$(wildcard $(BUILD)/lib/cmstorm/latest/initramfs)
latest-guest: $(BUILD)/lib/cmstorm/latest/initramfs ## the guest for "kernel = latest"
debug-guest: $(BUILD)/lib/cmstorm/debug/initramfs ## the guest for --debug-guest

$(BUILD)/lib/cmstorm/initramfs: $(GUEST_INPUTS)
	@scripts/build-guest fast $(BUILD)/guest/fast $(@D)

$(BUILD)/lib/cmstorm/debug/initramfs: $(GUEST_INPUTS)
	@scripts/build-guest debug $(BUILD)/guest/debug $(@D)

$(BUILD)/lib/cmstorm/latest/initramfs: $(GUEST_INPUTS)
	@scripts/build-guest latest $(BUILD)/guest/latest $(@D)

# cmstorm runs this, perhaps several times at once.
$(BUILD)/guest/build-latest: sim/uml/build.mk
	@mkdir -p $(@D)
	@printf '#!/bin/sh\nexec flock "$$0.lock" make -s -C "%s" BUILD="%s" latest-guest >&2\n' \
		"$(CURDIR)" "$(BUILD)" >$@
	@chmod +x $@

# A variant is for the debug guest too, once that has been built.
VARIANT_GUESTS = $(if $(filter latest,$(KERNEL)),latest, \
	$(if $(filter-out 6.12,$(KERNEL)),$(error KERNEL is 6.12 or latest), \
	fast $(if $(wildcard $(BUILD)/lib/cmstorm/debug/initramfs),debug)))

variant: ## your own cm.c for the guest: NAME= PATCH=|KSRC= [KERNEL=latest]
	@scripts/build-variant $(BUILD)/variants $(call quote,$(NAME)) $(call quote,$(PATCH)) \
		$(call quote,$(KSRC)) $(VARIANT_GUESTS)

demo: ## a slow server: stock fails, patched connects
	@scripts/install-packages build
	@$(MAKE) -j$(JOBS) all
	$(BUILD)/bin/cmstorm compare sim/examples/slow-responder.ini
