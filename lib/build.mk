# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# cmstat needs only BASE_SOURCES. It is for every node, and EL 8 has an older GLib.
LIB_SOURCES := $(wildcard lib/*/*.c lib/*/*/*.c)
STORM_SOURCES := $(filter $(addprefix lib/,model/result% model/plan.c input/result.c \
	input/scenario/% advice/storm/% render/%),$(LIB_SOURCES))
BASE_SOURCES := $(filter-out $(STORM_SOURCES),$(LIB_SOURCES))

$(call objects,$(BASE_SOURCES)) $(BUILD)/obj/tools/cmstat/%.o: NEWEST_GLIB := 2_56
