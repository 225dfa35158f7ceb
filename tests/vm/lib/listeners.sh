# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# The kernel listeners of tests/vm/listeners, and nvme connect as a client. For a test to source.

# shellcheck source=tests/vm/lib/nvme.sh
. tests/vm/lib/nvme.sh

BLOCKING=/sys/module/listeners/parameters/blocking

# A kernel that needs another system's compiler has them built beside its --module.
have_listeners() {
	have_patched_module
	if [[ ${VM_MODULE-} && -e ${VM_MODULE%/*}/listeners.ko ]]; then
		install -D -t "$WORK/listeners" "${VM_MODULE%/*}/listeners.ko"
	else
		build_module tests/vm/listeners
	fi
}

# start_listeners [PARAMETER=VALUE]...
start_listeners() {
	insmod "$WORK/listeners/listeners.ko" "$@"
}

is_blocked() {
	[[ $(<$BLOCKING) == Y ]]
}

# Prints how many subsystems connected, and after how many seconds.
timed_connect() {
	local start=$SECONDS connected

	connected=$(ADDRESS=192.0.2.1 connect_subsystems 1 --nr-io-queues=1 2>/dev/null)
	echo "$connected $((SECONDS - start))"
}
