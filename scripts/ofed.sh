# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2034,SC2154
# MLNX_OFED and DOCA replace the kernel's whole RDMA stack. On their nodes ib_cm is built
# from their cm.c, against the headers and symbols that they install for other modules.
# All here needs read_kernel of target-kernel.sh first.

# foreign_core: prints the file of an ib_core that takes the place of the kernel's own, if any.
foreign_core() {
	find "$root"{,/usr}"/lib/modules/$release"/{updates,extra,weak-updates} \
		\( -name 'ib_core.ko*' -o -name 'mlx_compat.ko*' \) -print -quit 2>/dev/null || true
}

require_ofed() {
	[[ $(foreign_core) ]] || die "Linux $release has no modules of MLNX_OFED or DOCA"
}

# ofed_tag: for a package's version, so that each of their builds has its own.
ofed_tag() {
	stock_id | sha256sum | cut -c 1-8
}

# find_ofed: prints the directory of OFED's headers, or nothing if the kernel has its own stack.
find_ofed() {
	local module built_for=$release found

	module=$(foreign_core)
	[[ $module ]] || return 0
	# weak-modules links to the modules of the kernel that OFED was built for.
	[[ ! $(readlink "$module") =~ /lib/modules/([^/]+)/ ]] || built_for=${BASH_REMATCH[1]}
	for found in "$root"/usr/src/ofa_kernel{-dkms,}/*/"$built_for"; do
		[[ -d $found ]] && echo "$found" && return
	done
	die "$module replaces the kernel's RDMA stack, and /usr/src/ofa_kernel has no headers for it." \
		"If it is MLNX_OFED's or DOCA's, install mlnx-ofa_kernel-devel or set OFED to their" \
		"directory. No other stack is supported"
}

check_ofed() {
	local file

	for file in Module.symvers compat_version compat/config.h include/linux/compat-2.6.h; do
		[[ -f $1/$file ]] ||
			die "OFED $1 lacks $file: it must be a directory such as /usr/src/ofa_kernel/ARCH/RELEASE"
	done
}

# find_ofed_source OFED: prints the KSRC that those headers came from.
find_ofed_source() {
	local found

	for found in "$1" {"$root",}/usr/src/{ofa_kernel-*/source,mlnx-of{a_,ed-}kernel-*}; do
		[[ -f $found/$CORE/cm.c ]] && cmp -s {"$1","$found"}/compat_version &&
			echo "$found" && return
	done
	die "no source of the OFED in $1. Set KSRC to it, or get it as root from NVIDIA's repository with:" \
		$'\n'"  dnf install mlnx-ofa_kernel-source    # on Debian and Ubuntu, mlnx-ofed-kernel-dkms"
}

# match_ofed_source TREE NAME OFED
match_ofed_source() {
	cmp -s {"$1","$3"}/compat_version ||
		die "KSRC $2 is not the source of the OFED in $3: their files compat_version differ"
}

# apply_backports TREE: what OFED's ./configure does to the files of the CM.
apply_backports() {
	local backport

	[[ ! -e $1/backports_applied ]] || return 0
	while read -r backport; do
		patch -d "$1" -s -f -p1 -l --no-backup-if-mismatch -r - <"$backport" >&2 ||
			die "OFED's own ${backport##*/} does not apply to its source"
	done < <(grep -rlE "^\+\+\+ b/$CORE/(cm[._]|[^/]*\.h)" "$1/backports" | sort)
	touch "$1/backports_applied"
}

# ofed_kbuild OFED: for Kbuild. Their headers wrap the kernel's, so they must come first.
ofed_kbuild() {
	cat <<-END
		LINUXINCLUDE := -D__OFED_BUILD__ -include $kdir/include/generated/autoconf.h \\
			-include linux/kconfig.h -include $1/include/linux/compat-2.6.h \\
			-I$1/include -I$1/include/uapi \$(LINUXINCLUDE)
	END
}
