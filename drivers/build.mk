# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The kernel side: the module on its own, and the same change in a kernel tree.
.PHONY: module apply patches

KDIR ?= /lib/modules/$(shell uname -r)/build

# One word for the shell. Neither it nor make would expand the tilde of KDIR=~/linux.
quote = '$(subst ','\'',$(if $(filter ~/%,$(firstword $1)),$(HOME)$(subst ^~,,^$1),$1))'

# What kbuild gets of our command line. O is not among it: there it means KDIR.
KBUILD_ARGUMENTS = $(foreach name,ARCH CROSS_COMPILE LLVM CC LD KCFLAGS C V W, \
	$(if $(findstring command,$(origin $(name))),$(name)=$(call quote,$($(name)))))

MODULE_DIR = $(call quote,$(or $O,$(BUILD)/module))

module: ## ib_cm.ko alone [KDIR=] [KSRC=] [OFED=] [O=]
	@OFED=$(call quote,$(OFED)) scripts/build-module $(call quote,$(KDIR)) $(call quote,$(KSRC)) \
		$(MODULE_DIR) $(KBUILD_ARGUMENTS)

apply: ## put the change into the kernel tree KSRC=
	@scripts/apply-series $(call quote,$(KSRC))

patches: ## write it as a series for git am [KSRC=] [O=] [SERIES_VERSION=2] [SERIES_PREFIX=RFC]
	@SERIES_VERSION=$(call quote,$(SERIES_VERSION)) SERIES_PREFIX=$(call quote,$(SERIES_PREFIX)) \
		scripts/write-series $(call quote,$(KSRC)) $(call quote,$(or $O,$(BUILD)/patches)) \
		$(if $(SIGNOFF),--signoff)
