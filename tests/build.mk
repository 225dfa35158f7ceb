# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
.PHONY: test test-all test-programs lint bench

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))
ARCHIVES := $(BUILD)/obj/cmstorm.a $(if $(wildcard tools/build.mk),$(BUILD)/obj/cmstat.a)

$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(ARCHIVES)
	$(call link,-lcmocka)

$(TEST_TOOLS): $(BUILD)/%: $(BUILD)/obj/%.o $(ARCHIVES)
	$(link)

test-programs: all $(UNIT_TESTS) $(TEST_TOOLS)

lint:
	@tests/lint '$(BASE_CFLAGS) $(LIB_CFLAGS)' $(USER_SOURCES)

test test-all bench:
	@scripts/install-packages build test $(if $(filter-out test,$@),test-all)
	@$(MAKE) -j$(JOBS) test-programs
	@tests/run $@
