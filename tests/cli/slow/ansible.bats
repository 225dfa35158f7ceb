#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The playbook, with the real Ansible, apt and DKMS. All its nodes are one Debian in a directory.

load ../common
load ../kernel
load ../node
load debian

teardown() {
	rm -rf --one-file-system "${SYSTEM-}"
}

# cn00 is down: the program that would reach it fails as ssh does.
play() {
	printf '#!/bin/sh\nexit 255\n' >"$SYSTEM/down"
	chmod +x "$SYSTEM/down"
	printf '%s\n' cn{08..01}' ansible_connection=local' 'cn00 ansible_ssh_executable=/down' \
		>"$SYSTEM/nodes"
	inside env LC_ALL=C.UTF-8 ansible-playbook -i /nodes --forks 1 \
		packaging/ansible/ib-cm.yml -e "kernel=$RELEASE" "$@" </dev/null 2>&1 | cat
}

roll_out() {
	play -e share=25 -e "{\"packages\": [\"/$(basename "$SYSTEM"/ib-cm-dkms_*.deb)\"]}"
}

@test "the package goes to a quarter of the nodes and back, and a node that it does not fit stops it" {
	bare_debian bookworm
	inside apt-get -qq install --no-install-recommends ansible-core python3-apt gcc libelf1 pahole \
		>/dev/null
	make -s deb DEB_BUILD=all BUILD="$BATS_TEST_TMPDIR"
	cp "$BATS_TEST_TMPDIR"/deb/ib-cm-dkms_*.deb "$SYSTEM"
	node_kernel
	mkdir -p "$SYSTEM/lib/modules/$RELEASE/kernel" "$SYSTEM/usr/src/ofa_kernel"
	ln -s "$KDIR" "$SYSTEM/lib/modules/$RELEASE/build"

	run ! play -e share=0
	[[ $output == *"Give share"* ]]
	run ! roll_out
	[[ $output == *'make ofed-deb'* ]]
	rmdir "$SYSTEM/usr/src/ofa_kernel"
	run ! roll_out
	[[ $output == *"No module was built"*"no source of Linux"* && $output != *"changed: [cn02]"* ]]

	cp /usr/src/linux-source-6.1.tar.xz "$SYSTEM/usr/src"
	play -e share=25 -e state=absent
	run -0 roll_out
	[[ $(grep -oP '^\w+: \[\Kcn\d+' <<<"${output#*Install the module}" | sort -u | xargs) == 'cn00 cn01 cn02' ]]
	[[ $output == *'cannot be reached: cn00"'* ]]
	inside modinfo -k "$RELEASE" -F parm ib_cm | grep auto_mra

	run -0 play -e share=25 -e state=absent
	[[ $output == *'cannot be reached: cn00"'* ]]
	run ! inside modinfo -k "$RELEASE" ib_cm

	image=$BATS_TEST_TMPDIR/image
	ofed_image "$image"
	make -s ofed-deb KDIR="$image/usr/src/headers" BUILD="$BATS_TEST_TMPDIR"
	cp "$BATS_TEST_TMPDIR"/deb/ib-cm-ofed_*.deb "$SYSTEM/ib-cm-ofed.deb"
	cp -r "$image/lib/modules/$RELEASE" "$SYSTEM/lib/modules"
	mkdir "$SYSTEM/usr/src/ofa_kernel"
	play -e share=25 -e '{"packages": ["/ib-cm-ofed.deb"]}'
	inside modinfo -k "$RELEASE" -F parm ib_cm | grep auto_mra
	play -e share=25 -e state=absent
	[[ $(inside modinfo -k "$RELEASE" -n ib_cm) == */mlnx-ofa_kernel/* ]]
}
