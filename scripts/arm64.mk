# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# ARCH=arm64 on another machine: cmstat and cmload, against Debian's arm64 libraries.
.PHONY: arm64-programs arm64-static

ARM64_LIBRARIES := libglib2.0-dev libjansson-dev libpcap-dev libibmad-dev libibverbs-dev libnl-3-dev \
	libibumad-dev librdmacm-dev libpmix-dev libtracefs-dev libtraceevent-dev

# $(call for-arm64,TARGET)
define for-arm64
@scripts/install-packages arm64
+@root=$$(scripts/arm64-root $(ARM64_LIBRARIES)) && libraries=$$root/usr/lib/aarch64-linux-gnu && \
	PKG_CONFIG_SYSROOT_DIR=$$root PKG_CONFIG_LIBDIR=$$libraries/pkgconfig:$$root/usr/share/pkgconfig \
	$(MAKE) ARCH= BUILD=$(BUILD)/arm64 CC="aarch64-linux-gnu-gcc --sysroot=$$root" $1
endef

arm64-programs:
	$(call for-arm64,programs)

arm64-static:
	$(call for-arm64,static)
	@install -D $(BUILD)/arm64/static/cmstat $(BUILD)/static/arm64/cmstat
