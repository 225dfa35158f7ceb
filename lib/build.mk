# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# cmstat needs only the first of these. It is for every node, and EL 8 has an older GLib.
BASE_SOURCES := $(wildcard lib/base/*.c lib/cm/*.c lib/sysfs/*.c lib/topology/*.c lib/capture/*.c)
STORM_SOURCES := $(filter-out $(BASE_SOURCES),$(wildcard lib/*/*.c))

$(call objects,$(BASE_SOURCES)) $(BUILD)/obj/tools/cmstat/%.o: NEWEST_GLIB := 2_56
