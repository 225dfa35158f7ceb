#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# make install-ofed and the packages for OFED and DOCA, whose modules Debian's play.
# shellcheck disable=SC2153,SC2154 # node.bash sets RELEASE, node and modules

load common
load kernel
load node

setup_file() {
	node_kernel
	export OUT=$BATS_FILE_TMPDIR/build UPDATE=${RELEASE%-*}.2-amd64
	ofed_image "$BATS_FILE_TMPDIR/image"
	make -s ofed-deb ofed-rpm KDIR="$BATS_FILE_TMPDIR/image/usr/src/headers" BUILD="$OUT" \
		SIGN_KEY="$KEY" SIGN_CERT="$CERT"
}

setup() {
	image=$BATS_TEST_TMPDIR/image
	directory=/lib/modules/$RELEASE/extra/mlnx-ofa_kernel
	file=$image$directory/ib_cm.ko
	ofed_image "$image"
}

install_ours() {
	scripts/ofed-module install "$image/usr/src/headers" "$OUT/module" 0
}

uninstall() {
	make -s uninstall-ofed KDIR="$image/usr/src/headers"
}

loads_ours() {
	modinfo -b "$image" -k "$RELEASE" -F parm ib_cm | grep ^auto_mra:
}

# ofed_files VERSION [DIRECTORY]: prints a directory with that build of their package. The first is the image's.
ofed_files() {
	local files=$BATS_TEST_TMPDIR/ofed-$1

	put_ofed "$files/lib/modules" "${2-}"
	(($1 == 1)) || echo "build $1" | tee -a "$files/lib/modules/$RELEASE"/*/*/*.ko >/dev/null
	install -D /dev/stdin "$files/etc/depmod.d/zz01-mlnx.conf" \
		<<<"override ib_cm * ${2:-extra}/mlnx-ofa_kernel"
	echo "$files"
}

install_ofed_rpm() {
	node_rpm -U "$(pack_rpm mlnx-ofa_kernel-modules "$1" "$(ofed_files "$1")")"
	on_node depmod "$RELEASE"
}

install_ofed_deb() {
	local files

	files=$(ofed_files "$1" updates)
	install -d "$files/DEBIAN"
	printf '%s\n' 'Package: mlnx-ofed-kernel-modules' "Version: $1" 'Architecture: all' 'Maintainer: m' \
		'Description: d' >"$files/DEBIAN/control"
	install /dev/stdin "$files/DEBIAN/postinst" <<<$'#!/bin/sh\n'"depmod $RELEASE"
	dpkg-deb -Znone --build "$files" >/dev/null
	on_node dpkg -i "$files.deb"
}

@test "ours takes the place of theirs, packed as that is; twice over, theirs still comes back" {
	xz "$file"
	install_ours
	install_ours
	loads_ours
	xz -t "$file.xz"
	uninstall
	xzcmp "$file.xz" "$STOCK/ib_cm.ko"
	[[ $(cd "$image$directory" && echo ib_cm*) == ib_cm.ko.xz ]]
}

@test "what version 0.1.0 has installed is undone, with another kernel's weak link" {
	link=$image/lib/modules/other/weak-updates/ib_cm.ko
	mkdir -p "${link%/*}"
	install_ours
	ln -s "$directory/ib_cm.ko.stock" "$link"
	uninstall
	[[ $(readlink "$link") == "$directory/ib_cm.ko" ]]
}

@test "after an update of OFED, the module from before it does not come back" {
	install_ours
	rm "$file"
	strip -g -o "$file" "$STOCK/ib_cm.ko"
	cp "$file" "$image/updated"
	uninstall
	cmp "$file" "$image/updated"
}

@test "it changes nothing if CRCs differ, an option is bad, there are two modules, or there is no OFED" {
	install -D /dev/stdin "$image/etc/modprobe.d/site.conf" <<<'options ib_cm auto_mra=maybe'
	run -1 install_ours
	[[ $output == *"nothing was changed: "*"site.conf:1"* ]]

	change_crc "$image$directory/rdma_cm.ko" ib_send_cm_rep
	run -1 install_ours
	[[ $output == *"rdma_cm would not load"* ]]

	change_crc "$file" ib_post_send_mad
	cp "$file" "$image/before"
	run -1 install_ours
	[[ $output == *"built with other headers"* ]]

	install -D -t "$image/lib/modules/$RELEASE/updates/dkms" "$OUT/module/ib_cm.ko"
	run -1 install_ours
	[[ $output == *"but it has: "*/updates/dkms/ib_cm.ko* ]]

	rm "$image$directory/ib_core.ko"
	run -1 install_ours
	[[ $output == *"has no modules of MLNX_OFED or DOCA"* ]]
	cmp "$file" "$image/before"
	[[ ! -e $file.stock ]]
}

@test "the RPM changes no file of theirs, and gives way when their stack is updated or removed" {
	make_node el
	add_kernel "$RELEASE"
	install_ofed_rpm 1
	add_initramfs "$RELEASE" --add-drivers ib_cm
	node_rpm -i "$OUT"/rpm/kmod-ib-cm-ofed-*.rpm
	[[ $(in_use "$RELEASE") == ours && $(in_initramfs "$RELEASE") == ours ]]
	[[ $(on_node modinfo -k "$RELEASE" -F signer ib_cm) == "Site key" ]]
	node_rpm -V mlnx-ofa_kernel-modules

	run -0 install_ofed_rpm 2
	[[ $output == *"another build of MLNX_OFED or DOCA"* ]]
	[[ $(in_use "$RELEASE") == theirs && $(in_initramfs "$RELEASE") == stock ]]

	node_rpm -e mlnx-ofa_kernel-modules
	install_ofed_rpm 1
	[[ $(in_use "$RELEASE") == ours ]]
	node_rpm -i "$(kernel_rpm "$UPDATE")"
	node_rpm -e kernel-core
	[[ $(in_use "$RELEASE") == ours ]]
	node_rpm -e mlnx-ofa_kernel-modules
	[[ $(in_use "$RELEASE") == stock && ! -e $modules/$RELEASE/updates ]]
}

@test "where depmod.d insists on their module, the package says so" {
	make_node el
	add_kernel "$RELEASE"
	install_ofed_rpm 1
	mv "$node"/etc/depmod.d/{zz01-mlnx,zzzz}.conf
	run -0 node_rpm -i "$OUT"/rpm/kmod-ib-cm-ofed-*.rpm
	[[ $output == *"chooses another ib_cm"* && $output != *"gets the patched"* ]]
	[[ ! -e $modules/$RELEASE/updates ]]
}

@test "the .deb gives way when their stack is updated, and leaves nothing when it is removed" {
	make_node
	add_kernel "$RELEASE"
	install_ofed_deb 1
	dpkg-query -s kmod | grep -E '^(Package|Status|Version|Architecture|Maintainer|Description):' |
		sed "\$G" >>"$node/var/lib/dpkg/status"
	touch "$node/var/lib/dpkg/info/kmod.list"
	on_node dpkg -i "$OUT"/deb/ib-cm-ofed_*.deb
	[[ $(in_use "$RELEASE") == ours && -z $(on_node dpkg --verify mlnx-ofed-kernel-modules) ]]
	install_ofed_deb 2
	[[ $(in_use "$RELEASE") == theirs ]]
	install_ofed_deb 1
	[[ $(in_use "$RELEASE") == ours ]]
	on_node dpkg --purge ib-cm-ofed
	[[ $(in_use "$RELEASE") == theirs && -z $(find "$node"/{usr,etc,var/lib} -name '*ib-cm*' ! -type c) ]]
}

el_with_ofed() {
	make_node el
	add_kernel "$RELEASE"
	install_ofed_rpm 1
	echo 'override ib_cm * weak-updates/mlnx-ofa_kernel' >>"$node/etc/depmod.d/zz01-mlnx.conf"
	cp -a "$image/usr/src"/* "$node/usr/src"
}

# Another vendor's module for UPDATE, which does not fit RELEASE
add_misfit() {
	install -D "$STOCK/iw_cm.ko" "$modules/$UPDATE/extra/misfit.ko"
	change_crc "$modules/$UPDATE/extra/misfit.ko" module_layout
	on_node weak-modules --add-modules --no-initramfs <<<"/lib/modules/$UPDATE/extra/misfit.ko"
}

@test "on EL, make install-ofed leaves a new kernel all of their stack, and weak-modules does not take ours" {
	el_with_ofed
	printf '#!/bin/sh\nexec /usr/bin/rpm --nodeps --noplugins --dbpath /var/lib/rpm "$@"\n' >"$node/usr/sbin/rpm"
	printf '#!/bin/sh\necho installed\n' >"$node/usr/sbin/dpkg-query"
	chmod +x "$node"/usr/sbin/{rpm,dpkg-query}
	on_node env PATH="/usr/sbin:$PATH" scripts/ofed-module install /usr/src/headers "$OUT/module" 0
	# As dnf does, this removes the oldest kernel in the same transaction.
	node_rpm -i "$(kernel_rpm 6.1.0-1-amd64)"
	node_rpm -U "$(kernel_rpm "$UPDATE")"
	[[ $(in_use "$RELEASE" "$UPDATE") == "ours theirs" ]]

	add_misfit
	[[ $(in_use "$RELEASE" "$UPDATE") == "ours theirs" ]]
	on_node env PATH="/usr/sbin:$PATH" make -s uninstall-ofed KDIR=/usr/src/headers
	[[ $(in_use "$RELEASE" "$UPDATE") == "theirs theirs" ]]
}

@test "where their modules are weak links, ours outlasts the emptying of weak-updates" {
	el_with_ofed
	add_kernel "$UPDATE"
	mv "$modules/$RELEASE/extra" "$modules/$UPDATE"
	find "$modules/$UPDATE/extra" -name '*.ko' -printf '%P\n' | while read -r module; do
		mkdir -p "$modules/$RELEASE/weak-updates/${module%/*}"
		ln -s "/lib/modules/$UPDATE/extra/$module" "$modules/$RELEASE/weak-updates/$module"
	done
	on_node depmod "$UPDATE"
	node_rpm -i "$OUT"/rpm/kmod-ib-cm-ofed-*.rpm
	echo kept >"$modules/$RELEASE/weak-updates/regular-file"
	add_misfit
	[[ $(in_use "$RELEASE" "$UPDATE") == "ours theirs" && ! -e $modules/$RELEASE/weak-updates/regular-file ]]
}
