# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2034
# Finding, checking and unpacking the kernel source that the hooks go into.

TOP=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
CORE=drivers/infiniband/core
SUPPORTED=(6.1 6.12)

say() {
	echo "ib_cm: $*" >&2
}

die() {
	say "$@"
	exit 1
}

# require_supported WHAT VERSION
require_supported() {
	[[ " ${SUPPORTED[*]} " == *" ${2%.*} "* ]] ||
		die "$1 is Linux $2; the supported series are ${SUPPORTED[*]}"
}

refuse_ofed() {
	die "$1 belongs to MLNX_OFED or DOCA, which brings its own ib_core and ib_cm;" \
		"only the kernel's own RDMA stack is supported"
}

# packaged_source SERIES: the path of Debian's tarball.
packaged_source() {
	[[ -f /usr/src/linux-source-$1.tar.xz ]] ||
		die "no source of Linux $1: install linux-source-$1, or set KSRC to a tree or tarball"
	echo "/usr/src/linux-source-$1.tar.xz"
}

# source_version TREE: prints such as 6.12.9.
source_version() {
	awk '/^(VERSION|PATCHLEVEL|SUBLEVEL) = [0-9]/ { printf "%s%d", n++ ? "." : "", $3 }' \
		"$1/Makefile"
}

# copy_source KSRC DIR PATH...: copies those of PATH that a tree or a tarball has.
copy_source() {
	local ksrc=$1 dir=$2 top

	shift 2
	mkdir -p "$dir"
	if [[ -d $ksrc ]]; then
		[[ ! -e $ksrc/ofed_scripts ]] || refuse_ofed "$ksrc"
		tar -C "$ksrc" -ch --ignore-failed-read "$@" 2>/dev/null | tar -C "$dir" -x --no-same-owner
		chmod -R u+w "$dir"
		return
	fi
	[[ -e $ksrc ]] || die "KSRC $ksrc does not exist"
	top=$(tar --force-local -tf "$ksrc" 2>/dev/null | grep -m 1 -oE '^(\./)?[^./][^/]*/') || true
	XZ_DEFAULTS=-T0 tar --force-local -C "$dir" -xf "$ksrc" --no-same-owner \
		--transform 's|^\(\./\)\?[^/]*/||' "${@/#/$top}" ||
		die "KSRC $ksrc is neither a kernel tree nor a whole tarball of one"
}

# check_source TREE NAME: refuses what the hooks were not written for.
check_source() {
	[[ -f $1/$CORE/cm.c && -f $1/Makefile ]] ||
		die "KSRC $2 is no kernel source: it lacks Makefile or $CORE/cm.c"
	require_supported "KSRC $2" "$(source_version "$1")"
	! grep -qE '^#include "cm_(pending|timeout)\.h"' "$1/$CORE/cm.c" ||
		die "KSRC $2 has the change already"
}
