# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Read after the Makefile by tests/fuzz/run, which gives it a build folder of its own.
CC := clang
CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

FUZZED := $(filter sim/base/% sim/fabric/% sim/scenario/%,$(SIM_SOURCES))

$(BUILD)/obj/fuzzed.a: $(FUZZED:%.c=$(BUILD)/obj/%.o)

$(BUILD)/%-fuzzer: $(BUILD)/obj/tests/fuzz/%.o $(BUILD)/obj/fuzzed.a
	$(call link,-fsanitize=fuzzer)
