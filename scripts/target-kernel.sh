# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2034
# The kernel that a module is built for: what it is, and where its source lies.

# shellcheck source=scripts/kernel-source.sh
. "$(dirname "${BASH_SOURCE[0]}")/kernel-source.sh"
# shellcheck source=scripts/node-modules.sh
. "$(dirname "${BASH_SOURCE[0]}")/node-modules.sh"

# defined NAME: its value in the headers that the kernel's build wrote.
defined() {
	awk -v name="$1" '$1 == "#define" && $2 == name { gsub(/"/, "", $3); print $3; exit }' \
		"$kdir"/include/generated/{utsrelease,uapi/linux/version,autoconf}.h
}

configured() {
	[[ $(defined "CONFIG_$1") == 1 ]]
}

# read_kernel KDIR: refuses a kernel whose ib_cm no module can replace, and sets
#   kdir
#   release   as "uname -r" gives it
#   version   such as 6.1.195, which a release such as 6.1.0-59 hides
#   el        such as 9.6, on Enterprise Linux
#   root      the node image that KDIR lies in; empty for this system
#   cross     the prefix of the compiler, if the kernel is for arm64 and this system is not
read_kernel() {
	local file code point

	kdir=${1%/}
	[[ -d $kdir ]] ||
		die "KDIR $kdir does not exist: install the kernel's headers, or set KDIR to them"
	[[ ! -e $kdir/ofed_scripts ]] ||
		die "KDIR $kdir belongs to MLNX_OFED or DOCA: give it as OFED, and the kernel's headers as KDIR"
	for file in autoconf utsrelease uapi/linux/version; do
		[[ -f $kdir/include/generated/$file.h ]] ||
			die "KDIR $kdir is not a prepared kernel tree: run \"make modules_prepare\" in it"
	done
	release=$(defined UTS_RELEASE)
	code=$(defined LINUX_VERSION_CODE) point=$(defined LINUX_VERSION_SUBLEVEL)
	version=$((code >> 16)).$((code >> 8 & 255)).${point:-$((code & 255))}
	el=$(defined RHEL_MAJOR)
	el=${el:+$el.$(defined RHEL_MINOR)}
	case $kdir in
	*/usr/src/*) root=${kdir%/usr/src/*} ;;
	*/usr/lib/modules/*) root=${kdir%/usr/lib/modules/*} ;;
	*/lib/modules/*) root=${kdir%/lib/modules/*} ;;
	*) root= ;;
	esac
	cross=''
	! configured ARM64 || [[ $(uname -m) == aarch64 ]] || cross=${CROSS_COMPILE:-aarch64-linux-gnu-}

	! configured INFINIBAND ||
		die "Linux $release has ib_cm built in, so no module can replace it; use \"make apply\""
	configured INFINIBAND_MODULE ||
		die "Linux $release has no RDMA stack: it needs CONFIG_INFINIBAND=m"
}

# What all kernels of one minor release of EL begin with, such as 5.14.0-570.
minor_release() {
	grep -oE '^[^-]*(-[0-9]+)?' <<<"$release"
}

# package_version FILE: of the Debian package that owns it, if any.
package_version() {
	local admin=/var/lib/dpkg file package

	file=$(realpath "$1")
	[[ -z $root || $file != "$root"/* ]] || admin=$root$admin file=${file#"$root"}
	package=$(dpkg-query --admindir "$admin" -S "$file" 2>/dev/null) || return 0
	dpkg-query --admindir "$admin" -W -f '${source:Version}' "${package%%[:,]*}"
}

# kernel_build: what tells the vendor's builds of one version apart, such as 570.32.1 or 6.8.0-59.61.
kernel_build() {
	if [[ $el ]]; then
		defined RHEL_RELEASE
	elif [[ $(defined CONFIG_VERSION_SIGNATURE) == Ubuntu ]]; then
		sed -En 's/.* CONFIG_VERSION_SIGNATURE "Ubuntu ([^ -]+-[^ -]+)-.*/\1/p' \
			"$kdir/include/generated/autoconf.h"
	else
		package_version "$kdir/include/generated/utsrelease.h"
	fi
}

# source_build KSRC [ITS TREE]: the same of a source, or nothing if that does not say.
source_build() {
	local tree=${2-$1}

	if [[ $el ]]; then
		cat "$tree"/Makefile* | sed -n 's/^RHEL_RELEASE = //p'
	elif [[ -f $tree/debian/changelog ]]; then
		sed -En '1s/.*\((.*)\).*/\1/p' "$tree/debian/changelog"
	else
		package_version "$1"
	fi
}

newest_first() {
	local ksrc

	while read -r ksrc; do
		[[ ! -e $ksrc ]] || printf '%s\t%s\n' "$(source_build "$ksrc")" "$ksrc"
	done | sort -srV -t $'\t' -k 1,1 | cut -f 2
}

# sources_in DIR: where packages and their tools leave this kernel's source, the best first.
sources_in() {
	local series=${version%.*}

	if [[ $el ]]; then
		echo "$1/kernel-${release%.*}.src.rpm"
		compgen -G "$1/kernel-$(minor_release).*src.rpm" | sort -rV
	elif [[ $(defined CONFIG_VERSION_SIGNATURE) == Ubuntu ]]; then
		# From "apt-get source", which alone has that of an HWE kernel.
		{
			compgen -G "$1/linux-*$series.0/$CORE/cm.c" | sed "s|/$CORE/cm.c\$||"
			echo "$1/linux-source-$series.0.tar.bz2"
		} | newest_first
	else
		echo "$1/linux-source-$series.tar.xz"
	fi
}

# The command that puts this kernel's source where find_source looks.
source_command() {
	if [[ $el ]]; then
		echo "dnf download --source --destdir /usr/src kernel-${release%.*}"
		echo "  # Rocky and AlmaLinux move an earlier minor release to their vault. Then download"
		echo "  # kernel-${release%.*}.src.rpm from $el/BaseOS there, into /usr/src."
	elif grep -q ' CONFIG_VERSION_SIGNATURE "Ubuntu [^ ]*~' "$kdir/include/generated/autoconf.h"; then
		# An HWE kernel, such as 6.8.0-59.61~22.04.1. apt needs a deb-src line for this.
		echo "cd /usr/src && apt-get source linux-headers-$release"
	elif [[ $(defined CONFIG_VERSION_SIGNATURE) == Ubuntu ]]; then
		echo "apt-get install linux-source-${version%.*}.0"
	else
		echo "apt-get install linux-source-${version%.*}"
	fi
}

# find_source: prints the KSRC that this system has, or says how to get one.
find_source() {
	local found

	for found in "$kdir" "$kdir/source"; do
		[[ -f $found/$CORE/cm.c ]] && echo "$found" && return
	done
	while read -r found; do
		[[ -e $found ]] && echo "$found" && return
	done < <(
		sources_in "$root/usr/src" || true
		sources_in /usr/src || true
	)
	die "no source of Linux $release. Set KSRC to a tree, a tarball or a source RPM," \
		"or get it as root with:"$'\n'"  $(source_command)"
}

# check_age KSRC ITS_VERSION KERNEL_VERSION
check_age() {
	[[ $2 && $3 ]] && is_older "$2" "$3" && ! allows_old_source || return 0
	die "KSRC $1 is $2, and older than the kernel's $3, so its cm.c may undo security fixes." \
		"If you have checked that it does not, set ALLOW_OLD_SOURCE=1, for DKMS in" \
		"/etc/default/ib-cm. Else get the kernel's own source as root with:"$'\n'"  $(source_command)"
}

# match_source TREE NAME: refuses the source of another kernel, whose cm.c may well compile.
match_source() {
	local own own_el

	own=$(source_version "$1")
	own_el=$(cat "$1"/Makefile* | awk '/^RHEL_(MAJOR|MINOR) = [0-9]/ { printf "%s%d", n++ ? "." : "", $3 }')
	[[ ${own%.*} == "${version%.*}" ]] ||
		die "KSRC $2 is Linux $own, but KDIR is $version: they must be of one series"
	[[ $own_el == "$el" ]] ||
		die "KSRC $2 is ${own_el:+EL }${own_el:-not EL}, but KDIR is ${el:+EL }${el:-not EL}:" \
			"they must be of one minor release"
	check_age "$2" "$own" "$version"
	check_age "$2" "$(source_build "$2" "$1")" "$(kernel_build)"
	[[ $own == "$version" ]] ||
		say "note: the source is Linux $own and the kernel $version;" \
			"the module will have the cm.c of $own"
}
