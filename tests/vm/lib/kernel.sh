# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Debian's kernel images and headers, unpacked into the cache and never installed.

CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/cmstorm/vm

# cached DIR COMMAND...: fills DIR by running COMMAND in it, unless that is done.
# The stamp comes last, so an interrupted attempt is thrown away by the next.
cached() {
	local dir=$1

	shift
	mkdir -p "$CACHE"
	(
		flock 9
		[[ ! -e $dir/.complete ]] || exit 0
		rm -rf "$dir"
		mkdir "$dir"
		cd "$dir" || exit
		"$@"
		touch .complete
	) 9>"$dir.lock"
}

# download PACKAGE...: into the current folder.
download() {
	apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@"
}

# package_field PACKAGE FIELD, of the version that apt would install.
package_field() {
	apt-cache show --no-all-versions "$1" 2>/dev/null | sed -n "s/^$2: //p"
}

unpack_kernel() {
	local headers=linux-headers-$RELEASE modules=usr/lib/modules/$RELEASE deb unused=() more

	more=$(package_field "$headers" Depends | grep -oE 'linux-(headers|kbuild)-[^ ,]+')
	# shellcheck disable=SC2086 # a list of names
	download "linux-image-$RELEASE" "$headers" $more
	# No guest has such hardware, and depmod would read it all.
	unused=(--exclude={sound,drivers/{gpu,media,iio,staging,usb,hid,input,comedi,hwmon}})
	unused+=(--exclude={drivers/{net/{wireless,ethernet,usb,can},platform},fs/{xfs,btrfs}})
	mkdir -p usr/lib
	ln -s usr/lib lib
	for deb in *.deb; do
		if [[ $deb == linux-image-* ]]; then
			dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink "${unused[@]}"
		else
			dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink
		fi
		rm "$deb"
	done
	sed -i "s| /usr/src/| $PWD/usr/src/|" "usr/src/$headers/Makefile"
	ln -sfn "$PWD/usr/src/$headers" "$modules/build"
	rm -f "$modules/source"
	depmod -b . "$RELEASE"
}

# have_kernel: sets RELEASE, KERNEL_ROOT and KDIR for the newest kernel of SERIES.
have_kernel() {
	local meta

	have_program apt-get dpkg-deb
	for meta in "linux-image-$SERIES-amd64" linux-image-amd64; do
		RELEASE=$(package_field "$meta" Depends | sed 's/^linux-image-//; s/[ ,].*//') || true
		[[ $RELEASE != "$SERIES".* ]] || break
	done
	[[ $RELEASE == "$SERIES".* ]] || skip "apt knows no Linux $SERIES image; run apt-get update"
	KERNEL_ROOT=$CACHE/$RELEASE-$(package_field "$meta" Version)
	KDIR=$KERNEL_ROOT/usr/src/linux-headers-$RELEASE
	cached "$KERNEL_ROOT" unpack_kernel
}

# have_patched_module: builds our ib_cm.ko for the guests' kernel.
have_patched_module() {
	[[ -f /usr/src/linux-source-$SERIES.tar.xz ]] || skip "linux-source-$SERIES is not installed"
	MAKEFLAGS='' make -s module KDIR="$KDIR" O="build/module/$RELEASE"
	cp "build/module/$RELEASE/ib_cm.ko" "$WORK/"
}

# build_module DIR [MAKE ARGUMENT]...: builds a copy of DIR, which has a Kbuild,
# for the guests' kernel. A guest finds the result in $WORK/<DIR's last name>.
build_module() {
	local copy=$WORK/${1##*/}

	[[ $1 -ef $copy ]] || cp -rL "$1" "$copy"
	MAKEFLAGS='' make -s -C "$KDIR" M="$copy" CONFIG_DEBUG_INFO_BTF_MODULES= "${@:2}" modules
}

# make_initramfs FILE: busybox, lib/init and what it takes to mount the host's folders.
make_initramfs() {
	local root=$WORK/initramfs module n=10

	mkdir -p "$root"/{bin,modules}
	cp "$(command -v busybox)" "$root/bin/"
	cp tests/vm/lib/init "$root/"
	printf '%s\n' "$PWD" "$CACHE" "$WORK" "$KERNEL_ROOT" "$TEST" >"$root/paths"
	while read -r module; do
		n=$((n + 1))
		xz -dcf "$module" >"$root/modules/$n.ko"
	done < <(modprobe -C /dev/null -d "$KERNEL_ROOT" -S "$RELEASE" --show-depends -a \
		virtio_pci 9pnet_virtio 9p overlay | awk '$1 == "insmod" && !seen[$2]++ { print $2 }')
	(cd "$root" && find . | busybox cpio -o -H newc 2>/dev/null) >"$1"
	rm -r "$root"
}
