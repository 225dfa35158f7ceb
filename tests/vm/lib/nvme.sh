# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2034
# An NVMe over RDMA target and its host in one guest. For a test to source.

# shellcheck source=tests/vm/lib/cmstat.sh
. tests/vm/lib/cmstat.sh

# export_subsystems N: each has one namespace, on null_blk.
export_subsystems() {
	local n names=()

	modprobe -a configfs null_blk nvmet_rdma nvme_rdma
	mountpoint -q /sys/kernel/config || mount -t configfs none /sys/kernel/config
	cd /sys/kernel/config/nvmet || return
	for ((n = 1; n <= $1; n++)); do
		names+=("$PWD/subsystems/nqn.2014-08.org.example:$n")
	done
	mkdir ports/1 "${names[@]}" "${names[@]/%//namespaces/1}"
	for n in "${names[@]}"; do
		echo 1 >"$n/attr_allow_any_host"
		echo /dev/nullb0 >"$n/namespaces/1/device_path"
		echo 1 >"$n/namespaces/1/enable"
	done
	echo rdma >ports/1/addr_trtype
	echo ipv4 >ports/1/addr_adrfam
	echo "$ADDRESS" >ports/1/addr_traddr
	echo 4420 >ports/1/addr_trsvcid
	ln -s "${names[@]}" ports/1/subsystems/
}

# connect_subsystems N OPTION...: prints how many connected before one failed.
connect_subsystems() {
	local n

	# An emulated guest cannot keep up with a keep-alive every 5 s on each.
	for ((n = 0; n < $1; n++)); do
		nvme connect -t rdma -a "$ADDRESS" -s 4420 -n "nqn.2014-08.org.example:$((n + 1))" \
			--keep-alive-tmo=3600 "${@:2}" >&2 || break
	done
	echo $n
}

regions_in_use() {
	rdma resource show rxe0 | grep -oP ' mr \K\d+'
}

# plan FILTER OPTION...: on the host; the status of cmstat nvme in guest a, and part of its JSON.
plan() {
	local status=0

	on a cmstat nvme --json "${@:2}" >"$WORK/plan.json" || status=$?
	echo "$status $(jq -r "$1" "$WORK/plan.json")"
}
