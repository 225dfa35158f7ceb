# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
.PHONY: study

STUDY_STORMS := 1000
STUDY_SOURCES := $(wildcard sim/study/*.c)

test-programs: $(BUILD)/bin/study

$(BUILD)/bin/study: $(call objects,$(STUDY_SOURCES)) $(BUILD)/obj/cmstorm.a
	$(link)

# The runs are kept, so an interrupted study resumes; a new cmstorm or guest starts afresh.
$(BUILD)/study/begun: $(BUILD)/bin/cmstorm $(BUILD)/lib/cmstorm/initramfs
	@rm -rf $(@D)
	@mkdir -p $(@D)
	@touch $@

study: ## renew the figures of cm-study.rst and the README
	@scripts/install-packages build
	@$(MAKE) -j$(JOBS) $(BUILD)/bin/study latest-guest $(BUILD)/study/begun
	@PATH="$(abspath $(BUILD)/bin):$$PATH" \
		study write $(BUILD)/study $(STUDY_STORMS) $(sort $(wildcard sim/study/*.ini))
