#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# How make module finds the source on EL, Ubuntu and OFED. The systems are made up around
# Debian's cm.c, and their KDIR only records what kbuild was asked.
# shellcheck disable=SC2154 # module.bash sets out, image and kdir

load common
load kernel
load module

CORE=drivers/infiniband/core
unset ALLOW_OLD_SOURCE

# fake_source DIR VERSION [EL]
fake_source() {
	local version el

	need_source 6.1
	IFS=. read -ra version <<<"$2"
	mkdir -p "$1/$CORE"
	cp "$(source_tree 6.1)/$CORE"/{cm*,*.h} "$1/$CORE"
	echo "/* from ${1##*/} */" >>"$1/$CORE/cm.c"
	printf 'VERSION = %d\nPATCHLEVEL = %d\nSUBLEVEL = %d\n' "${version[@]}" >"$1/Makefile"
	el=${3-}
	[[ -z $el ]] || printf 'RHEL_MAJOR = %d\nRHEL_MINOR = %d\n' "${el%.*}" "${el#*.}" >"$1/Makefile.rhelver"
}

# source_rpm BUILD EL [PATCHED FILE]: leaves kernel-BUILD.src.rpm in the image's /usr/src.
source_rpm() {
	local top=$BATS_TEST_TMPDIR/rpm

	have_program rpmbuild
	fake_source "$top/linux-$1" 5.14.0 "$2"
	echo "RHEL_RELEASE = $(sed 's/.*-//; s/[.]el.*//' <<<"$1")" >>"$top/linux-$1/Makefile.rhelver"
	tar -C "$top" -I 'xz -0' -cf "$top/linux-$1.tar.xz" "linux-$1"
	echo "+++ b/${3-drivers/scsi/hpsa.c}" >"$top/vendor.patch"
	printf '%s\n' 'Name: kernel' "Version: ${1%-*}" "Release: ${1#*-}" 'Summary: s' 'License: l' \
		"Source0: linux-$1.tar.xz" 'Patch0: vendor.patch' %description >"$top/kernel.spec"
	rpmbuild --quiet -bs -D "_topdir $top" -D "_sourcedir $top" -D "_dbpath $top/db" \
		-D "_srcrpmdir $image/usr/src" "$top/kernel.spec"
}

el_kernel() {
	fake_kdir 5.14.0 INFINIBAND_MODULE 5.14.0-570.32.1.el9_6.x86_64 'RHEL_MAJOR 9' 'RHEL_MINOR 6' \
		'RHEL_RELEASE "570.32.1"'
}

# takes NAME [MAKE ARGUMENT]...: the cm.c that reaches kbuild is from that source, with our hooks.
takes() {
	# shellcheck disable=SC2016
	printf 'modules:\n\t@echo "symbols: $(KBUILD_EXTRA_SYMBOLS)"; false\n' >"$kdir/Makefile"
	refused "does not compile" "${@:2}"
	grep -qxF "/* from $1 */" "$out/ib_cm.build/objects/cm.c"
	grep -q '^#include "cm_timeout.h"' "$out/ib_cm.build/objects/cm.c"
}

@test "EL: it asks for the source RPM, and takes the kernel's own before another of its minor release" {
	el_kernel
	source_rpm 5.14.0-503.40.1.el9_5 9.5
	refused "dnf download --source --destdir /usr/src kernel-5.14.0-570.32.1.el9_6"
	source_rpm 5.14.0-570.9.1.el9_6 9.6
	refused "is 570.9.1, and older than the kernel's 570.32.1"
	[[ $output == *"dnf download --source"*"vault"* ]]
	takes linux-5.14.0-570.9.1.el9_6 ALLOW_OLD_SOURCE=1
	source_rpm 5.14.0-570.40.1.el9_6 9.6
	takes linux-5.14.0-570.40.1.el9_6
	source_rpm 5.14.0-570.32.1.el9_6 9.6
	takes linux-5.14.0-570.32.1.el9_6
}

@test "EL: it refuses the source of another minor release, and mainline's" {
	el_kernel
	source_rpm 5.14.0-503.40.1.el9_5 9.5
	refused "is EL 9.5, but KDIR is EL 9.6" KSRC="$image/usr/src/kernel-5.14.0-503.40.1.el9_5.src.rpm"
	fake_source "$BATS_TEST_TMPDIR/mainline" 5.14.0
	refused "is not EL, but KDIR is EL 9.6" KSRC="$BATS_TEST_TMPDIR/mainline"
}

@test "EL: it refuses a source RPM that is cut off, or whose patches change the CM" {
	el_kernel
	source_rpm 5.14.0-570.32.1.el9_6 9.6 "$CORE/cm.c"
	refused 'vendor.patch in '"$image"
	[[ $output == *"rpmbuild -rp"* ]]
	truncate -s -20000 "$image"/usr/src/*.rpm
	refused "is damaged: download it again"
	[[ -z $(find "$out" -name 'rpm.*') ]]
}

@test "Ubuntu: it asks for linux-source, or for an HWE kernel's source package, and finds each" {
	have_program bzip2
	fake_kdir 6.8.12 INFINIBAND_MODULE 6.8.0-59-generic \
		'CONFIG_VERSION_SIGNATURE "Ubuntu 6.8.0-59.61-generic 6.8.12"'
	refused "apt-get install linux-source-6.8.0"
	fake_source "$BATS_TEST_TMPDIR/linux-source-6.8.0" 6.8.12
	tar -C "$BATS_TEST_TMPDIR" -cjf "$image/usr/src/linux-source-6.8.0.tar.bz2" linux-source-6.8.0
	takes linux-source-6.8.0

	rm "$image"/usr/src/*.bz2
	fake_kdir 6.8.12 INFINIBAND_MODULE 6.8.0-59-generic \
		'CONFIG_VERSION_SIGNATURE "Ubuntu 6.8.0-59.61~22.04.1-generic 6.8.12"'
	refused "cd /usr/src && apt-get source linux-headers-6.8.0-59-generic"
	fake_source "$image/usr/src/linux-hwe-6.8-6.8.0" 6.8.12
	takes linux-hwe-6.8-6.8.0
}

# owned_by PACKAGE VERSION FILE: in the image's database of dpkg.
owned_by() {
	mkdir -p "$image/var/lib/dpkg/info"
	printf '%s\n' "Package: $1" 'Status: install ok installed' 'Architecture: all' "Version: $2" \
		'Maintainer: m' 'Description: d' '' >>"$image/var/lib/dpkg/status"
	echo "${3#"$image"}" >"$image/var/lib/dpkg/info/$1.list"
}

@test "Ubuntu: a stale tree is refused, and loses to the current tarball" {
	have_program bzip2
	fake_kdir 6.8.12 INFINIBAND_MODULE 6.8.0-100-generic \
		'CONFIG_VERSION_SIGNATURE "Ubuntu 6.8.0-100.103-generic 6.8.12"'
	fake_source "$image/usr/src/linux-6.8.0" 6.8.12
	install -D /dev/stdin "$image/usr/src/linux-6.8.0/debian/changelog" <<<'linux (6.8.0-59.61) noble'
	refused "is 6.8.0-59.61, and older than the kernel's 6.8.0-100.103"
	fake_source "$BATS_TEST_TMPDIR/linux-source-6.8.0" 6.8.12
	tar -C "$BATS_TEST_TMPDIR" -cjf "$image/usr/src/linux-source-6.8.0.tar.bz2" linux-source-6.8.0
	owned_by linux-source-6.8.0 6.8.0-100.103 "$image/usr/src/linux-source-6.8.0.tar.bz2"
	takes linux-source-6.8.0
}

@test "Debian: an older point release or revision is refused, unless /etc/default/ib-cm allows it" {
	fake_kdir 6.1.10 INFINIBAND_MODULE
	fake_source "$BATS_TEST_TMPDIR/old" 6.1.9
	refused "is 6.1.9, and older than the kernel's 6.1.10" KSRC="$BATS_TEST_TMPDIR/old"
	fake_source "$BATS_TEST_TMPDIR/linux-source-6.1" 6.1.10
	tar -C "$BATS_TEST_TMPDIR" -I 'xz -0' -cf "$image/usr/src/linux-source-6.1.tar.xz" linux-source-6.1
	owned_by linux-source-6.1 6.1.10-1 "$image/usr/src/linux-source-6.1.tar.xz"
	owned_by linux-headers 6.1.10-2 "$kdir/include/generated/utsrelease.h"
	refused "is 6.1.10-1, and older than the kernel's 6.1.10-2"
	install -D /dev/stdin "$image/etc/default/ib-cm" <<<ALLOW_OLD_SOURCE=1
	takes linux-source-6.1
}

@test "Debian: it asks for linux-source of any series, and finds it" {
	fake_kdir 9.2.1 INFINIBAND_MODULE
	refused "apt-get install linux-source-9.2"
	fake_source "$BATS_TEST_TMPDIR/linux-source-9.2" 9.2.1
	tar -C "$BATS_TEST_TMPDIR" -I 'xz -0' -cf "$image/usr/src/linux-source-9.2.tar.xz" linux-source-9.2
	takes linux-source-9.2
}

# ofed_source NAME ID
ofed_source() {
	local source=$image/usr/src/$1

	fake_source "$source" 0.0.0
	echo "$2" >"$source/compat_version"
	mkdir "$source/backports"
	printf '%s\n' "--- a/$CORE/cm.c" "+++ b/$CORE/cm.c" '@@ -1,0 +2 @@' '+/* backported */' \
		>"$source/backports/0001-cm.patch"
}

@test "OFED: it takes their source of the same build, with their backports, headers and symbols" {
	local ofed=$image/usr/src/ofa_kernel/x86_64/6.1.4-old

	fake_kdir 6.1.5 INFINIBAND_MODULE
	mkdir -p "$image/lib/modules/6.1.5-test/weak-updates"
	ln -s /lib/modules/6.1.4-old/extra/ib_core.ko "$image/lib/modules/6.1.5-test/weak-updates"
	refused "install mlnx-ofa_kernel-devel or set OFED"

	install -D /dev/null "$ofed/compat/config.h"
	install -D /dev/null "$ofed/include/linux/compat-2.6.h"
	echo new >"$ofed/compat_version"
	refused "lacks Module.symvers"
	printf '0x1\t%s\tcore/%s\tEXPORT_SYMBOL\n' ib_register_mad_agent ib_core ib_send_cm_req ib_cm \
		>"$ofed/Module.symvers"
	ofed_source mlnx-ofed-kernel-24.10 old
	refused "dnf install mlnx-ofa_kernel-source"
	refused "their files compat_version differ" KSRC="$image/usr/src/mlnx-ofed-kernel-24.10"

	ofed_source mlnx-ofed-kernel-25.10 new
	takes mlnx-ofed-kernel-25.10
	grep -q backported "$out/ib_cm.build/objects/cm.c"
	run ! grep -q backported "$image/usr/src/mlnx-ofed-kernel-25.10/$CORE/cm.c"
	grep -qF -- "-I$ofed/include " "$out/ib_cm.build/objects/Kbuild"
	takes mlnx-ofed-kernel-25.10
	[[ $(cut -f 2 "$(sed -n 's/^symbols: //p' <<<"$output")") == ib_register_mad_agent ]]
}

@test "OFED: their source is refused for a kernel that runs its own stack" {
	fake_kdir 6.1.5 INFINIBAND_MODULE
	ofed_source mlnx-ofed-kernel-25.10 new
	refused "has none of their modules" KSRC="$image/usr/src/mlnx-ofed-kernel-25.10"
}
