# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
SIM_SOURCES := $(wildcard $(foreach stage,base scenario fabric guest report cmd,sim/$(stage)/*.c))

programs: $(BUILD)/bin/cmstorm

$(BUILD)/obj/cmstorm.a: $(SIM_SOURCES:%.c=$(BUILD)/obj/%.o)

$(BUILD)/bin/cmstorm: $(BUILD)/obj/sim/main.o $(BUILD)/obj/cmstorm.a
	$(link)
