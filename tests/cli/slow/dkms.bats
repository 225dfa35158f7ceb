#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# A kernel update under Debian 12's DKMS, in a directory. latest.bats has Debian 13's.

load ../common
load ../kernel
load debian

teardown() {
	rm -rf --one-file-system "${SYSTEM-}"
}

# add_kernel SERIES: sets RELEASE.
add_kernel() {
	debian_kernel "$1"
	mkdir -p "$SYSTEM/lib/modules/$RELEASE/kernel"
	ln -s "$KDIR" "$SYSTEM/lib/modules/$RELEASE/build"
}

@test "a new kernel whose source is missing installs, and the advised command builds its module" {
	bare_debian bookworm
	inside apt-get -qq install --no-install-recommends dkms gcc libelf1 pahole >/dev/null
	make -s install-dkms DESTDIR="$SYSTEM" PREFIX=/usr
	inside sh -c 'dkms add /usr/src/ib-cm-*'

	add_kernel 6.1
	cp /usr/src/linux-source-6.1.tar.xz "$SYSTEM/usr/src"
	inside /etc/kernel/postinst.d/dkms "$RELEASE"
	[[ $(inside dkms status -k "$RELEASE") == *installed* ]]

	add_kernel 6.12
	run -0 inside /etc/kernel/postinst.d/dkms "$RELEASE"
	[[ $output == *"apt-get install linux-source-6.12"*"dkms autoinstall -k $RELEASE"* ]]
	[[ $(inside dkms status -k "$RELEASE") != *installed* ]]

	cp /usr/src/linux-source-6.12.tar.xz "$SYSTEM/usr/src"
	inside dkms autoinstall -k "$RELEASE"
	[[ $(inside dkms status -k "$RELEASE") == *installed* ]]
	[[ -z $(find "$SYSTEM/var/lib/dkms" -name '.build-*') ]]
}
