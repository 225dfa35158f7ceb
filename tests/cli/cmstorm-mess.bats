#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# tune, compare and import on the user's own ports and timeouts. Advice is run as it is printed.

load common
load sweeps

setup() {
	CASES=$PWD/tests/cli/cases
	enter_scratch
}

# follow SCENARIO [OPTION]...: runs it with the module and the options that tune has printed.
follow() {
	local options

	options=$(sed -n 's/^options ib_cm //p' <<<"$output")
	run -0 --separate-stderr cmstorm run "$@" --json --set hosts.module=patched \
		--set "hosts.options=$options"
}

@test "tune's cost is that of the scenario's own port, timeout and failover_services" {
	run -0 --separate-stderr cmstorm tune "$CASES/second-port.ini" --failover-limit 6min --json
	holds '.price.failover_s > 270 and .stock_price.failover_s > 270'
	run -0 --separate-stderr cmstorm tune "$CASES/second-port.ini" --json \
		--set hosts.options=failover_services=4420
	holds '.price.hung_listener_s > 1000 and .modprobe == "options ib_cm failover_services=4420"'
}

@test "tune prints no line that undoes its own fix" {
	run -0 --separate-stderr cmstorm tune "$CASES/storage-hang.ini"
	[[ $output != *failover_timeout* ]]
	follow "$CASES/storage-hang.ini"
	holds '.connections.established == 8'
}

@test "tune lowers failover_timeout to keep a limit" {
	printf '[job]\nport = 4420\n' >nvme.ini
	run -0 --separate-stderr cmstorm tune nvme.ini --failover-limit 60s
	[[ $output == *$'\noptions ib_cm failover_timeout=18' ]]
	follow nvme.ini --set 'script.at 0s=crash hosts 0'
	holds '.connections.failed == 1 and .time_s <= 60'
}

@test "tune names what shortens a teardown with a dead peer" {
	run -0 --separate-stderr cmstorm tune "$CASES/dead-peer-teardown.ini"
	[[ $(prose) == *"peer is gone, and take 74"*"max_cm_retries=3 makes that 6.4 s. The cost"* ]]
}

@test "clients with a deadline are not told to raise the backlog" {
	run cmstorm run "$ROOT/tests/scenarios/deadline-backlog.ini" --set hosts.module=stock
	[[ $(prose) == *"Do not raise the backlog"* ]]
}

@test "where the accepts are the limit, run, compare, tune and the report say so" {
	printf '[job]\nranks_per_host = 60\n[hosts]\nlistener = user\naccept_time = 10s\n' >long.ini
	for command in run tune "compare --report page.html"; do
		# shellcheck disable=SC2086
		run -0 --separate-stderr cmstorm $command long.ini
		[[ $(prose) == *"accepts alone take 600.0 s, so they are the limit"*"shortens no accept"* ]]
	done
	grep -q 'shortens no accept' page.html
	run -1 grep 'needs no change' page.html
}

@test "a stray connection long before the launch blinds neither import nor tune" {
	{ echo 34 33 0 && for host in {1..32}; do yes "$host 0 600s" | head -n 128 || true; done; } >stray.pairs
	printf '%s\n' '[fabric]' 'hosts = 35' '[job]' 'pairs = stray.pairs' '[hosts]' 'module = stock' \
		'listener = user' '[hosts 0]' 'mad_rate = 2000' >stray.ini
	cmstorm run stray.ini --pcap stray.pcap
	run -0 cmstorm import stray.pcap -o again.ini --json
	holds '.agrees == false'
	run -0 --separate-stderr cmstorm tune stray.ini --no-module --json
	holds '.cures[0].settings.recv_queue_size > 512'
}

@test "each listener keeps its port" {
	printf '[fabric]\nhosts = 3\n[job]\npattern = mesh\nranks_per_host = 2\nport = 445,20049\n' >nas.ini
	cmstorm run nas.ini --pcap nas.pcap
	cmstorm import nas.pcap -o again.ini
	cmstorm run again.ini --pcap again.pcap
	run -0 cmstat capture --all --json again.pcap
	holds '[.connections[].port] | unique == [445, 20049]'
	run -2 cmstorm run nas.ini --set job.port=445,445
}

@test "where a backlog and a ring both fit, import says so, and its fix mends the ring" {
	cmstorm run "$CASES/import-ring.ini" --pcap ring.pcap
	run -0 cmstorm import ring.pcap -o again.ini --json
	holds '.agrees == false and (.summary | test("Two causes fit.*max_backlog.*recv_queue_size"))'
	grep -E '^backlog = [0-9]+ +# assumed: a full receive ring' again.ini
	ring=$(jq -r .summary <<<"$output" | grep -oP 'recv_queue_size to \K\d+')
	run -0 cmstorm run "$CASES/import-ring.ini" --set "hosts 0.ring_size=$ring" --json
	holds '.mads.dropped == 0 and .time_s < 15'
}

@test "a listener that starts late is no share of rejections" {
	run -0 cmstorm import "$CASES/early-client.pcap" -o again.ini --json
	holds '.agrees and .result.mads.rej == 5 and .result.rej_reasons.invalid_service_id == 1 and
	       (.result.connections | .established == 1 and .redials == 5)'
	grep -E '^listen_at = 4\.5[0-9]*s' again.ini
	run -1 grep '^reject' again.ini
}

@test "each adapter of a host with two is found in the dump" {
	run -0 cmstorm import "$CASES/five-hosts.pcap" --topology "$CASES/two-rails.iblinkinfo" -o again.ini
	grep '^topology = .*two-rails' again.ini
	grep '^nodes = 0x0200000000000021,0x0200000000000031,.*oss1' again.ini
}

@test "import spares a file that was edited" {
	cmstorm run slow.ini --pcap cm.pcap
	cmstorm import cm.pcap -o again.ini
	cmstorm import cm.pcap -o again.ini
	for file in again.{ini,pairs}; do
		echo '# mine' >>"$file"
		run -2 cmstorm import cm.pcap -o again.ini
		grep mine "$file"
		cmstorm import cm.pcap -o again.ini --force
	done
}

@test "snapshots that cannot be written leave the earlier set" {
	cmstorm run slow.ini --snapshots job
	cp -r job earlier
	ln -s /dev/full job/.node1.draft
	run -3 cmstorm run slow.ini --set hosts.module=stock --snapshots job
	diff -r job earlier
}

@test "dumps of a host that boots, with other labels, in lines, and of switches alone" {
	for dump in one-booting.iblinkinfo:3 {line-mode,switches-only}.iblinkinfo:2 sw-labels.net_dump:2; do
		run -0 cmstorm topology "$CASES/${dump%:*}"
		[[ $output == *"${dump#*:} hosts, 1 switch"* ]]
		cmstorm run slow.ini --set "fabric.topology=$CASES/${dump%:*}"
	done
	run -0 cmstorm topology "$CASES/one-booting.iblinkinfo"
	[[ $output == *"one-booting.iblinkinfo:5: this port has no LID"* ]]
}

@test "files that are no dump are refused by name" {
	for file in block.topology.conf:topology.conf topology.yaml:topology.yaml \
		'node-list.ibnetdiscover:ibnetdiscover -l'; do
		run -2 cmstorm topology "$CASES/${file%:*}"
		[[ $output == *"this is "*"${file#*:}"* ]]
	done
}

@test "lists that name too many hosts are refused while they are read" {
	for _ in {1..2000}; do
		echo '[hosts cn[1-49000]]'
	done >many.ini
	run -2 cmstorm run many.ini
	[[ $output == *"many.ini:11: "*"limit of 500000 names"* ]]
}
