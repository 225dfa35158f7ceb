#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The module's RPMs, built for Debian's 6.1 and installed on the node of node.bash.
# weak-modules and dkms are the stand-ins of tests/cli/el; slow/dkms-rpm.bats has the real DKMS.
# shellcheck disable=SC2153,SC2154 # node.bash sets RELEASE, node and modules

load common
load kernel
load node

setup_file() {
	node_kernel
	export RPMS_DIR=$BATS_FILE_TMPDIR/rpm
	# An update within the kmod's minor release, and a kernel of another
	export UPDATE=${RELEASE%-*}.2-amd64 OTHER=${RELEASE%-*}0-amd64
	make -s rpm BUILD="$BATS_FILE_TMPDIR" RPMS='kmod-ib-cm ib-cm-dkms' KSRC="$(source_tree 6.1)" \
		SIGN_KEY="$KEY" SIGN_CERT="$CERT"
}

setup() {
	make_node el
	add_kernel "$RELEASE"
}

install_kmod() {
	node_rpm -i "$RPMS_DIR"/kmod-*.rpm
}

# update_kernel [COMMAND]...: installs UPDATE as a package, after COMMAND has run among its modules.
update_kernel() {
	node_rpm -i "$(kernel_rpm "$UPDATE" "$@")"
}

# is_refused RELEASE TEXT: the last command, the journal and cmstat all give the reason.
is_refused() {
	[[ $output == *"Linux $1 keeps its own module: "*"$2"* && $(in_use "$1") == stock ]]
	grep -F -- "$2" "$node/var/log/messages"
	mkdir -p "$node/proc/sys/kernel" "$node/sys/module/ib_cm" "$node/sys/class/infiniband"
	echo "$1" >"$node/proc/sys/kernel/osrelease"
	ln -sfn usr/lib "$node/lib"
	cmstat check --root "$node" --json | jq -r '.findings[].evidence[]' | grep -F -- "$2" ||
		((PIPESTATUS[2] == 0))
}

# Follows the advice of a refusal.
select_again() {
	[[ $output == *"run /usr/lib/ib-cm/select"* ]]
	run -0 on_node /usr/lib/ib-cm/select
}

@test "the kmod's module is stripped, then signed, and has the project's version" {
	install_kmod
	module=$modules/$RELEASE/updates/ib-cm/ib_cm.ko
	[[ $(modinfo -F signer "$module") == "Site key" ]]
	[[ $(modinfo -F version "$module") == $(sed -n 's/^VERSION := //p' Makefile) ]]
	run -0 readelf -S "$module"
	[[ $output == *__versions* && $output != *.debug_info* ]]
}

@test "the kmod serves its minor release and flavour alone, outlasts an upgrade, and leaves nothing" {
	add_kernel "$UPDATE" "$OTHER" "$UPDATE+64k"
	before=$(find "$modules" "$node/var/lib" -path '*/rpm' -prune -o -print | sort)
	run -0 install_kmod
	[[ $(in_use "$RELEASE" "$UPDATE" "$OTHER" "$UPDATE+64k") == "ours ours stock stock" ]]
	node_rpm --reinstall "$RPMS_DIR"/kmod-*.rpm
	[[ $(in_use "$RELEASE" "$UPDATE" "$OTHER") == "ours ours stock" ]]
	node_rpm -e kmod-ib-cm
	[[ $(in_use "$RELEASE" "$UPDATE" "$OTHER") == "stock stock stock" ]]
	[[ $(find "$modules" "$node/var/lib" -path '*/rpm' -prune -o -print | sort) == "$before" ]]
}

@test "a kmod for 64k pages asks for that kernel, and serves no other" {
	kdir=$BATS_TEST_TMPDIR/headers
	cp -rs "$KDIR" "$kdir"
	rm "$kdir/include/generated/utsrelease.h"
	echo "#define UTS_RELEASE \"$RELEASE+64k\"" >"$kdir/include/generated/utsrelease.h"
	make -s rpm BUILD="$BATS_TEST_TMPDIR" RPMS=kmod-ib-cm KDIR="$kdir" KSRC="$(source_tree 6.1)"
	rpm -qp --requires "$BATS_TEST_TMPDIR"/rpm/*.rpm | grep '^kernel-64k-core >= '
	add_kernel "$RELEASE+64k"
	node_rpm -i "$BATS_TEST_TMPDIR"/rpm/*.rpm
	[[ $(in_use "$RELEASE" "$RELEASE+64k") == "stock ours" ]]
}

@test "a new kernel with the same ib_cm gets ours, and takes it along when it is removed" {
	install_kmod
	update_kernel true
	[[ $(in_use "$UPDATE") == ours ]]
	node_rpm -e kernel-core
	[[ ! -e $modules/$UPDATE/updates ]]
}

@test "a new kernel whose ib_cm has changed keeps that" {
	install_kmod
	run -0 update_kernel strip -g ib_cm.ko
	is_refused "$UPDATE" "may have fixes"
}

@test "a new kernel whose IPoIB or rdma_cm would not load on ours keeps its own module" {
	install_kmod
	echo ALLOW_OLD_SOURCE=1 >"$node/etc/default/ib-cm"
	for consumer in ib_ipoib rdma_cm; do
		run -0 update_kernel change_crc $consumer.ko ib_send_cm_req
		is_refused "$UPDATE" "$consumer would not load on the module. These symbols differ: ib_send_cm_req"
		node_rpm -e kernel-core
	done
	update_kernel strip -g ib_cm.ko
	[[ $(in_use "$UPDATE") == ours ]]
}

@test "a kernel that lacks a symbol of ours, or has another version of it, keeps its own module" {
	add_kernel "$UPDATE"
	grep -vw mod_delayed_work_on "$KDIR/Module.symvers" | gzip -1 >"$modules/$UPDATE/symvers.gz"
	change_crc "$modules/$RELEASE/kernel/drivers/infiniband/ib_cm.ko" ib_post_send_mad
	echo ALLOW_OLD_SOURCE=1 >"$node/etc/default/ib-cm"
	run -0 install_kmod
	is_refused "$RELEASE" "These symbols differ: ib_post_send_mad"
	is_refused "$UPDATE" "all that it needs: mod_delayed_work_on"
}

@test "where only signed modules load, ours waits until its key is enrolled" {
	echo 'none [integrity] confidentiality' >"$node/sys/kernel/security/lockdown"
	openssl req -x509 -key "$KEY" -subj '/CN=Site key' -addext subjectKeyIdentifier=01:23 -outform DER \
		-out "$BATS_TEST_TMPDIR/namesake"
	enrol "$BATS_TEST_TMPDIR/namesake"
	run -0 install_kmod
	is_refused "$RELEASE" "is not enrolled"
	enrol "$CERT"
	select_again
	[[ $(in_use "$RELEASE") == ours && ! -e $node/var/lib/ib-cm/refused ]]

	rm "$node/sys/kernel/security/lockdown" "$node/usr/lib/ib-cm/key-id"
	echo Y >"$node/sys/module/module/parameters/sig_enforce"
	run -0 on_node /usr/lib/ib-cm/select
	is_refused "$RELEASE" "the module has no key"
}

@test "an option that ours would refuse, or SUSE's rule, keeps the stock module" {
	printf '# Ours\noptions ib-cm auto_mra=Y \\\n max_pending=0x10000\n' >"$node/etc/modprobe.d/site.conf"
	run -0 install_kmod
	is_refused "$RELEASE" "/etc/modprobe.d/site.conf:2: the module would refuse the option 'max_pending=0x10000'"
	echo 'allow_unsupported_modules 0' >"$node/etc/modprobe.d/site.conf"
	select_again
	is_refused "$RELEASE" "site.conf:1: allow_unsupported_modules is 0"
	echo 'allow_unsupported_modules 1' >"$node/etc/modprobe.d/site.conf"
	echo 'ro ib_cm.max_cm_retries=16 quiet' >"$node/cmdline"
	select_again
	is_refused "$RELEASE" "/proc/cmdline:1: the module would refuse the option 'max_cm_retries=16'"
	echo 'ro ib_cm.max_cm_retries=15 quiet' >"$node/cmdline"
	select_again
	[[ $(in_use "$RELEASE") == ours ]]
}

@test "an initramfs gets ours and loses it again, and keeps what it was built with" {
	add_initramfs "$RELEASE" --add-drivers ib_cm
	install_kmod
	[[ $(in_initramfs "$RELEASE") == ours ]]
	node_rpm -e kmod-ib-cm
	[[ $(in_initramfs "$RELEASE") == stock ]]
}

@test "an initramfs stays as it is if it has no ib_cm, or if dracut fails; the advice mends that" {
	add_kernel "$UPDATE"
	add_initramfs "$RELEASE" --add-drivers ib_cm
	add_initramfs "$UPDATE"
	cp -r "$node/boot" "$BATS_TEST_TMPDIR"
	rmdir "$node/var/tmp"
	run -0 node_rpm -D "_tmppath $BATS_TEST_TMPDIR" -i "$RPMS_DIR"/kmod-*.rpm
	diff -r "$node/boot" "$BATS_TEST_TMPDIR/boot"
	mkdir "$node/var/tmp"
	on_node sh -c "$(sed -n 's/.*keeps the module that it had.*run: //p' <<<"$output")"
	[[ $(in_initramfs "$RELEASE") == ours ]]
}

@test "the DKMS package builds for each kernel with headers, and leaves no weak link behind" {
	add_kernel "$OTHER"
	mkdir "$modules/$RELEASE/build"
	node_rpm -i "$RPMS_DIR"/ib-cm-dkms-*.rpm
	node_rpm --reinstall "$RPMS_DIR"/ib-cm-dkms-*.rpm
	on_node weak-modules --add-kernel "$OTHER" --no-initramfs
	[[ $(on_node modinfo -k "$RELEASE" -n ib_cm) == */extra/* && $(in_use "$OTHER") == stock ]]
	[[ -L $modules/$OTHER/weak-updates/ib_cm.ko ]]
	node_rpm -e ib-cm-dkms
	[[ $(in_use "$RELEASE" "$OTHER") == "stock stock" && -z $(ls "$modules/$OTHER/weak-updates") ]]
}

@test "the DKMS package has all that its build takes" {
	rpm2cpio "$RPMS_DIR"/ib-cm-dkms-*.rpm | cpio -id --quiet -D "$BATS_TEST_TMPDIR"
	source=("$BATS_TEST_TMPDIR"/usr/src/ib-cm-*)
	grep -qx "PACKAGE_VERSION=\"${source[0]##*-}\"" "${source[0]}/dkms.conf"
	"${source[0]}/scripts/stage-module" "$(source_tree 6.1)" "$BATS_TEST_TMPDIR/packaged"
	scripts/stage-module "$(source_tree 6.1)" "$BATS_TEST_TMPDIR/ours"
	diff -r "$BATS_TEST_TMPDIR"/{packaged,ours}
	run -1 on_node "${source[0]}/scripts/dkms-build" try /nowhere "$BATS_TEST_TMPDIR/.build-6.1.5"
	[[ $output == *"KDIR /nowhere does not exist"*"dkms autoinstall -k 6.1.5" ]]
	grep '^KDIR /nowhere does not exist' "$node/var/lib/ib-cm/refused/6.1.5"
}

@test "make rpm refuses an unknown package, half a key, and a KDIR that does not exist" {
	run -2 make -s rpm RPMS=kmod
	[[ $output == *'not "kmod"'* ]]
	run -2 make -s rpm RPMS=kmod-ib-cm SIGN_KEY="$KEY"
	[[ $output == *"both SIGN_KEY and SIGN_CERT"* ]]
	run -2 make -s rpm KDIR=/nowhere
	[[ $output == *"KDIR /nowhere does not exist"* ]]
}
