# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=sh
# Also part of an RPM's scriptlets, so it must have no percent sign.

# rebuild_initramfs RELEASE: one with ib_cm would load that, whatever is on the disk.
# dracut gets the arguments that the image was built with, and only a finished image replaces it.
rebuild_initramfs() {
	for image in "/boot/initramfs-$1.img" "/boot/initrd.img-$1"; do
		[ -f "$image" ] || continue
		files=$(lsinitrd "$image" 2>/dev/null || lsinitramfs "$image" 2>/dev/null) || :
		case $files in
		*/ib_cm.ko*) ;;
		*) continue ;;
		esac
		case $files in
		*lib/dracut/build-parameter.txt*)
			advice="dracut --force --rebuild $image --kver $1"
			dracut --force --rebuild "$image" "$image.new" "$1" && sync "$image.new" &&
				mv -f "$image.new" "$image" && continue
			rm -f "$image.new"
			;;
		*)
			advice="update-initramfs -u -k $1"
			$advice && continue
			;;
		esac
		echo "ib_cm: $image keeps the module that it had. Once the cause is gone, run: $advice" >&2
	done
}
