# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2034
# Debian's packages, downloaded and unpacked into the user's cache and never installed.

CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache}/cmstorm

# cached DIR COMMAND...: fills DIR by running COMMAND in it, unless that is done.
# The stamp comes last, so an interrupted attempt is thrown away by the next.
cached() {
	local dir=$1

	shift
	mkdir -p "${dir%/*}"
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

# debian_mirror: where this system gets Debian's main archive. Fails if it does not.
debian_mirror() {
	# shellcheck disable=SC2016 # apt expands it
	apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Component: main' 2>/dev/null |
		awk 'NR == 1 { print } END { exit !NR }'
}

# private_apt SETTING...: reads the lists of packages into the current directory, whose apt.conf
# then serves as APT_CONFIG.
private_apt() {
	mkdir -p lists/partial
	printf '%s\n' "Dir::State \"$PWD\";" 'Dir::State::status "/dev/null";' "Dir::Cache \"$PWD\";" "$@" \
		>apt.conf
	# The system's hooks would act on the system.
	printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >no-hooks.conf
	APT_CONFIG=$PWD/apt.conf apt-get -qq -c no-hooks.conf -o APT::Sandbox::User="$(id -un)" \
		--error-on=any update >&2
}

# download PACKAGE...: into the current directory.
download() {
	apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@"
}

# package_field PACKAGE FIELD, of the version that apt would install.
package_field() {
	apt-cache show --no-all-versions "$1" 2>/dev/null | sed -n "s/^$2: //p"
}

# unpack PACKAGE...: into the current directory, which gets a merged /usr.
unpack() {
	local deb unused

	download "$@"
	# No guest has such hardware, and depmod would read it all.
	unused=(sound drivers/{gpu,media,iio,staging,usb,hid,input,comedi,hwmon,platform})
	unused+=(drivers/net/{wireless,ethernet,usb,can} fs/{xfs,btrfs})
	mkdir -p usr/lib
	ln -sfn usr/lib lib
	for deb in *.deb; do
		dpkg-deb --fsys-tarfile "$deb" |
			tar -x --keep-directory-symlink "${unused[@]/#/--exclude=modules/*/kernel/}"
		rm "$deb"
	done
}

# parts_of PACKAGE PATTERN: PACKAGE, and those of its dependencies that match.
parts_of() {
	echo "$1"
	package_field "$1" Depends | grep -oE "$2" || true
}

# unpack_headers RELEASE: makes usr/src/linux-headers-RELEASE a KDIR.
unpack_headers() {
	local packages

	mapfile -t packages < <(parts_of "linux-headers-$1" 'linux-(headers|kbuild|base)-[^ ,]+')
	# kbuild's programs run on this system, whatever the kernel is for.
	mapfile -t packages < <(printf '%s\n' "${packages[@]}" | sed "/kbuild/s/\$/:$(dpkg --print-architecture)/")
	unpack "${packages[@]}"
	sed -i "s|\([ =]\)/usr/src/|\1$PWD/usr/src/|" "usr/src/linux-headers-$1/Makefile"
}

# unpack_image RELEASE: boot/vmlinuz-RELEASE and lib/modules/RELEASE.
unpack_image() {
	local packages

	mapfile -t packages < <(parts_of "linux-image-$1" 'linux-(binary|modules|base)-[^ ,]+')
	unpack "${packages[@]}"
	# Since Linux 7 the image lies among the modules, and installing copies it.
	mkdir -p boot
	[[ -e boot/vmlinuz-$1 ]] || ln "lib/modules/$1/vmlinuz" "boot/vmlinuz-$1"
	PATH=$PATH:/usr/sbin depmod -b . "$1"
}
