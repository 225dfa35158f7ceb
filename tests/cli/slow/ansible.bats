#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The playbook, with the real Ansible, apt and DKMS. All its nodes are one Debian in a folder.

load ../common
load ../kernel
load debian

teardown() {
	rm -rf --one-file-system "${SYSTEM-}"
}

play() {
	inside env LC_ALL=C.UTF-8 ansible-playbook -c local -i "$(echo cn{08..01} | tr ' ' ,)" --forks 1 \
		packaging/ansible/ib-cm.yml -e "kernel=$RELEASE" "$@" </dev/null 2>&1 | cat
}

install() {
	play -e share=25 -e "{\"packages\": [\"/$(basename "$SYSTEM"/ib-cm-dkms_*.deb)\"]}"
}

@test "the package goes to a quarter of the nodes and back, and a node that it does not fit stops it" {
	bare_debian bookworm
	inside apt-get -qq install --no-install-recommends ansible-core python3-apt gcc libelf1 pahole \
		>/dev/null
	make -s deb DEB_BUILD=all BUILD="$BATS_TEST_TMPDIR"
	cp "$BATS_TEST_TMPDIR"/deb/ib-cm-dkms_*.deb "$SYSTEM"
	debian_kernel 6.1
	mkdir -p "$SYSTEM/lib/modules/$RELEASE/kernel" "$SYSTEM/usr/src/ofa_kernel"
	ln -s "$KDIR" "$SYSTEM/lib/modules/$RELEASE/build"

	run ! play -e share=0
	[[ $output == *"Give share"* ]]
	run ! install
	[[ $output == *'make install-ofed'* ]]
	rmdir "$SYSTEM/usr/src/ofa_kernel"
	run ! install
	[[ $output == *"No module was built"* && $output != *"changed: [cn02]"* ]]

	cp /usr/src/linux-source-6.1.tar.xz "$SYSTEM/usr/src"
	play -e share=25 -e state=absent
	run -0 install
	[[ $(grep -oP '^\w+: \[\Kcn\d+' <<<"${output#*Change the module}" | sort -u | xargs) == 'cn01 cn02' ]]
	inside modinfo -k "$RELEASE" -F parm ib_cm | grep auto_mra

	play -e share=25 -e state=absent
	run ! inside modinfo -k "$RELEASE" ib_cm
}
