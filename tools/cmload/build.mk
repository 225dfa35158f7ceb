# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
CMLOAD_SOURCES := $(wildcard $(foreach part,job rank lead,tools/cmload/$(part)/*.c))
# Kept apart, so that the other programs build without PMIx.
CMLOAD_LIBRARIES := pmix librdmacm
CMLOAD_CFLAGS = -Itools/cmload $(patsubst -I%,-isystem %,$(filter-out -I/usr/include, \
	$(shell pkg-config --cflags $(CMLOAD_LIBRARIES))))

# Empty where the libraries are missing.
CMLOAD := $(shell pkg-config --exists $(CMLOAD_LIBRARIES) 2>/dev/null && echo cmload)

programs: $(CMLOAD:%=$(BUILD)/bin/%)
ifndef CMLOAD
	@echo "Note: leaving out cmload, which needs libpmix-dev and librdmacm-dev" \
		"(on EL, pmix-devel and rdma-core-devel)" >&2
endif

$(BUILD)/obj/tools/cmload/%.o $(BUILD)/obj/tests/%.o: LIB_CFLAGS += $(CMLOAD_CFLAGS)

$(BUILD)/obj/cmload.a: $(call objects,$(CMLOAD_SOURCES) $(LIB_SOURCES))

# Without pkg-config's run path: the distributions have PMIx on the linker's own.
CMLOAD_LDLIBS = $(shell pkg-config --libs-only-L --libs-only-l $(CMLOAD_LIBRARIES))

$(BUILD)/bin/cmload: $(call objects,tools/cmload/cmd/main.c) $(BUILD)/obj/cmload.a
	$(call link,$(CMLOAD_LDLIBS))
