#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The packages for arm64, built on x86-64. tests/vm/slow/arm64.test runs the module and the programs.
# shellcheck disable=SC2153 # node_kernel sets KDIR and RELEASE

load ../common
load ../kernel
load ../node

is_arm64() {
	[[ $(readelf -h "$1") == *AArch64* ]]
}

@test "the kmod and both packages for OFED hold a signed module for arm64" {
	have_program aarch64-linux-gnu-gcc
	APT_CONFIG=$(scripts/arm64-root apt) MACHINE=arm64 node_kernel
	cd "$BATS_TEST_TMPDIR"
	ofed_image "$PWD/image"
	make -s -C "$BATS_CWD" rpm RPMS=kmod-ib-cm BUILD="$PWD" KSRC="$(source_tree 6.1)" \
		SIGN_KEY="$KEY" SIGN_CERT="$CERT"
	make -s -C "$BATS_CWD" ofed-deb ofed-rpm BUILD="$PWD" KDIR="$PWD/image/usr/src/headers" \
		SIGN_KEY="$KEY" SIGN_CERT="$CERT"
	mkdir files-{kmod,ofed}
	dpkg -x deb/ib-cm-ofed_*_arm64.deb files-deb
	rpm2cpio rpm/kmod-ib-cm-0*.aarch64.rpm | cpio -id --quiet -D files-kmod
	rpm2cpio rpm/kmod-ib-cm-ofed-*.aarch64.rpm | cpio -id --quiet -D files-ofed
	for files in files-{deb,kmod,ofed}; do
		is_arm64 "$files/usr/lib/ib-cm/ib_cm.ko"
		[[ $(modinfo -F signer "$files/usr/lib/ib-cm/ib_cm.ko") == "Site key" ]]
		"$files/usr/lib/ib-cm/will-load" image "$RELEASE" "$files/usr/lib/ib-cm"
	done
}

@test "another compiler does not get the objects of the last, and builds no simulator" {
	have_program aarch64-linux-gnu-gcc
	object=$BATS_TEST_TMPDIR/obj/lib/model/parameters.o
	make -s BUILD="$BATS_TEST_TMPDIR" "$object"
	make -s BUILD="$BATS_TEST_TMPDIR" "$object" CC=aarch64-linux-gnu-gcc
	is_arm64 "$object"
	run -0 make -n install BUILD="$BATS_TEST_TMPDIR" CC=aarch64-linux-gnu-gcc
	[[ $output == *bin/cmload* && $output != *bin/cmstorm* && $output != *build-guest* ]]
}
