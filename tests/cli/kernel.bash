# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Kernel headers and sources for the tests of make module, apply and patches.

unset MAKEFLAGS MAKELEVEL
# The headers are apt's newest, while the source is the one that is installed.
export ALLOW_OLD_SOURCE=1
# shellcheck source=tests/vm/lib/kernel.sh
. tests/vm/lib/kernel.sh

have_program() {
	command -v "$1" >/dev/null || skip "$1 is not installed"
}

need_source() {
	[[ -f /usr/src/linux-source-$1.tar.xz ]] || skip "linux-source-$1 is not installed"
}

# debian_kernel SERIES: sets KDIR and RELEASE.
debian_kernel() {
	need_source "$1"
	PATH=$PATH:/sbin SERIES=$1 have_kernel
}

unpack_source() {
	tar -xf "$1" --strip-components 1 --wildcards '*/drivers/infiniband/core' --no-wildcards-match-slash \
		'*/'{Makefile,drivers/infiniband/Kconfig,Documentation/infiniband,LICENSES} \
		'*/scripts/'{checkpatch.pl,spelling.txt,const_structs.checkpatch}
}

# source_tree SERIES: prints a directory, not to be changed, with the part of Debian's
# source that the series touches, and checkpatch.
source_tree() {
	local tarball=/usr/src/linux-source-$1.tar.xz dir

	dir=$CACHE/source-$1-$(stat -Lc %s-%Y "$tarball")
	cached "$dir" unpack_source "$tarball"
	echo "$dir"
}
