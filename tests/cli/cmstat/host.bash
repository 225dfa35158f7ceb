# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Builds the copy of a host under $ROOT, for cmstat --root.

# put PATH TEXT...: a line for each TEXT.
put() {
	local file=$ROOT/$1

	[[ -d ${file%/*} ]] || mkdir -p "${file%/*}"
	printf '%s\n' "${@:2}" >"$file"
}

# add_port DEVICE: its port 1, with every counter 0. It becomes $PORT.
add_port() {
	local file

	PORT=sys/class/infiniband/$1/ports/1
	put "$PORT/state" '4: ACTIVE'
	put "$PORT/link_layer" InfiniBand
	for file in cm_{tx_msgs,tx_retries,rx_msgs,rx_duplicates}/{req,mra,rej,rep,rtu,dreq,drep,sidr_req,sidr_rep,lap,apr}; do
		put "$PORT/$file" 0
	done
}

stock_host() {
	ROOT=$BATS_TEST_TMPDIR/root
	put proc/sys/kernel/osrelease 6.1.0-40-amd64
	put proc/sys/kernel/random/boot_id 11111111-2222-3333-4444-555555555555
	put proc/sys/net/rdma_ucm/max_backlog 1024
	put sys/module/ib_core/refcnt 1
	put sys/module/ib_cm/refcnt 1
	add_port mlx5_0
}

# patch_host [PARAMETER=VALUE]...
patch_host() {
	local each

	for each in cm_response_timeout=-1 max_cm_retries=-1 auto_mra=Y mra_service_timeout=24 \
		mra_lease=Y max_timeout=-1 max_pending=65536 failover_timeout=-1 \
		failover_services=1-32767,srp "$@"; do
		put "sys/module/ib_cm/parameters/${each%=*}" "${each#*=}"
	done
	count pending/{current,peak,parked,dropped,duplicates,mra_sent,max_wait_ms}=0
}

# count GROUP/NAME=VALUE..., such as tx_msgs/req=3
count() {
	local each

	for each; do
		put "$PORT/cm_${each%=*}" "${each#*=}"
	done
}

# healthy_traffic N: so many connections in each direction, at the first try.
healthy_traffic() {
	count {tx,rx}_msgs/{req,rep,rtu}="$1"
}

# is FILTER: whether jq finds it true of $output.
is() {
	jq -e "$1" <<<"${output:?}" >/dev/null || {
		printf 'not true: %s\n%s\n' "$1" "$output"
		return 1
	}
}

# finds STATUS "ID..." [OPTION]...: runs cmstat check, and leaves its JSON in $output.
finds() {
	run --separate-stderr "-$1" cmstat check --root "$ROOT" --json "${@:3}"
	is "[.findings[].id] | join(\" \") == \"$2\""
}
