# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Builds modules for a guest, for build-guest and build-variant. It needs $top.
# shellcheck disable=SC2154

unset MAKEFLAGS MAKELEVEL MFLAGS CFLAGS CPPFLAGS LDFLAGS KBUILD_OUTPUT ARCH O

# kbuild KERNEL DIR
kbuild() {
	make -s -C "$1" ARCH=um -j"$(nproc)" M="$2" modules
}

# build_copy KERNEL DIR: links the ib_cm that is staged in DIR with the shim, as DIR.ko.
# Its ID names the kernel and the shim, both of which must be the guest's.
build_copy() {
	local shim=("$top"/sim/uml/kernel/shim.[ch]) id

	id=$(cat - "${shim[@]}" <<<"${1##*/}" | sha256sum | cut -c-16)
	install -C -D -m 644 -t "$2/../include/cmstorm" "$top"/include/cmstorm/*.h
	install -C -m 644 -t "$2" "${shim[@]}"
	cat "$top/sim/uml/kernel/Kbuild.copy" - >>"$2/Kbuild" <<<"CFLAGS_shim.o := -DGUEST_ID=id$id"
	kbuild "$1" "$2"
	strip -g -o "$2.ko" "$2/ib_cm_00000.ko"
}
