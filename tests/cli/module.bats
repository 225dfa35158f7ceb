#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# make module: against Debian's headers, and what it refuses.
# shellcheck disable=SC2153,SC2154 # KDIR and RELEASE come from debian_kernel, kdir from setup

load common
load kernel
load module

# Where tests/vm builds too, so that the two share the work.
builds_for() {
	debian_kernel "$1"
	run make module KDIR="$KDIR" O="build/module/$RELEASE"
	[[ $status -eq 0 && $output != *warning:* ]]
	[ -s "build/module/$RELEASE/ib_cm.o" ]
	[[ $(/sbin/modinfo -F vermagic "build/module/$RELEASE/ib_cm.ko") == "$RELEASE "* ]]
	/sbin/modinfo -F parm "build/module/$RELEASE/ib_cm.ko" | grep '^auto_mra:'
}

@test "it builds for Debian's 6.1" {
	builds_for 6.1
}

@test "it builds for Debian's 6.12, with the parameters that the programs know" {
	builds_for 6.12
	[[ $(/sbin/modinfo -F parm "build/module/$RELEASE/ib_cm.ko" | cut -d : -f 1 | sort) == \
		"$(grep -oP '^CM_PARAM\(\w+, \K\w+' include/rdma/cm_param_defs.h | sort)" ]]
}

@test "a CRC or an export that differs from stock fails the build and leaves no module" {
	debian_kernel 6.1
	mkdir -p "${kdir%/*}"
	cp -rs "$KDIR" "$kdir"
	rm "$kdir/Module.symvers"
	cp "$KDIR/Module.symvers" "$kdir"
	out=build/module/$RELEASE
	make module KDIR="$kdir" O="$out"

	sed -i 's/^0x[0-9a-f]*\(\tib_send_cm_req\t\)/0x12345678\1/' "$kdir/Module.symvers"
	refused "stock: ib_send_cm_req 0x12345678"
	grep -v ib_cm_notify "$KDIR/Module.symvers" >"$kdir/Module.symvers"
	refused "ours:  ib_cm_notify"
}

@test "it refuses a KDIR that is missing or unprepared" {
	refused "does not exist: install the kernel's headers"
	mkdir -p "$kdir"
	refused "make modules_prepare"
}

@test "it refuses a kernel whose ib_cm is built in or absent" {
	fake_kdir 6.1.5 INFINIBAND
	refused "has ib_cm built in"
	fake_kdir 6.1.5 NET
	refused "needs CONFIG_INFINIBAND=m"
}

@test "it refuses a KSRC that is no kernel source, or of another series" {
	fake_kdir 6.12.5 INFINIBAND_MODULE
	refused "does not exist" KSRC="$BATS_TEST_TMPDIR/none"
	refused "is no kernel source" KSRC=tests
	refused "neither a kernel tree nor a whole tarball" KSRC=Makefile
	need_source 6.1
	refused "they must be of one series" KSRC="$(source_tree 6.1)"
}

@test "it notes another point release, and refuses a cm.c that the hooks do not fit" {
	need_source 6.1
	fake_kdir 6.1.5 INFINIBAND_MODULE
	cp -r "$(source_tree 6.1)" "$BATS_TEST_TMPDIR/source"
	sed -i 's/cm_id_priv/other/g' "$BATS_TEST_TMPDIR/source/drivers/infiniband/core/cm.c"
	refused "the hooks do not fit" KSRC="$BATS_TEST_TMPDIR/source"
	[[ $output == *"note: the source is Linux 6.1."*" and the kernel 6.1.5"* ]]
}

@test "it refuses a directory that kbuild cannot work in" {
	out="$BATS_TEST_TMPDIR/it's here"
	refused "choose paths with no blanks"
}
