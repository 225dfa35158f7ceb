# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
.PHONY: test test-all test-programs print-cflags lint bench

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*_test.c))
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))
ARCHIVES := $(BUILD)/obj/cmstorm.a $(BUILD)/obj/cmstat.a $(BUILD)/obj/cmload.a

$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/obj/%.o $(ARCHIVES)
	$(call link,-lcmocka $(CMLOAD_LDLIBS))

$(TEST_TOOLS): $(BUILD)/%: $(BUILD)/obj/%.o $(ARCHIVES)
	$(link)

$(BUILD)/tests/tools/cmstat-truth: $(call objects,$(wildcard tests/truth/*.c)) $(ARCHIVES)
	$(link)

test-programs: all debug-guest $(UNIT_TESTS) $(TEST_TOOLS) $(BUILD)/tests/tools/cmstat-truth

print-cflags:
	@echo $(BASE_CFLAGS) $(LIB_CFLAGS) $(CMLOAD_CFLAGS)

lint: guest ## the linters alone
	@BUILD=$(BUILD) tests/run test tests/lint

test: ## the linters and the quick tests
test-all: ## those and the slow tests
bench: ## the benchmarks
test test-all bench:
	@scripts/install-packages build cmload test $(if $(filter-out test,$@),test-all)
	@$(MAKE) -j$(JOBS) test-programs
	@BUILD=$(BUILD) tests/run $@
