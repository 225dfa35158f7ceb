# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# cmstorm import. slow/import.bats has the round trip of 200 random storms.

load common
load sweeps

setup() {
	enter_scratch
}

# capture SET...: of slow.ini, into cm.pcap.
capture() {
	cmstorm run slow.ini --pcap cm.pcap "${@/#/--set=}"
}

has_line() {
	grep -E "^$1 +# $2" again.ini
}

@test "a stalled listener with a backlog comes back, and each line says where it is from" {
	capture hosts.module=stock fabric.hosts=5 job.ranks_per_host=8 job.port=7000 \
		'hosts 0.'{listener=user,backlog=4,accept_time=200ms} 'script.at 0s=stall hosts 0 for 3min'
	run -0 cmstorm import cm.pcap -o again.ini
	[[ $output =~ lost\ +28\ +28 && $output == *"simulation agrees"* ]]
	has_line 'backlog = 4' measured
	has_line 'accept_time = 200ms' measured
	has_line 'port = 7000' measured
	has_line 'at 0ms = stall hosts lid[0-9]+ for 180s' measured
	has_line 'topology = fat-tree' assumed
	run ! grep -vE '^(#|\[|$)|# (measured|assumed)' again.ini
}

@test "retries that come early show patched clients, and those on time show stock ones" {
	for module in stock patched; do
		capture hosts.module=$module fabric.hosts=4 job.ranks_per_host=8 'hosts 0.module=stock'
		cmstorm import cm.pcap -o again.ini
		[[ $(sed -n '/^\[hosts\]/{n;p}' again.ini) == "module = $module "*"# measured"* ]]
	done
}

@test "a short MRA shows a patched storage server, and one of 24 shows no module" {
	capture job.port=4420 job.ranks_per_host=8 'hosts 0.'{listener=kernel,accept_time=60s}
	run -0 cmstorm import cm.pcap -o again.ini
	[[ $output == *"simulation agrees"* ]]
	has_line 'module = patched' measured
	capture
	run -0 cmstorm import cm.pcap -o again.ini
	[[ $output == *"simulation agrees"* ]]
	run ! has_line '(module|listener) = [a-z]+' measured
}

@test "a capture at one host, with the names of a dump" {
	cp "$ROOT/tests/dumps/lab.ibnetdiscover" .
	for id in 1 2 3; do
		printf '%s\n' "100000.0 4 12 REQ $id 0" "10000$id.0 12 4 REP $id $id" "10000$id.0 4 12 RTU $id $id"
	done | sort -sn | cm-pcap ibdump >cm.pcap
	run -0 cmstorm import cm.pcap -o again.ini --topology lab.ibnetdiscover --json
	holds '.agrees and .result.time_s == 3 and (.result.worst_hosts[0].name | startswith("node10"))'
	has_line 'nodes = node\[1,10\]' measured

	run -2 cmstorm import cm.pcap -o again.ini --topology "$ROOT/tests/cli/cases/two-hosts.net_dump"
	[[ $output == *"no host with the address lid:4"* ]]
}

@test "the listener's own capture of a mesh is enough for what it lost" {
	capture hosts.module=stock fabric.hosts=6 job.pattern=mesh 'hosts 0.accept_time=30s'
	lid=$(cmstat capture cm.pcap --json | jq -r '.listeners[0].address[4:]') || true
	tshark -r cm.pcap -Y "infiniband.lrh.slid == $lid || infiniband.lrh.dlid == $lid" -F pcap -w one.pcap
	run -0 cmstorm import one.pcap -o again.ini --json
	holds '.agrees and .capture.requested == 5 and .result.connections.failed == 2'
}

@test "it says so where the simulation differs" {
	capture 'hosts 0.accept_time=0' job.ranks_per_host=50 fabric.loss=20%
	run -0 cmstorm import cm.pcap -o again.ini
	[[ $output == *"does NOT agree"* ]]
}

@test "no input is replaced, and a capture without requests leaves the older scenario" {
	capture
	cp cm.pcap x.pairs
	run -2 cmstorm import cm.pcap -o cm.pcap
	run -2 cmstorm import x.pairs -o x.ini
	[[ $output == *"cannot write x.pairs: it is an input"* ]]
	cmp cm.pcap x.pairs
	echo '0 1 2 DREQ 1 2' | cm-pcap ibdump >cm.pcap
	run -2 cmstorm import cm.pcap -o slow.ini --force
	[[ $output == *"has no request"* ]]
	grep 120s slow.ini
	run -2 cmstorm import cm.pcap
}
