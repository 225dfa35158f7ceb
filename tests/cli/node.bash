# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2153,SC2154
# A node: this system's programs in a private mount namespace, where all that is written goes
# into $node. rpm, dpkg, depmod and dracut are real. Its kernels are copies of Debian's 6.1,
# with the RDMA modules alone.

# node_kernel: for setup_file. Sets KDIR and RELEASE, STOCK to the modules, and KEY and CERT.
node_kernel() {
	have_program dracut
	have_program rpmbuild
	debian_kernel 6.1
	export KDIR RELEASE PATH=$PATH:/usr/sbin STOCK=$BATS_FILE_TMPDIR/stock
	export KEY=$BATS_FILE_TMPDIR/key CERT=$BATS_FILE_TMPDIR/cert
	mkdir "$STOCK"
	find "$KERNEL_ROOT/lib/modules/$RELEASE/kernel" \
		-regex '.*/\(ib_core\|ib_cm\|iw_cm\|rdma_cm\|ib_ipoib\|configfs\)\.ko' -exec cp -t "$STOCK" {} +
	gzip -1 <"$KDIR/Module.symvers" >"$BATS_FILE_TMPDIR/symvers.gz"
	openssl req -x509 -newkey rsa:2048 -nodes -subj '/CN=Site key' -keyout "$KEY" \
		-outform DER -out "$CERT" 2>/dev/null
}

# make_node [el]: sets node, and modules to its /lib/modules.
make_node() {
	node=$BATS_TEST_TMPDIR/node modules=$BATS_TEST_TMPDIR/node/usr/lib/modules
	mkdir -p "$modules" "$node"/{boot,work/{usr,etc},etc/{default,depmod.d,modprobe.d,kernel}} \
		"$node"/usr/{bin,sbin,src,share/doc,lib/{depmod.d,dracut/modules.d/50site}} \
		"$node"/var/{tmp,log,lib/dpkg/{info,updates}} "$node"/sys/{kernel/security,module/{module,firmware_class}/parameters}
	touch "$node"/{cmdline,keys,sys/module/firmware_class/parameters/path,var/lib/dpkg/status}
	printf '#!/bin/sh\necho "$*" >>/var/log/messages\n' >"$node/usr/bin/logger"
	# As Warewulf's wwinit, this is in an image only if dracut is asked for it.
	# shellcheck disable=SC2016
	printf 'check() { return 255; }\ninstall() { : >"$initdir/site-boot"; }\n' \
		>"$node/usr/lib/dracut/modules.d/50site/module-setup.sh"
	chmod +x "$node/usr/bin/logger"
	if [[ ${1-} == el ]]; then
		cp tests/cli/el/* "$node/usr/sbin"
		echo 'search updates extra built-in weak-updates' >"$node/etc/depmod.d/dist.conf"
	fi
	on_node true || skip "user namespaces cannot mount an overlay here"
}

on_node() {
	# shellcheck disable=SC2016
	env -u ALLOW_OLD_SOURCE unshare -rm sh -ec '
		for dir in usr etc; do
			mount -t overlay -o "userxattr,lowerdir=/$dir,upperdir=$0/$dir,workdir=$0/work/$dir" none "/$dir"
		done
		for dir in usr/lib/modules etc/modprobe.d boot var sys; do
			mount --bind "$0/$dir" "/$dir"
		done
		mount --bind "$0/cmdline" /proc/cmdline
		mount --bind "$0/keys" /proc/keys
		exec "$@"' "$node" "$@"
}

node_rpm() {
	on_node rpm --dbpath /var/lib/rpm --nodeps --noplugins "$@" 2>&1
}

# put_kernel DIR RELEASE: below DIR, the files of a kernel's package.
put_kernel() {
	install -D -m 644 -t "$1/$2/kernel/drivers/infiniband" "$STOCK"/*
	cp "$BATS_FILE_TMPDIR/symvers.gz" "$1/$2"
	touch "$1/$2"/{modules.{order,builtin,builtin.modinfo},System.map}
}

# kernel_rpm RELEASE [COMMAND]...: prints its package, after COMMAND has run among its modules.
kernel_rpm() {
	local files=$BATS_TEST_TMPDIR/kernel-$1

	put_kernel "$files/lib/modules" "$1"
	(cd "$files/lib/modules/$1/kernel/drivers/infiniband" && "${@:2}")
	pack_rpm kernel-core "${1//-/_}" "$files" "weak-modules --add-kernel $1 --no-initramfs 2>/dev/null; depmod $1"
}

# add_kernel RELEASE...
add_kernel() {
	local kernel

	for kernel; do
		put_kernel "$modules" "$kernel"
		on_node depmod "$kernel"
	done
}

# add_initramfs RELEASE [DRACUT ARGUMENT]...
add_initramfs() {
	on_node dracut -q --no-hostonly --no-compress --no-early-microcode --nostrip --nohardlink \
		-m site "${@:2}" "/boot/initramfs-$1.img" "$1"
}

# enrol CERTIFICATE: as /proc/keys then shows it.
enrol() {
	echo "0a1b2c3d I------     1 perm 1f010000     0     0 asymmetri Site key:" \
		"$(openssl x509 -inform DER -in "$1" -noout -ext subjectKeyIdentifier |
			tail -n 1 | tr -d ' :' | tr A-F a-f): X509.rsa 0 []" >>"$node/keys"
}

# change_crc FILE SYMBOL: as if the module had been built against another version of that.
change_crc() {
	local versions=$BATS_TEST_TMPDIR/versions offset

	objcopy -O binary -j __versions "$1" "$versions"
	offset=$(grep -obaP "$2\\x00" "$versions" | cut -d : -f 1)
	printf 'crc!' | dd of="$versions" bs=1 seek=$((offset - 8)) conv=notrunc status=none
	objcopy --update-section "__versions=$versions" "$1"
}

# pack_rpm NAME VERSION DIR [POSTTRANS]: prints the file of a package with all that is in DIR.
pack_rpm() {
	local top=$BATS_TEST_TMPDIR/rpmbuild

	mkdir -p "$top"
	printf '%s\n' "Name: $1" "Version: $2" 'Release: 1' 'Summary: s' 'License: l' 'AutoReqProv: no' \
		%description %install "cp -a $3/. %{buildroot}" %posttrans "${4-:}" %files >"$top/spec"
	find "$3" ! -type d -printf '/%P\n' >>"$top/spec"
	rpmbuild --quiet -bb -D "_topdir $top" -D "_dbpath $top/db" -D '__os_install_post %nil' \
		-D '_build_id_links none' -D '_binary_payload w0.ufdio' "$top/spec" >&2
	echo "$top"/RPMS/*/"$1-$2"-1.*.rpm
}

# in_use RELEASE...: whose ib_cm each kernel would load: ours, theirs (OFED's) or stock.
in_use() {
	local kernel

	for kernel; do
		case $(on_node modinfo -k "$kernel" ib_cm) in
		*auto_mra*) echo ours ;;
		*/"$kernel"/kernel/*) echo stock ;;
		*filename*) echo theirs ;;
		*) echo none ;;
		esac
	done | xargs
}

# in_initramfs RELEASE: ours or stock, if it still has what it was built with.
in_initramfs() {
	local files

	files=$(cpio -t --quiet <"$node/boot/initramfs-$1.img")
	[[ $files == *site-boot* ]] || return
	[[ $files == */updates/*ib_cm.ko* ]] && echo ours || echo stock
}

# put_ofed DIR [DIRECTORY]: below DIR, OFED's modules for RELEASE. Debian's play them.
put_ofed() {
	install -D -m 644 -t "$1/$RELEASE/${2:-extra}/mlnx-ofa_kernel" "$STOCK"/*
}

# ofed_image DIR: with the kernel, and OFED's modules, headers and source. DIR/usr/src/headers is a KDIR.
ofed_image() {
	local headers=$1/usr/src/ofa_kernel/x86_64/$RELEASE

	put_kernel "$1/lib/modules" "$RELEASE"
	put_ofed "$1/lib/modules"
	install -D /dev/null "$headers/compat/config.h"
	install -D /dev/null "$headers/include/linux/compat-2.6.h"
	ln -s "$KDIR" "$1/usr/src/headers"
	sed -En 's,\tdrivers/infiniband/core(/ib_(core|cm))\t,\t/ofed\1\t,p' "$KDIR/Module.symvers" \
		>"$headers/Module.symvers"
	cp -r "$(source_tree 6.1)"/{Makefile,drivers} "$headers"
	touch "$headers"/{compat_version,backports_applied}
}
