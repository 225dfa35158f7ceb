# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2034
# Turns a hook into a whole change to a kernel tree: its hunks for cm.c and the Makefile,
# the sources of the objects that it adds there, the other files that its "Files:" line
# names, and their lines in Kconfig and index.rst. Several hooks can build up one file: a
# function or structure that an "Adds:" line names is left out until that hook.

# shellcheck source=scripts/kernel-source.sh
. "$(dirname "${BASH_SOURCE[0]}")/kernel-source.sh"

HOOKS=("$TOP/$CORE"/hooks/[0-9]*.patch)
SHIPPED=()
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
		! "$TOP/scripts/stage-module" --probe "$scratch/$CORE/cm.c" | grep CM_HAVE_WQ_PERCPU >/dev/null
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

# leave_out FILE NAME...: prints FILE, but for the paragraphs that define those names, and their prototypes.
leave_out() {
	awk -v names="(^|[^a-zA-Z_])($(IFS='|' && echo "${*:2}"))( \\{| [0-9]|[(,])" '
		function flush() { if (!unwanted && text != "") printf "%s%s", seen++ ? "\n" : "", text
				   text = ""; unwanted = begun = 0 }
		/^$/ && !in_body { flush(); next }
		/^\{/ { in_body = 1 }
		/^\}/ { in_body = 0 }
		!in_body && /^[a-z].*\(/ && $0 ~ names && FILENAME ~ /listener\.h$/ && !/inline/ { skip = 1 }
		skip { skip = !/;$/; next }
		!begun && /^[a-z_#]/ { begun = 1; unwanted = $0 ~ names }
		{ text = text $0 "\n" }
		END { flush() }' "$1"
}

# ship HOOK: puts our files into $scratch, without what the "Adds:" lines of later hooks name.
ship() {
	local later=() names hook file

	for hook in "${HOOKS[@]}"; do
		[[ $hook > $1 ]] || continue
		read -ra names <<<"$(sed -n 's/^Adds://p' "$hook")"
		later+=("${names[@]}")
	done
	for file in "${SHIPPED[@]}"; do
		install -D -m 644 "$TOP/$file" "$scratch/$file"
		[[ $file == "$CORE"/* ]] || continue
		((!${#later[@]})) || leave_out "$TOP/$file" "${later[@]}" >"$scratch/$file"
		allocate_as_kernel "$file"
	done
	[[ ! -e $scratch/$CORE/cm_param.c ]] || list_parameters
}

# A parameter comes with the first patch that reads it.
list_parameters() {
	local defs=include/rdma/cm_param_defs.h used

	used=$(grep -ohP 'cm_param_read\(CM_PARAM_\K\w+' "$scratch/$CORE"/cm_*.[ch] | paste -sd '|' || true)
	[[ ! -e $scratch/$CORE/cm_service.c ]] || used+='|FAILOVER_SERVICES'
	grep -P "^(?!CM_PARAM)|^CM_PARAM[(](${used#|})," "$TOP/$defs" >"$scratch/$defs"
}

# is_needed HOOK: newer kernels have one of the fixes.
is_needed() {
	[[ $1 != *-remote-id-lock.patch ]] || "$TOP/scripts/stage-module" --lacks-lock "$scratch/$CORE/cm.c"
}

# add_hook HOOK: its hunks, and its files' names.
add_hook() {
	local file files

	if grep -q '^--- a/' "$1"; then
		patch -d "$scratch" -s -f -p1 -F0 --no-backup-if-mismatch -r - <"$1" >&2 ||
			die "the kernel's cm.c or its Makefile does not take ${1##*/}, so it is not supported"
	fi
	read -ra files <<<"$(sed -n 's/^Files://p' "$1")"
	while read -r file; do
		files+=("$CORE/$file.c")
	done < <(grep '^+ib_cm-y' "$1" | grep -oP '\w+(?=\.o)')
	for file in "${files[@]}"; do
		if [[ $file != Kconfig ]]; then
			SHIPPED+=("$file")
		elif is_ofed; then
			grep DCONFIG_ "$TOP/$CORE/Kbuild" >>"$scratch/$CORE/Makefile"
		else
			insert "$KCONFIG" before '^config INFINIBAND_VIRT_DMA' "$(sed 1d "$TOP/Kconfig")"$'\n'
		fi
		[[ $file != *.rst ]] || is_ofed ||
			insert "$INDEX" before '^   core_locking' "   $(basename "$file" .rst)"
	done
}

# apply_hook HOOK, to $scratch.
apply_hook() {
	add_hook "$1"
	# This comes with the first patch that needs it, so that each one builds.
	if [[ $1 == *-deliver.patch ]] && needs_compat; then
		"$TOP/scripts/stage-module" --probe "$scratch/$CORE/cm.c" >"$scratch/$CORE/cm_probed.h"
		add_hook "$TOP/$CORE/hooks/compat.patch"
	fi
	ship "$1"
}

# export_tree DIR: copies $scratch, with the code of each cm_*_hooks.h in its place in cm.c.
export_tree() {
	mkdir -p "$1"
	tar -C "$scratch" -c --exclude='cm_*_hooks.h' --exclude=./tree . | tar -C "$1" -x
	awk -F '"' -v core="$scratch/$CORE/" '
		$2 !~ /^cm_[a-z]+_hooks\.h$/ { print; inlined = 0; next }
		inlined++ { print "" }
		{ while ((getline line <(core $2)) > 0) if (line !~ /SPDX|private types of cm\.c/) print line }
	' "$scratch/$CORE/cm.c" >"$1/$CORE/cm.c"
}
