# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Read after the Makefile by tests/fuzz/run and tests/sanitized, which build in build/fuzz.
CC := clang
CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

$(BUILD)/obj/fuzzed.a: $(call objects,$(LIB_SOURCES))

$(BUILD)/%-fuzzer: $(BUILD)/obj/tests/fuzz/%.o $(BUILD)/obj/fuzzed.a
	$(call link,-fsanitize=fuzzer)
