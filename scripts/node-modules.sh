# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
# The RDMA modules that a kernel has, in the node or image $root, for the kernel $release.

PATH=$PATH:/usr/sbin:/sbin

# real FILE: a link in a node image is meant from that image's root.
real() {
	local target

	target=$(readlink "$1") && [[ $target == /* ]] && echo "$root$target" || echo "$1"
}

# module_file NAME: the vendor's if there is one, else the kernel's; never the copy of our packages.
module_file() {
	local file

	while read -r file; do
		[[ ! -e $(real "$file") ]] || break
	done < <(find "$root/lib/modules/$release"/{updates,extra,weak-updates,kernel} \
		-path '*/updates/ib-cm' -prune -o -regex ".*/$1\.ko\(\.\(gz\|xz\|zst\)\)?" -print 2>/dev/null)
	[[ $file ]] && echo "$file"
}

# stock_module: the ib_cm that came with the kernel's or the vendor's ib_core.
stock_module() {
	local core file

	core=$(module_file ib_core) || return
	for file in "${core%/*}"/ib_cm.ko{,.gz,.xz,.zst}; do
		[[ -e $(real "$file") ]] && real "$file" && return
	done
	return 1
}

# stock_id: what changes with the source of that ib_cm, and with each release of OFED or DOCA.
stock_id() {
	local file id driver

	file=$(stock_module) || return
	id=$(modinfo -F srcversion "$file")
	driver=$(module_file mlx5_core) && driver=$(modinfo -F version "$(real "$driver")")
	echo "${id:-$(sha256sum <"$file" | cut -c 1-24)}${driver:+/$driver}"
}

is_ours() {
	[[ $(modinfo -F parm "$1") == *auto_mra:* ]]
}

# imports FILE: the name and CRC of each symbol that a module needs.
imports() {
	modprobe --dump-modversions "$(real "$1")" 2>/dev/null | awk '{ print $2, $1 }' || true
}

# is_older VERSION OTHER
is_older() {
	! printf '%s\n' "$2" "$1" | sort -CV
}

# allows_old_source: whether the administrator has said that an older cm.c will do.
allows_old_source() (
	# shellcheck source=/dev/null
	[[ ${ALLOW_OLD_SOURCE-} || ! -e $root/etc/default/ib-cm ]] || . "$root/etc/default/ib-cm"
	[[ ${ALLOW_OLD_SOURCE-} == 1 ]]
)

# record_refusal [REASON]: why this kernel keeps its own ib_cm, for cmstat check and the journal.
record_refusal() {
	local file=$root/var/lib/ib-cm/refused/$release

	if (($#)); then
		mkdir -p "${file%/*}" && echo "$1" >"$file"
		logger -t ib_cm -p daemon.warning "Linux $release keeps its own ib_cm: $1" || true
	else
		rm -f "$file"
		rmdir "${file%/*}" "${file%/*/*}" || true
	fi 2>/dev/null
}
