# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
.PHONY: study

STUDY_STORMS := 1000
STUDY_SOURCES := $(wildcard sim/study/*.c)
USER_SOURCES += $(STUDY_SOURCES)

test-programs: $(BUILD)/bin/study

$(BUILD)/bin/study: $(STUDY_SOURCES:%.c=$(BUILD)/obj/%.o) $(BUILD)/obj/cmstorm.a
	$(link)

# The runs are kept, so an interrupted study resumes; a new cmstorm or guest starts afresh.
$(BUILD)/study/begun: $(BUILD)/bin/cmstorm $(BUILD)/lib/cmstorm/initramfs
	@rm -rf $(@D)
	@mkdir -p $(@D)
	@touch $@

study:
	@scripts/install-packages build
	@$(MAKE) -j$(JOBS) $(BUILD)/bin/study $(BUILD)/study/begun
	@PATH="$(abspath $(BUILD)/bin):$$PATH" \
		study write $(BUILD)/study $(STUDY_STORMS) $(sort $(wildcard sim/study/*.ini))
