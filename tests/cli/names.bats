# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# A scenario in the words of its user's cluster: host names, host lists and times.

load common
load sweeps

setup() {
	enter_scratch
}

# storm LINE...: leaves the result in $output.
storm() {
	printf '%s\n' "$@" >storm.ini
	run -0 --separate-stderr cmstorm run storm.ini --json
}

# refused TEXT LINE...
refused() {
	printf '%s\n' "${@:2}" >storm.ini
	run -2 cmstorm run storm.ini
	[[ $output == *"$1"* ]]
}

@test "names and host lists give the storm that numbers give" {
	storm '[fabric]' 'hosts = 12' '[job]' 'pattern = mesh' '[hosts 1-3,10]' 'accept_time = 1s' \
		'[script]' 'at 1s = crash hosts 2,5' 'at 0s = set hosts 0, 1 auto_mra=N'
	by_number=$output
	storm '[fabric]' 'hosts = 12' '[job]' 'pattern = mesh' '[hosts node[1,3,10],2]' 'accept_time = 1s' \
		'[script]' 'at 1s = crash hosts NODE2.cluster, node5' 'at 0s = set hosts node0, node1 auto_mra=N'
	[[ $output == "$by_number" ]]
	holds '.connections.failed > 0'
}

@test "nodes puts rank 0 on the job's first node, and leaves the others out" {
	storm '[fabric]' "topology = $ROOT/tests/dumps/lab.ibnetdiscover" 'nodes = node10,node[1-2]' \
		'[hosts node10]' 'accept_time = 1s' '[script]' 'at 0s = unlink hosts node2'
	holds '.fabric.hosts == 3 and .connections.established == 1 and
	       (.worst_hosts[0] | .host == 0 and (.name | startswith("node10 ")))'
}

@test "without a dump, nodes names a generated fabric" {
	storm '[fabric]' 'nodes = r[1-2]n[08-10]' '[hosts r1n08]' 'accept_time = 1s'
	holds '.fabric.hosts == 6 and .worst_hosts[0].name == "r1n08" and .time_s == 5'
}

@test "a name that is not there, and a list that is malformed or too long" {
	refused 'storm.ini:1: no host is called "cn7"; the first is "node0"' '[hosts cn7]' 'lanes = 2'
	refused 'storm.ini:2: "node1" is named more often' '[fabric]' 'nodes = node[1,2,1]' 'hosts = 4'
	for list in 'cn[1-' 'cn[3-1]' 'cn[]' 'cn[1,]' 'a,,b' 'a b'; do
		refused 'is not a host list' '[fabric]' "nodes = $list"
	done
	refused 'passes the limit of 65536 hosts' '[fabric]' 'nodes = a[1-999999999]b[1-999999999]'
}

@test "45,000 sections that each take a share are refused" {
	mapfile -t sections < <(yes '[hosts 1%]' | head -n 45000)
	refused 'storm.ini:1003: more than 1000 sections' '[fabric]' 'hosts = 11664' "${sections[@]}"
}

@test "a pair list may say when each connection begins" {
	printf '%s\n' '1 0 30s' '1 0' '1 0 1500ms' >times.pairs
	storm '[job]' 'pairs = times.pairs' '[hosts 0]' 'accept_time = 1s'
	holds '.time_s == 31 and .connect_time_s.max == 1'
}

@test "the packet lifetime of RoCE shortens each try" {
	storm '[fabric]' 'packet_life = 16' '[hosts]' 'module = stock' '[script]' 'at 0s = crash hosts 0'
	holds '.fabric.packet_life == 16 and .time_s > 73 and .time_s < 83'
}

@test "Why names ring drops, a backlog and deadlines, also where they only cost time" {
	run -0 cmstorm run "$ROOT/tests/cli/cases/ring-drops.ini" --set hosts.module=stock
	[[ $(prose) == *"28,672 MADs were dropped at a full receive ring"*" 42 s. "*recv_queue_size* ]]
	run -0 cmstorm run "$ROOT/tests/cli/cases/backlog-burst.ini" --set hosts.module=stock
	[[ $(prose) == *"requests were dropped at a full backlog, most at host 0"* ]]
	run -0 cmstorm run slow.ini --set 'hosts 0.accept_time=0' --set job.deadline=5s --set job.redials=9 \
		--set 'script.at 1ms=stall hosts 0 for 12s' --set job.skew=1s
	[[ $(prose) == *"2 attempts passed the clients' own deadline"* ]]
}
