# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
CMSTAT_SOURCES := $(filter-out tools/main.c,$(wildcard tools/*.c tools/*/*.c))
LIBRARIES += libibverbs libmnl

programs: $(BUILD)/bin/cmstat

$(BUILD)/obj/cmstat.a: $(CMSTAT_SOURCES:%.c=$(BUILD)/obj/%.o) $(BUILD)/obj/sim/base/text.o

$(BUILD)/bin/cmstat: $(BUILD)/obj/tools/main.o $(BUILD)/obj/cmstat.a
	$(link)
