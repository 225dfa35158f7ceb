#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The table of causes: each is tested and documented, and reads the same wherever it is found.

load common
load cmstat/host

setup() {
	ln -s "$PWD"/{lib,sim,tests,Documentation} "$BATS_TEST_TMPDIR"
	cd "$BATS_TEST_TMPDIR" || return
	printf '[fabric]\nhosts = 8\n' >storm.ini
}

# says ID COMMAND...: it names that cause. $output is then one line.
says() {
	run "${@:2}"
	output=$(tr -s ' \n' ' ' <<<"$output")
	[[ $output == *"[$1]"* ]] || { echo "no [$1] in: $output" && return 1; }
}

# simulated ID SECTION.KEY=VALUE...: the snapshots are then in job, and the capture in storm.pcap.
simulated() {
	local sets=("${@:2}")

	says "$1" cmstorm run storm.ini "${sets[@]/#/--set=}" --snapshots job --pcap storm.pcap
}

# edit HOST FILTER: its snapshot from after the job.
edit() {
	jq "$2" "job/$1.json" >edited
	mv edited "job/$1.json"
}

@test "every cause is named by a test, and by the manual" {
	ids=$(grep -oP '^CAUSE\(\w+, "\K[^"]+' lib/advice/cause_defs.h)
	(($(wc -l <<<"$ids") > 40))
	for id in $ids; do
		grep -rqw -- "$id" tests/cli tests/vm tests/unit || echo "no test has $id"
		grep -rq -- "\`\`$id\`\`" Documentation/ || echo "the manual lacks $id"
	done | tee lacking
	[ ! -s lacking ]
}

@test "a slow host reads the same in a simulation, its counters, a fleet and a capture" {
	words="too slow for its peers [host-slow]"
	fix="The patched ib_cm asks for more time"
	simulated host-slow hosts.module=stock job.ranks_per_host=4 'hosts 0.accept_time=10s'
	[[ $output == *"$words"*"$fix"* ]]
	for command in "check --snapshot job/node0.json" "fleet job" "capture storm.pcap"; do
		# shellcheck disable=SC2086
		says host-slow cmstat $command
		[[ $output == *"$words"*"$fix"* ]]
	done
	says host-slow cmstorm compare storm.ini --set hosts.module=stock \
		--set job.ranks_per_host=4 --set 'hosts 0.accept_time=10s'
	[[ $output == *"$words"*"$fix"* ]]
}

@test "so do a listener that rejects, and a deadline" {
	for case in host-rejects:'hosts 0.reject=100%' clients-withdrew:job.deadline=1s; do
		simulated "${case%%:*}" 'hosts 0.listener=deferred' 'hosts 0.accept_time=2s' "${case#*:}"
		says "${case%%:*}" cmstat check --snapshot job/node0.json
		says "${case%%:*}" cmstat capture storm.pcap
	done
}

@test "causes that counters do not show" {
	simulated failover-silent job.port=4420 'hosts 0.accept_time=600min'
	simulated failover-stock-clients job.port=4420 job.ranks_per_host=32 hosts.module=stock \
		'hosts 0.module=patched' 'hosts 0.accept_time=30s'
	simulated listener-hung 'hosts 0.accept_time=600min'
	simulated host-down 'hosts 0.accept_time=1min' 'script.at 20s=crash hosts 0'
	simulated port-down 'script.at 0s=unlink hosts 0'
	[[ $output == *"host 0 (node0"* ]]
	simulated listener-refuses 'hosts 0.refuse=100%'
	simulated replies-rejected hosts.reject_rep=100%
	simulated path-timeout job.path_records=asked fabric.sa_service_time=1s
	simulated send-failed 'hosts 1-7.alloc_failure=100%'
	simulated slow-rtu hosts.module=stock hosts.rtu_time=10min
	says stale-connection cmstorm run sim/examples/field-reboot.ini --set job.redials=0
}

@test "a fabric that loses or doubles messages" {
	simulated mads-lost fabric.loss=80% job.retries=3
	says mads-lost cmstat fleet job
	cmstorm run storm.ini --set fabric.duplicate=100% --set hosts.accept_time=1s --snapshots job
	says mads-doubled cmstat fleet job
}

@test "a fleet says what its counters cannot tell" {
	cmstorm run storm.ini --set job.transport=datagram --snapshots job
	says sidr-unseen cmstat fleet job
	cmstorm run storm.ini --snapshots job
	edit node1 '.ports[0] |= (.sent.req += 5 | .retries.req += 5)'
	says no-culprit cmstat fleet job
	edit node2 '.module = "absent" | .ports[0] |= del(.req_wait, .pending)'
	says cm-unloaded cmstat fleet job
	mkdir -p job/before
	jq '.ports[0].sent.req = 1000' job/node3.json >job/before/node3.json
	says counters-restarted cmstat fleet job
}

@test "notes on a host's setup" {
	stock_host
	patch_host
	healthy_traffic 10
	put etc/modprobe.d/cm.conf 'options ib_cm max_pending=9'
	says option-not-in-force cmstat check --root "$ROOT"
	printf '\0' >"$ROOT/etc/modprobe.d/cm.conf"
	says file-unread cmstat check --root "$ROOT"
	put "$PORT/link_layer" Ethernet
	says roce-mtu-unseen cmstat check --root "$ROOT"
	cmstat --root "$ROOT" --json | jq '.setup += { has_smc: true, nvme_queues: 4 }' >host.json
	says smc-unseen cmstat check --snapshot host.json
	says regions-unseen cmstat check --snapshot host.json
}

@test "check refuses each option that the module refuses, and no other" {
	stock_host
	patch_host
	healthy_traffic 10
	for option in auto_mra= failover_services max_pending max_pending=0x10 max_pending=' 9' \
		cm_response_timeout=7 failover_services=5-4; do
		put etc/modprobe.d/cm.conf "options ib_cm $option"
		says bad-option cmstat check --root "$ROOT"
		cmstat --root "$ROOT" --json >host.json
		says bad-option cmstat check --snapshot host.json
	done
	for option in auto_mra failover_services= max_pending=+65536 max_timeout=-1; do
		put etc/modprobe.d/cm.conf "options ib_cm $option"
		finds 0 ""
		cmstat --root "$ROOT" --json | jq 'del(.setup.options[].bare)' >older.json
		cmstat check --snapshot older.json
	done
}
