#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The series in a whole kernel tree.

load ../common
load ../kernel

setup() {
	patches=$BATS_TEST_TMPDIR/patches
}

build_cm() {
	make -s -j"$(nproc)" KCFLAGS=-Werror drivers/infiniband/core/ib_cm.o
	# The stock sources do not use ours, so a symbol left over is a missing file.
	[ "$(nm -u drivers/infiniband/core/ib_cm.o | grep -cE ' (__.*_)?i?cm_')" = 0 ]
}

# build_series TARBALL [MAKE-ARGUMENT]: leaves the caller in the tree.
build_series() {
	local patch

	make patches O="$patches" "${@:2}"
	mkdir "$BATS_TEST_TMPDIR/linux"
	cd "$BATS_TEST_TMPDIR/linux" || return
	tar --strip-components 1 -xf "$1"
	make -s allnoconfig
	scripts/config -e 64BIT -e SMP -e MODULES -e NET -e INET -e FTRACE -e ENABLE_DEFAULT_TRACERS \
		-m INFINIBAND
	for patch in "$patches"/*.patch; do
		patch -s -p1 -F0 <"$patch"
		make -s olddefconfig
		build_cm
	done
	grep -qx CONFIG_INFINIBAND_CM_AUTO_MRA=y .config
	grep -qx CONFIG_EVENT_TRACING=y .config
}

@test "each patch builds in Linux 6.12, and so do the timeouts without the MRA" {
	need_source 6.12
	build_series /usr/src/linux-source-6.12.tar.xz
	for number in 18 17 16 15 14 13 12 11 10 09 08 04 03 02 01; do
		patch -s -R -p1 -F0 <"$(echo "$patches/00$number"-*)"
	done
	patch -s -p1 -F0 <"$(echo "$patches"/0015-*)"
	build_cm
}

@test "for the newest kernel each builds too, with no compatibility code and a cover letter" {
	build_series "$(scripts/latest-kernel source)" KSRC=latest
	run ! grep -E 'cm_compat|cm_probed|CM_HAVE_|LINUX_VERSION_CODE' "$patches"/*
	scripts/checkpatch.pl --no-tree --no-signoff --strict -q --ignore FILE_PATH_CHANGES,UNKNOWN_COMMIT_ID \
		"$patches"/*.patch
	grep -E '^  4096 +4,095 ' "$patches/0000-cover-letter.txt"
	grep -E '^This applies to Linux [0-9]+\.[0-9]+' "$patches/0000-cover-letter.txt"
	for patch in "$patches"/*.patch; do
		(($(wc -l <"$patch") < 500))
	done
	run ! grep -F '***' "$patches/0000-cover-letter.txt"
}

@test "the cover letter of a repository has its commit" {
	local tree=$BATS_TEST_TMPDIR/linux

	mkdir "$tree"
	tar -C "$tree" --strip-components 1 -xf "$(scripts/latest-kernel source)" --wildcards --no-wildcards-match-slash \
		'*/Makefile' '*/drivers/infiniband/Kconfig' '*/drivers/infiniband/core' '*/Documentation/infiniband'
	git -C "$tree" init -q
	git -C "$tree" add .
	git -C "$tree" -c user.name=test -c user.email=test@example.org commit -qm base
	make patches O="$patches" KSRC="$tree"
	grep -x "base-commit: $(git -C "$tree" rev-parse HEAD)" "$patches/0000-cover-letter.txt"
}
