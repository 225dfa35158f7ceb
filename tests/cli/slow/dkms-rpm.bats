#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The DKMS RPM on the node of node.bash, with Debian's own DKMS and dracut.
# shellcheck disable=SC2153,SC2154 # node.bash sets RELEASE, node and modules

load ../common
load ../kernel
load ../node

@test "DKMS installs no module that would be refused; once the key is enrolled, it does" {
	node_kernel
	make -s rpm BUILD="$BATS_TEST_TMPDIR" RPMS=ib-cm-dkms
	make_node
	(cd "$BATS_TEST_TMPDIR" && download dkms && dpkg -x dkms_*.deb dkms && cp -r dkms/{usr,etc,var} "$node")
	# Some versions of DKMS restart services.
	install /dev/stdin "$node/usr/bin/systemctl" <<<'#!/bin/sh'
	add_kernel "$RELEASE"
	ln -s "$KDIR" "$modules/$RELEASE/build"
	ln -s "$(source_tree 6.1)" "$BATS_TEST_TMPDIR/linux-source-6.1"
	tar -C "$BATS_TEST_TMPDIR" -h -I 'xz -0' -cf "$node/usr/src/linux-source-6.1.tar.xz" linux-source-6.1
	echo ALLOW_OLD_SOURCE=1 >"$node/etc/default/ib-cm"
	add_initramfs "$RELEASE" --add-drivers ib_cm
	echo 'none [integrity] confidentiality' >"$node/sys/kernel/security/lockdown"

	run -0 node_rpm -i "$BATS_TEST_TMPDIR"/rpm/*.rpm
	[[ $output == *"is not enrolled"*"dkms autoinstall -k $RELEASE"* && $(in_use "$RELEASE") == stock ]]
	grep "keeps its own ib_cm: this node loads only signed modules" "$node/var/log/messages"

	enrol "$node/var/lib/dkms/mok.pub"
	echo 'options ib_cm max_pending=0' >"$node/etc/modprobe.d/site.conf"
	run on_node dkms autoinstall -k "$RELEASE"
	[[ $output == *"site.conf:1"* && $(in_use "$RELEASE") == stock ]]
	rm "$node/etc/modprobe.d/site.conf"
	node_rpm --reinstall "$BATS_TEST_TMPDIR"/rpm/*.rpm
	[[ $(in_use "$RELEASE") == ours && $(in_initramfs "$RELEASE") == ours && ! -e $node/var/lib/ib-cm ]]

	node_rpm -e ib-cm-dkms
	[[ $(in_use "$RELEASE") == stock && $(in_initramfs "$RELEASE") == stock ]]
}
