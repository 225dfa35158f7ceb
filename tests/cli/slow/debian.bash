# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# A bare Debian in a directory, from debootstrap and this system's own mirror.

unset MAKEFLAGS MAKELEVEL KSRC
# shellcheck source=scripts/cache.sh
. scripts/cache.sh

bootstrap() {
	debootstrap --variant=minbase "$1" root "$(debian_mirror)" >log || { tail log && return 1; }
	rm root/var/cache/apt/archives/*.deb
}

# bare_debian SUITE: sets SYSTEM to a new one, with make and this checkout in /src.
bare_debian() {
	((EUID == 0)) || skip "debootstrap needs root"
	PATH=$PATH:/usr/sbin
	command -v debootstrap >/dev/null || skip "debootstrap is not installed"
	debian_mirror >/dev/null || skip "apt knows no Debian mirror"
	unshare -m true || skip "mount namespaces are not allowed here"

	cached "$CACHE_HOME/debian/$1" bootstrap "$1"
	SYSTEM=$BATS_FILE_TMPDIR/$1
	cp -a "$CACHE_HOME/debian/$1/root" "$SYSTEM"
	cp -L /etc/{resolv.conf,hosts} "$SYSTEM/etc"
	apt-config dump | grep -i '^Acquire::.*proxy' >"$SYSTEM/etc/apt/apt.conf.d/proxy" || true
	echo force-unsafe-io >"$SYSTEM/etc/dpkg/dpkg.cfg.d/no-sync"
	mkdir -p "$SYSTEM/src" "$SYSTEM$CACHE_HOME"
	tar -c --exclude=./{build,.git} . | tar -C "$SYSTEM/src" -x
	# bookworm has its newer kernels in the archive of security updates.
	# shellcheck disable=SC2016 # apt expands it
	apt-get indextargets --format "deb \$(REPO_URI) $1-security main" 'Label: Debian-Security' |
		sort -u >>"$SYSTEM/etc/apt/sources.list"
	inside apt-get -qq update
	inside apt-get -qq install make >/dev/null
}

# inside COMMAND...: runs it in /src of SYSTEM. Its mounts and processes end with it.
# It shares our cache, where a kernel is found only if source and compiler are the same.
# Not chroot, under which cmstorm could make no user namespace.
inside() {
	# shellcheck disable=SC2016
	env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin HOME=/root DEBIAN_FRONTEND=noninteractive \
		XDG_CACHE_HOME="${CACHE_HOME%/*}" ${http_proxy:+"http_proxy=$http_proxy"} \
		unshare --mount --pid --fork --kill-child sh -ec '
		mount --bind "$1" "$1"
		cd "$1"
		mount -t proc proc proc
		mount --rbind /dev dev
		mount --bind "$2" ".$2"
		pivot_root . mnt
		umount -l /mnt
		cd /src
		shift 2
		"$@"' - "$SYSTEM" "$CACHE_HOME" "$@"
}
