# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
SIM_SOURCES := $(filter-out sim/cmd/% sim/study/%,$(wildcard sim/*/*.c sim/engine/*/*.c))

programs: $(SIMULATOR:%=$(BUILD)/bin/%)

$(BUILD)/obj/cmstorm.a: $(call objects,$(SIM_SOURCES) $(LIB_SOURCES))

$(BUILD)/bin/cmstorm: $(call objects,$(wildcard sim/cmd/*.c)) $(BUILD)/obj/cmstorm.a
	$(link)
