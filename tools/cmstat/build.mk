# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
CMSTAT_SOURCES := $(wildcard $(foreach part,host fleet trace print,tools/cmstat/$(part)/*.c))
CMSTAT_INPUTS := $(call objects,$(wildcard tools/cmstat/cmd/*.c)) $(BUILD)/obj/cmstat.a
LIBRARIES += libibverbs libnl-3.0 libtracefs

programs: $(BUILD)/bin/cmstat

$(BUILD)/obj/cmstat.a: $(call objects,$(CMSTAT_SOURCES) $(BASE_SOURCES))

$(BUILD)/bin/cmstat: $(CMSTAT_INPUTS)
	$(link)

# cmstat only reads captures, so it needs none of libpcap's D-Bus, which has no static library.
STATIC_LDFLAGS := -static -s -Wl,--gc-sections,-u,verbs_provider_all \
	-Wl,--defsym=dbus_create=abort,--defsym=dbus_findalldevs=abort

.PHONY: static
static: $(if $(FOR_ARM64),arm64-static,$(BUILD)/static/cmstat) ## build/static/cmstat, which needs no library [ARCH=arm64]
ifeq ($(ARCH)$(FOR_ARM64),arm64)
	@install -D $< $(BUILD)/static/arm64/cmstat
endif

# The linker warns of name lookups in GLib and libnl, and of libtraceevent's plugins. cmstat uses neither.
$(BUILD)/static/cmstat: $(CMSTAT_INPUTS)
	@mkdir -p $(@D)
	@echo "  LD      $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $(STATIC_LDFLAGS) -o $@ $^ -lpcap \
		$(shell pkg-config --static --libs glib-2.0 jansson libibverbs libnl-3.0 libtracefs) -lm 2>$@.log || \
		{ cat $@.log; echo "This takes static libraries, as Debian's -dev packages have." \
			"Build it on Debian: the result runs on any distribution."; exit 1; } >&2
	@rm $@.log
