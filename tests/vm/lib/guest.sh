# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# What a test can call inside a guest, through "on". A guest has the host's
# programs, the checkout (read-only; its working directory), $WORK (shared with
# the host), and its own $GUEST name, $ADDRESS and kernel $SERIES.

RXE_PORT=/sys/class/infiniband/rxe0/ports/1

# pause SECONDS: sleep without a new process, which is dear under emulation.
pause() {
	read -r -t "$1" <>/run/silence || true
}

# add_rxe: the Soft-RoCE device rxe0, on eth0 with $ADDRESS. "boot" calls it.
add_rxe() {
	local host

	# Newer kernels have no such module, and their rxe needs none.
	modprobe -q crc32_generic || true
	modprobe -a virtio_net rdma_rxe ib_uverbs
	if [[ ! -e /sys/class/net/eth0 ]]; then
		modprobe dummy numdummies=0
		ip link add eth0 type dummy
	fi
	ip -batch - <<-END
		link set lo up
		address add $ADDRESS/24 dev eth0
		link set eth0 up
	END
	# An address resolution that misses its ARP reply waits out its whole timeout.
	for host in 1 2 3 4; do
		[[ $ADDRESS == *.$host ]] ||
			ip neighbour add "192.0.2.$host" lladdr "02:00:00:00:00:0$host" dev eth0
	done
	rdma link add rxe0 type rxe netdev eth0
}

unload_cm() {
	local module

	for module in nvme_rdma ib_ipoib rdma_ucm rdma_cm ib_cm; do
		[[ ! -d /sys/module/$module ]] || rmmod "$module"
	done
}

# load_cm stock|patched [PARAMETER=VALUE]...: replaces ib_cm, which resets its
# counters, and loads rdma_cm and rdma_ucm on top.
load_cm() {
	unload_cm
	case $1 in
	stock) modprobe ib_cm "${@:2}" ;;
	patched) insmod "$WORK/ib_cm.ko" "${@:2}" ;;
	*) return 2 ;;
	esac
	modprobe rdma_ucm
}

# counter GROUP/NAME: one of rxe0's, such as cm_tx_retries/req or cm_pending/parked.
counter() {
	echo "$(<"$RXE_PORT/$1")"
}

# wait_until SECONDS COMMAND...: fails if COMMAND has not succeeded by then.
wait_until() {
	local deadline=$((SECONDS + $1))

	until "${@:2}"; do
		if ((SECONDS > deadline)); then
			echo "still false after $1 s: ${*:2}" >&2
			return 1
		fi
		pause 0.2
	done
}

# listening PORT: whether rdma_cm has a listener there.
listening() {
	[[ $(rdma resource show cm_id) =~ LISTEN[^$'\n']*:$1[[:space:]] ]]
}
