# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2034
# An MPI launch with one late rank, over libfabric's verbs provider. LIBRARY is open_mpi or
# intel_mpi, and a test's requires() calls have_LIBRARY.

KERNELS=(6.1)
TIMEOUT_S=1800
TRACING=/sys/kernel/tracing

have_open_mpi() {
	have_program mpicc.openmpi mpirun.openmpi
	mpicc.openmpi -O2 -Wall -Werror -o "$WORK/open_mpi" tests/vm/slow/mpi/late_rank.c
}

# launch_open_mpi RANKS ARGUMENT. The default completion queue is larger than rxe allows.
launch_open_mpi() {
	FI_UNIVERSE_SIZE=16 mpirun.openmpi --allow-run-as-root --oversubscribe -n "$1" \
		--mca pml cm --mca mtl ofi --mca btl self \
		--mca mtl_ofi_provider_include "$FI_PROVIDER" "$WORK/open_mpi" "$2"
}

# The runtime comes without headers, but has the ABI of MPICH.
fetch_intel_mpi() {
	micromamba create -q -y -p "$PWD/root" --override-channels -c conda-forge 'impi_rt=2021.17'
	download libmpich-dev
	dpkg-deb -x libmpich-dev_*.deb mpich
	mv mpich/usr/include/*/mpich include
	rm -r mpich libmpich-dev_*.deb
}

have_intel_mpi() {
	local dir=$CACHE/intel-mpi-2021.17

	[[ -e $dir/.complete ]] || have_program micromamba
	cached "$dir" fetch_intel_mpi
	ln -s "$dir/root" "$WORK/intel"
	cc -O2 -Wall -Werror -I"$dir/include" -o "$WORK/intel_mpi" tests/vm/slow/mpi/late_rank.c \
		-L"$dir/root/lib" -Wl,-rpath,"$dir/root/lib" -lmpi
}

# launch_intel_mpi RANKS ARGUMENT. The default queues are larger than rxe allows.
launch_intel_mpi() {
	local root

	root=$(readlink "$WORK/intel")
	I_MPI_ROOT=$root FI_PROVIDER_PATH=$root/lib LD_LIBRARY_PATH=$root/lib I_MPI_FABRICS=ofi \
		FI_OFI_RXM_MSG_TX_SIZE=8 FI_OFI_RXM_MSG_RX_SIZE=8 \
		"$root/bin/mpiexec.hydra" -launcher fork -n "$1" "$WORK/intel_mpi" "$2"
}

# run_job LIBRARY RANKS BACKLOG LATE-SECONDS, in the guest. The libraries connect again and say
# nothing, so timeouts are counted in the kernel: rdma_cm's events UNREACHABLE (7) with ETIMEDOUT.
run_job() {
	local event=$TRACING/events/rdma_cma/cm_event_handler

	[[ -e $TRACING/trace ]] || mount -t tracefs tracefs $TRACING
	: >$TRACING/trace
	echo 'event == 7 && status == -110' >$event/filter
	echo 1 >$event/enable
	echo "$3" >/proc/sys/net/rdma_ucm/max_backlog
	export FI_PROVIDER='verbs;ofi_rxm' HWLOC_PLUGINS_PATH=/none
	"launch_$1" "$2" "$4"
	echo "timeouts $(grep -c UNREACHABLE $TRACING/trace)"
	echo 0 >$event/enable
}

# ranks_that_are_right LOG RANKS: how many had every other's data.
ranks_that_are_right() {
	grep -c "^rank .*: $(($2 - 1)) right" "$1"
}

# job_seconds LOG: the time of the exchange, on the slowest rank.
job_seconds() {
	awk '/^rank/ { print $6 }' "$1" | sort -n | tail -n 1
}

# late_case LIBRARY TITLE LEAST-TIMEOUTS MOST-TIMEOUTS MODULE [PARAMETER]...
late_case() {
	local log=$WORK/$2.out ranks=8

	on a load_cm "${@:5}"
	on a run_job "$1" $ranks 2 120 >"$log"
	check_equal "$2: every rank has every other's data" $ranks "$(ranks_that_are_right "$log" $ranks)"
	check_range "$2: ib_cm made a connection for each pair" $((ranks * (ranks - 1) / 2)) '' \
		"$(on a counter cm_rx_msgs/rtu)"
	check_range "$2: connections that timed out" "$3" "$4" "$(sed -n 's/^timeouts //p' "$log")"
	note "$2: done after $(job_seconds "$log") s;" \
		"$(on a counter cm_tx_retries/req) REQs repeated, $(on a counter cm_rx_msgs/mra) MRAs"
}

# test_late_rank LIBRARY
test_late_rank() {
	boot a --memory 6G
	late_case "$1" stock 1 '' stock
	late_case "$1" "MRA alone" 0 0 patched
	late_case "$1" "timeout alone" 0 0 patched auto_mra=N mra_lease=N cm_response_timeout=22
}
