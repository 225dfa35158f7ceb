# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# "make help" lists the targets. Each part of the project adds its own rules in a build.mk.

VERSION := 0.2.0
BUILD := build
PREFIX ?= /usr/local

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Werror -Wmissing-prototypes -Wstrict-prototypes -Wshadow
BASE_CFLAGS = -std=gnu11 -D_GNU_SOURCE -DVERSION='"$(VERSION)"' -Iinclude -Ilib -Isim -Itools/cmstat
# The GLib of EL 9 builds everything.
NEWEST_GLIB := 2_68
BASE_CFLAGS += -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56 \
	       -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_$(NEWEST_GLIB)
LIBRARIES := glib-2.0 jansson libpcap libibmad
LIB_CFLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES)))
LIB_LDLIBS = -Wl,--as-needed $(shell pkg-config --libs $(LIBRARIES)) -lm
JOBS ?= $(shell nproc)

MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null)
# Its guest is User-Mode Linux, which is only for x86.
SIMULATOR := $(if $(filter-out x86_64-%,$(MACHINE)),,cmstorm)
FOR_ARM64 := $(if $(filter aarch64-%,$(MACHINE)),,$(if $(filter arm64,$(ARCH)),arm64-))

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all programs deps help clean
MAKEFLAGS += --no-print-directory

all: $(FOR_ARM64)programs ## cmstorm, cmstat and cmload in build/bin, and the guest [ARCH=arm64]

# Objects for another machine are not used again.
ifneq ($(MACHINE),$(file <$(BUILD)/obj/machine))
.PHONY: $(BUILD)/obj/machine
endif
$(BUILD)/obj/machine:
	@mkdir -p $(@D)
	@echo $(MACHINE) >$@

$(BUILD)/obj/%.o: %.c $(BUILD)/obj/machine
	@mkdir -p $(@D)
	@echo "  CC      $<"
	@$(CC) $(BASE_CFLAGS) $(LIB_CFLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/%.a:
	@rm -f $@
	@$(AR) rcs $@ $^

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

define link
@mkdir -p $(@D)
@echo "  LD      $@"
@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIB_LDLIBS) $(1)
endef

include $(wildcard drivers/build.mk lib/build.mk sim/build.mk sim/uml/build.mk \
		   tools/cmstat/build.mk tools/cmload/build.mk sim/study/build.mk \
		   tools/reference/build.mk scripts/install.mk scripts/arm64.mk tests/build.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

deps: ## install the packages that the build and "make test" need
	@scripts/install-packages build cmload test

help: ## this list
	@sed -n 's/^\([a-z-]*\):.*[#]# /\1\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | sort | expand -t 16

clean: ## remove build/
	rm -rf $(BUILD)
