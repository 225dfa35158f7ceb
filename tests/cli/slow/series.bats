#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The series in a whole kernel tree.

load ../kernel

build_cm() {
	make -s -j"$(nproc)" KCFLAGS=-Werror drivers/infiniband/core/ib_cm.o
	# The stock sources do not use ours, so a symbol left over is a missing file.
	[ "$(nm -u drivers/infiniband/core/ib_cm.o | grep -cE ' (__.*_)?i?cm_')" = 0 ]
}

@test "each patch builds in the tree, and so does each half without the other" {
	local patches=$BATS_TEST_TMPDIR/patches patch

	need_source 6.12
	make patches O="$patches"
	cd "$BATS_TEST_TMPDIR"
	tar -xf /usr/src/linux-source-6.12.tar.xz
	cd linux-source-6.12
	make -s allnoconfig
	scripts/config -e 64BIT -e SMP -e MODULES -e NET -e INET -e FTRACE -e ENABLE_DEFAULT_TRACERS \
		-m INFINIBAND
	for patch in "$patches"/*; do
		patch -s -p1 -F0 <"$patch"
		make -s olddefconfig
		build_cm
	done
	grep -qx CONFIG_INFINIBAND_CM_AUTO_MRA=y .config
	grep -qx CONFIG_EVENT_TRACING=y .config

	# The timeouts alone were built on the way here.
	cat "$patches"/*-{Log-a-REQ,Let-the-administrator}* | patch -s -R -p1 -F0
	build_cm
}
