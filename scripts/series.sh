# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2034
# Turns a hook into a whole change to a kernel tree: its hunks for cm.c and the Makefile,
# the sources of the objects that it adds there, the other files that its "Files:" line
# names, and their lines in Kconfig and index.rst.

# shellcheck source=scripts/kernel-source.sh
. "$(dirname "${BASH_SOURCE[0]}")/kernel-source.sh"

HOOKS=("$TOP/$CORE"/hooks/[0-9]*.patch)
KCONFIG=drivers/infiniband/Kconfig
INDEX=Documentation/infiniband/index.rst

# open_scratch KSRC: copies the files that the series changes into $scratch.
open_scratch() {
	scratch=$(mktemp -d)
	trap 'rm -rf "$scratch"' EXIT
	copy_source "$1" "$scratch" Makefile "$CORE"/{cm.c,Makefile} "$KCONFIG" "$INDEX" compat_version
	check_source "$scratch" "$1"
}

# MLNX_OFED and DOCA are built without Kconfig, and have no index of their documentation.
is_ofed() {
	[[ -e $scratch/compat_version ]]
}

# Whether the cm.c in $scratch is older than the one that our files are written for.
needs_compat() {
	! grep -q '^#define CM_MRA_SETTING' "$scratch/$CORE/cm.c" ||
		! "$TOP/scripts/stage-module" --probe "$scratch/$CORE/cm.c" | grep -q CM_HAVE_WQ_PERCPU
}

# allocate_as_kernel FILE: where cm.c uses kzalloc_obj(), checkpatch asks it of ours too.
allocate_as_kernel() {
	grep -q 'kzalloc_obj(' "$scratch/$CORE/cm.c" || return 0
	sed -Ei 's/\b(k[mz]alloc)\(sizeof\((\*\w+)\)/\1_obj(\2/; s/(alloc_obj\(\*\w+), GFP_KERNEL\)/\1)/' \
		"$scratch/$1"
}

# insert FILE before|after PATTERN TEXT: at the first line that matches.
insert() {
	TEXT=$4 awk -v side="$2" -v pattern="$3" '
		found || $0 !~ pattern { print; next }
		{ found = 1; print side == "after" ? $0 "\n" ENVIRON["TEXT"] : ENVIRON["TEXT"] "\n" $0 }
		END { exit !found }' "$scratch/$1" >"$scratch/new" ||
		die "the kernel's $1 has no line like \"$3\", so it is not supported"
	mv "$scratch/new" "$scratch/$1"
}

# A parameter comes with the first patch that reads it.
list_parameters() {
	local defs=include/rdma/cm_param_defs.h used

	used=$(grep -ohP 'cm_param_read\(CM_PARAM_\K\w+' "$scratch/$CORE"/cm_*.[ch] | paste -sd '|' || true)
	[[ ! -e $scratch/$CORE/cm_service.c ]] || used+='|FAILOVER_SERVICES'
	grep -P "^(?!CM_PARAM)|^CM_PARAM[(](${used#|})," "$TOP/$defs" >"$scratch/$defs"
}

# apply_hook HOOK, to $scratch.
apply_hook() {
	local side=before file files

	if grep -q '^--- a/' "$1"; then
		patch -d "$scratch" -s -f -p1 -F0 --no-backup-if-mismatch -r - <"$1" >&2 ||
			die "the kernel's cm.c or its Makefile does not take ${1##*/}, so it is not supported"
	fi

	# These come with the first patch that needs them, so that each one builds and is safe.
	if [[ $1 == *-deliver.patch ]] && needs_compat; then
		"$TOP/scripts/stage-module" --probe "$scratch/$CORE/cm.c" >"$scratch/$CORE/cm_probed.h"
		apply_hook "$TOP/$CORE/hooks/compat.patch"
	fi
	if [[ $1 == *-mra.patch ]] && "$TOP/scripts/stage-module" --lacks-lock "$scratch/$CORE/cm.c"; then
		apply_hook "$TOP/$CORE/hooks/remote-id-lock.patch"
	fi

	# The timeouts go on the far side of a line that both halves of the series
	# have, so that neither half is in the context of the other's hunks.
	[[ $1 != *-timeouts.patch ]] || side=after
	read -ra files <<<"$(sed -n 's/^Files://p' "$1")"
	while read -r file; do
		files+=("$CORE/$file.c")
	done < <(grep '^+ib_cm-y' "$1" | grep -oP '\w+(?=\.o)')
	for file in "${files[@]}"; do
		if [[ $file == Kconfig ]] && is_ofed; then
			grep DCONFIG_ "$TOP/$CORE/Kbuild" >>"$scratch/$CORE/Makefile"
			continue
		elif [[ $file == Kconfig ]]; then
			insert "$KCONFIG" before '^config INFINIBAND_VIRT_DMA' "$(sed 1d "$TOP/Kconfig")"$'\n'
			continue
		fi
		install -D -m 644 "$TOP/$file" "$scratch/$file"
		[[ $file != *.[ch] ]] || allocate_as_kernel "$file"
		[[ $file != *.rst ]] || is_ofed ||
			insert "$INDEX" "$side" '^   core_locking' "   $(basename "$file" .rst)"
	done
	[[ ! -e $scratch/$CORE/cm_param.c ]] || list_parameters
}
