# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# The guests' kernel: one of Debian's or the user's own, put into the cache and never installed.

# shellcheck source=scripts/cache.sh
. scripts/cache.sh
CACHE=$CACHE_HOME/vm
# What a guest mounts the host's directories with.
SHARE_MODULES=(9p 9pnet_virtio)

# A test that sets MACHINE=arm64 gets Debian's kernel for that, and these as its programs.
ARM64_PROGRAMS=(bash busybox-static coreutils findutils grep ibverbs-providers iproute2 kmod mawk
	rdmacm-utils sed mount libglib2.0-0 libjansson4 libpmix2 libibmad5 libpcap0.8)

unpack_kernel() {
	unpack_headers "$RELEASE"
	unpack_image "$RELEASE"
	ln -sfn "$PWD/usr/src/linux-headers-$RELEASE" "usr/lib/modules/$RELEASE/build"
	rm -f "usr/lib/modules/$RELEASE/source"
}

# have_kernel: sets RELEASE, KERNEL_ROOT and KDIR for the newest kernel of SERIES.
have_kernel() {
	local meta

	have_program apt-get dpkg-deb
	for meta in "linux-image-$SERIES-${MACHINE:-amd64}" "linux-image-${MACHINE:-amd64}"; do
		RELEASE=$(package_field "$meta" Depends | sed 's/^linux-image-//; s/[ ,].*//') || true
		[[ $RELEASE != "$SERIES".* ]] || break
	done
	[[ $RELEASE == "$SERIES".* ]] || skip "apt knows no Linux $SERIES image; run apt-get update"
	KERNEL_ROOT=$CACHE/$RELEASE-$(package_field "$meta" Version)
	KDIR=$KERNEL_ROOT/usr/src/linux-headers-$RELEASE
	cached "$KERNEL_ROOT" unpack_kernel
}

# have_arm64: sets SYSTEM to the guests' programs. apt then knows arm64's packages.
have_arm64() {
	have_program aarch64-linux-gnu-gcc
	have_program qemu-system-aarch64
	SYSTEM=$(scripts/arm64-root "${ARM64_PROGRAMS[@]}")
	ln -sf mawk "$SYSTEM/usr/bin/awk"
	APT_CONFIG=$(scripts/arm64-root apt)
	export APT_CONFIG
}

# read_own_kernel DIR: a build tree, or a lib/modules/RELEASE. Sets RELEASE, SERIES, KDIR,
# IMAGE, and MODULES: the directory of the kernel's own modules. Fails if it has no image.
read_own_kernel() {
	if [[ -f $1/include/config/kernel.release ]]; then
		RELEASE=$(<"$1/include/config/kernel.release")
		KDIR=$1 MODULES=$1 IMAGE=$1/arch/x86/boot/bzImage
		[[ -e $IMAGE ]] || IMAGE=$1/arch/arm64/boot/Image
	else
		RELEASE=${1##*/}
		KDIR=$1/build MODULES=$1/kernel IMAGE=$1/vmlinuz
		[[ -e $IMAGE ]] || IMAGE=${1%/lib/modules/*}/boot/vmlinuz-$RELEASE
		[[ -e $IMAGE ]] || IMAGE=${1%/usr/lib/modules/*}/boot/vmlinuz-$RELEASE
	fi
	SERIES=$(grep -oE '^[0-9]+\.[0-9]+' <<<"$RELEASE") && [[ -r $IMAGE && -d $MODULES ]]
}

own_modules() {
	find "$MODULES/" -type f -regex '.*\.ko\(\.\(gz\|xz\|zst\)\)?' -printf "$1"
}

# copy_own_kernel DIR
copy_own_kernel() {
	local modules=$PWD/usr/lib/modules/$RELEASE

	mkdir -p boot "$modules/kernel"
	ln -s usr/lib lib
	cp "$IMAGE" "boot/vmlinuz-$RELEASE"
	own_modules '%P\0' | env -C "$MODULES" xargs -0r cp --parents -t "$modules/kernel"
	cp "$1"/modules.{builtin*,order} "$modules"
	depmod -b . "$RELEASE"
}

# have_own_kernel DIR: as have_kernel, and sets SERIES too.
have_own_kernel() {
	local module lacks=''

	read_own_kernel "$1"
	KERNEL_ROOT=$CACHE/own-$RELEASE-$({ cat "$IMAGE" && own_modules '%p %s %T@\n'; } | cksum | tr ' ' -)
	cached "$KERNEL_ROOT" copy_own_kernel "$1"
	# EL has no 9P.
	if ! guest_modprobe -qa "${SHARE_MODULES[@]}" >/dev/null; then
		SHARE_MODULES=(virtiofs)
		guest_modprobe -q virtiofs >/dev/null || lacks+=" CONFIG_VIRTIO_FS"
		have_program virtiofsd
	fi
	for module in virtio_pci:VIRTIO_PCI virtio_net:VIRTIO_NET \
		overlay:OVERLAY_FS dummy:DUMMY rdma_rxe:RDMA_RXE rdma_ucm:INFINIBAND_USER_ACCESS; do
		guest_modprobe -q "${module%:*}" >/dev/null || lacks+=" CONFIG_${module#*:}"
	done
	[[ -z $lacks ]] && return
	printf 'fail a guest needs what this kernel lacks:%s\nend\n' "$lacks" >&3
	exit 1
}

# guest_modprobe ARGUMENT...: prints what a guest's modprobe would do.
guest_modprobe() {
	modprobe -C /dev/null -d "$KERNEL_ROOT" -S "$RELEASE" --show-depends "$@"
}

# have_patched_module: builds our ib_cm.ko for the guests' kernel, unless one was given.
have_patched_module() {
	if [[ ${VM_MODULE-} ]]; then
		decompress "$VM_MODULE" >"$WORK/ib_cm.ko"
		return
	fi
	[[ ${VM_KERNEL-} || -f /usr/src/linux-source-$SERIES.tar.xz ]] ||
		skip "linux-source-$SERIES is not installed"
	mkdir -p build/module
	{
		flock 9
		MAKEFLAGS='' make -s module ALLOW_OLD_SOURCE=1 KDIR="$KDIR" O="build/module/$RELEASE"
		cp "build/module/$RELEASE/ib_cm.ko" "$WORK/"
	} 9>"build/module/$RELEASE.lock"
}

decompress() {
	case $1 in
	*.gz) gzip -dc "$1" ;;
	*.zst) zstd -dc "$1" ;;
	*) xz -dcf "$1" ;;
	esac
}

# build_module DIR [MAKE ARGUMENT]...: builds a copy of DIR, which has a Kbuild,
# for the guests' kernel. A guest finds the result in $WORK/<DIR's last name>.
build_module() {
	local copy=$WORK/${1##*/}

	[[ $1 -ef $copy ]] || cp -rL "$1" "$copy"
	MAKEFLAGS='' make -s -C "$KDIR" M="$copy" CONFIG_DEBUG_INFO_BTF_MODULES= "${@:2}" modules
}

# make_initramfs FILE: busybox, lib/init and what it takes to mount the host's directories.
make_initramfs() {
	local root=$WORK/initramfs module n=10

	mkdir -p "$root"/{bin,modules}
	cp "${SYSTEM-}$(command -v busybox)" "$root/bin/"
	cp tests/vm/lib/init "$root/"
	printf '%s\n' "$PWD" "$CACHE" "$WORK" "$KERNEL_ROOT" "$TEST" "${SHARE_MODULES[0]}" \
		>"$root/paths"
	while read -r module; do
		n=$((n + 1))
		decompress "$module" >"$root/modules/$n.ko"
	done < <(guest_modprobe -a virtio_pci "${SHARE_MODULES[@]}" overlay |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }')
	(cd "$root" && find . | busybox cpio -o -H newc 2>/dev/null) >"$1"
	rm -r "$root"
}
