# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# The guests a and b, or a to d, as a cluster on which mpirun starts jobs. For a test to source.

# hwloc's plugins look for GPUs and the like, which takes each process seconds here.
export HWLOC_PLUGINS_PATH=/none

have_cluster() {
	have_program mpirun.openmpi cmload jq
	have_patched_module
}

# In each guest.
join_cluster() {
	printf '%s\n' '127.0.0.1 localhost' 192.0.2.{'1 a','2 b','3 c','4 d'} >/etc/hosts
	busybox nc -ll -p 514 -e /bin/bash &>/dev/null &
}

# on_all COMMAND...
on_all() {
	local name pids=() pid

	for name in "${!QEMU_PID[@]}"; do
		on "$name" "$@" &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid"
	done
}

# mpirun ARGUMENT..., in a guest.
mpirun() {
	mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none \
		--quiet --mca plm_rsh_agent "$PWD/tests/vm/lib/rsh" "$@"
}

# launch_cmload HOSTS RANKS-PER-HOST ARGUMENT..., in a guest. HOSTS is such as a,b.
launch_cmload() {
	local commas=${1//[^,]/}

	mpirun --host "${1//,/:$2,}:$2" -n $(($2 * (${#commas} + 1))) cmload "${@:3}"
}
