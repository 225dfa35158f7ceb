#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Debian's newest kernel, on a Debian 13 in a directory: its headers need that system's
# compiler, and its DKMS moves the stock module away. Each test goes on from the last.

load ../common
load debian

setup_file() {
	bare_debian trixie
	RELEASE=$(scripts/latest-kernel release)
	IMAGE=$(scripts/latest-kernel image)
	SOURCE=$(scripts/latest-kernel source)
	export SYSTEM RELEASE IMAGE SOURCE MODULES=/lib/modules/$RELEASE
	inside apt-get -qq install --no-install-recommends dkms gcc libelf1t64 openssl pahole >/dev/null
	mkdir -p "$SYSTEM/lib/modules"
	cp -a "$IMAGE$MODULES" "$SYSTEM$MODULES"
	ln -s "$(scripts/latest-kernel headers)" "$SYSTEM$MODULES/build"
	inside depmod "$RELEASE"
	inside make -s deb DEB_BUILD=all >/dev/null
}

teardown_file() {
	rm -rf --one-file-system "${SYSTEM-}"
}

next_load() {
	inside modinfo -k "$RELEASE" -n ib_cm
}

is_stock() {
	local module

	module=$(next_load)
	[[ $module == */kernel/drivers/infiniband/core/* ]] && cmp {"$IMAGE","$SYSTEM"}"$module"
}

# What the installation of a kernel runs, and is stopped by if it fails.
kernel_hook() {
	inside /etc/kernel/postinst.d/dkms "$RELEASE"
}

@test "without the source the package installs, says what to do, and the kernel keeps its module" {
	run -0 inside sh -c 'apt-get -qq install --no-install-recommends ./build/deb/ib-cm-dkms_*.deb'
	[[ $output == *"apt-get install $(basename "$SOURCE" .tar.xz)"*"dkms autoinstall -k $RELEASE"* ]]
	is_stock
}

@test "a source that does not fit does not stop a kernel's installation" {
	local name tree

	name=$(basename "$SOURCE" .tar.xz) tree=$BATS_TEST_TMPDIR
	tar -C "$tree" -xf "$SOURCE" "$name"/{Makefile,drivers/infiniband/core}
	sed -i 's/cm_id_priv/other/g' "$tree/$name/drivers/infiniband/core/cm.c"
	tar -C "$tree" -cJf "$SYSTEM/usr/src/$name.tar.xz" "$name"
	run -0 kernel_hook
	[[ $output == *"the hooks do not fit"*"keeps its own ib_cm"* ]]
	is_stock
}

@test "with the source, the advised command builds the module with stock's CRCs, and installs it" {
	ln -sf "$SOURCE" "$SYSTEM/usr/src"
	inside dkms autoinstall -k "$RELEASE"
	[[ $(next_load) == */updates/dkms/ib_cm.ko* ]]
	[[ $(inside modinfo -k "$RELEASE" -F version ib_cm) == $(sed -n 's/^VERSION := //p' Makefile) ]]
	run ! grep -r warning: "$SYSTEM"/var/lib/dkms/ib-cm/*/"$RELEASE"/*/log
	[[ -z $(find "$SYSTEM/var/lib/dkms" -name '.build-*') ]]
}

@test "rdma-core's programs work with that module, in a guest with that kernel" {
	run -0 tests/vm/run --kernel "$IMAGE$MODULES" --module "$SYSTEM$(next_load)" clients
	[[ $output != *SKIP* ]] || skip "${output#*SKIP }"
	[[ $output == *"on $RELEASE: every tracepoint fires"* ]]
}

@test "so do cmstat list and cmstat trace, and on that kernel's own module too" {
	inside make -s -C "$MODULES/build" M=/src/tests/vm/listeners CONFIG_DEBUG_INFO_BTF_MODULES= modules
	cp "$SYSTEM/src/tests/vm/listeners/listeners.ko" "$SYSTEM$(next_load)" "$BATS_TEST_TMPDIR"
	run -0 tests/vm/run --all --kernel "$IMAGE$MODULES" --module "$BATS_TEST_TMPDIR"/ib_cm.ko* trace
	[[ $output != *SKIP* ]] || skip "${output#*SKIP }"
	[[ $output == *"on $RELEASE: stock: a firewall"* ]]
}

@test "removing the package brings the stock module back" {
	inside apt-get -qq purge ib-cm-dkms
	is_stock
}

@test "a kernel with OFED's modules is left alone" {
	install -D /dev/null "$SYSTEM$MODULES/updates/dkms/mlx_compat.ko"
	run -0 inside sh -c 'apt-get -qq install --no-install-recommends ./build/deb/ib-cm-dkms_*.deb'
	[[ $output == *"MLNX_OFED or DOCA, which this package leaves alone"* ]]
	is_stock
}
