#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# cmstat on a real cluster's mess: nothing is dropped in silence, and a claim has its evidence.

load common
load cmstat/host

setup_file() {
	tests/cli/cmstat/cases/make-hosts "$BATS_FILE_TMPDIR"
	printf '[fabric]\nhosts = 4\n[hosts]\nmodule = stock\n[hosts 0]\naccept_time = 1min\n' \
		>"$BATS_FILE_TMPDIR/storm.ini"
	cmstorm run "$BATS_FILE_TMPDIR/storm.ini" --snapshots "$BATS_FILE_TMPDIR/job"
}

setup() {
	CASES=$PWD/tests/cli
	cd "$BATS_TEST_TMPDIR" || return
	cp -r "$BATS_FILE_TMPDIR/job" .
}

# host NAME STATUS "ID..."
host() {
	ROOT=$BATS_FILE_TMPDIR/$1
	finds "${@:2}"
}

# fleet_of CASE: the verdict on its stock hosts.
fleet_of() {
	cmstorm run "$CASES/cases/$1.ini" --set hosts.module=stock --snapshots hosts
	run -1 cmstat fleet hosts --json
}

blames_node0() {
	run -1 cmstat fleet --json "$@"
	is '.hosts == 4 and [.culprits[].hostname] == ["node0"] and .unknown == []'
}

@test "a backlog that was never full does not overflow" {
	host no-way-back 1 requests-dropped
	is '.findings[0] | .line == null and (.advice | test("way back.*ARP.*blocks the CM"))'
	fleet_of no-way-back
	is '[.culprits[].findings[].id] == ["requests-dropped"]'
}

@test "a server that nothing reaches, a GUID of 0, and an SMB client" {
	host unreached-server 1 cm-unused
	is '.findings[0].advice | test("may not reach it.*4791.*VLAN.*P_Key")'
	host zero-guid 1 node-guid
	host smb-client 0 ""
	is '[.notes[].id] == ["smb-second-port"]'
}

@test "an Ethernet port that the CM does not use keeps its MTU" {
	stock_host
	healthy_traffic 10
	add_port mlx5_1
	put "$PORT/link_layer" Ethernet
	put "$PORT/gid_attrs/ndevs/0" eno1
	put sys/class/net/eno1/mtu 1500
	finds 0 ""
	is '.notes[0] | .id == "roce-mtu" and .line == null'
	healthy_traffic 1
	finds 1 roce-mtu
}

@test "from another network namespace, it cannot tell" {
	jq '.ports[0] |= del(.req_wait)' job/node1.json >pod.json
	run -2 cmstat check --snapshot pod.json --json
	is '[.unknown[].id] == ["other-namespace"] and .findings == []'
}

@test "a line that modprobe ignores is named" {
	stock_host
	patch_host
	healthy_traffic 10
	for line in 'Options ib_cm max_pending=65536' $'\xef\xbb\xbfoptions ib_cm max_pending=65536'; do
		put etc/modprobe.d/cm.conf "$line"
		finds 1 bad-option
		[[ $(modprobe -C "$ROOT/etc/modprobe.d" -c 2>/dev/null) != *max_pending=65536* ]]
	done
}

@test "clush -b, clush -N, prompts and ssh's warnings read as a clean file does" {
	for file in job/*.json; do
		printf -- '---------------\n%s\n---------------\n' "$(basename "$file" .json)"
		cat "$file"
	done >blocks.txt
	blames_node0 blocks.txt
	# shellcheck disable=SC2016
	{ echo '${PS}$ clush -N -w node[0-3] cmstat --json' && cat job/*.json && echo '$'; } >bare.txt
	blames_node0 bare.txt
	jq -c . job/*.json >lines.txt
	blames_node0 lines.txt
	# shellcheck disable=SC2016
	{
		echo '${HOST}$ pdsh -a cmstat --json'
		echo "Warning: Permanently added 'node1' (ED25519) to the list of known hosts."
		for file in job/*.json; do
			sed "5a Warning: Permanently added a key.
			     s/^/ /" "$file" | sed "s/^/$(basename "$file" .json):/"
		done
	} >labelled.txt
	blames_node0 labelled.txt
}

@test "a host that printed no snapshot, or half of one, is not dropped" {
	{
		head -n 30 job/node1.json
		cat job/node0.json
		printf -- '---------------\nnode[2-3] (2)\n---------------\nbash: cmstat: command not found\n'
	} >blocks.txt
	run cmstat fleet --json blocks.txt
	is '.hosts == 4 and [.unknown[] | .hostname, .findings[0].id] ==
	    ["node1", "snapshot-damaged", "node2", "snapshot-missing", "node3", "snapshot-missing"]'
}

@test "a host without an earlier snapshot is not judged by its counters since the boot" {
	cp -r job before
	: >before/node0.json
	run cmstat fleet --json job --since before
	is '.culprits == [] and .victims == [] and
	    [.unknown[] | .hostname, .findings[0].id] == ["node0", "no-earlier-snapshot"]'
}

@test "hosts with one short name keep their own earlier snapshots" {
	mkdir before after
	jq '.hostname = "cn1.a"' job/node0.json | tee before/1.json >after/2.json
	jq '.hostname = "cn1.b"' job/node1.json | tee before/2.json >after/1.json
	run cmstat fleet --json after --since before
	is '.hosts == 2 and .culprits + .victims + .unknown == []'
}

@test "a node that is down for no related reason hides no culprit" {
	fleet_of stall-and-crash
	is '[.culprits[].hostname] == ["gpu017"] and [.unknown[].hostname] == ["gpu042"]'
}

@test "clients with a deadline are no culprits" {
	fleet_of fleet-blames-clients
	is '[.culprits[].hostname] | sort == ["node0", "node1"]'
}

@test "a peer that is gone makes each disconnect wait, and the setting that is named shortens that" {
	fleet_of dead-peer-teardown
	is '.victims[0].findings[0] | (.summary | test("are gone")) and (.evidence[0] | test("7[34] s"))'
	options=$(jq -r '.victims[0].findings[0].advice' <<<"$output" | grep -oP 'cm_response\S+ \S+')
	run -0 cmstorm run "$CASES/cases/dead-peer-teardown.ini" --set "hosts.options=$options" --json
	is '.teardown.time_s < 7'
}

@test "where the accepts are the limit and nothing is lost, the module is not advised" {
	cmstorm run "$BATS_FILE_TMPDIR/storm.ini" --set hosts.listener=user --snapshots hosts
	run -1 cmstat fleet --json hosts
	is '.culprits[0].findings[0] | (.advice | test("shortens no accept")) and .needs_module == false'
}

@test "captures: one way, a shared GUID, and gzip" {
	run -1 cmstat capture --json "$CASES/cmstat/cases/one-way.pcap"
	is '.connections[0] | .finding == "one-way" and (.reason | test("hears nothing"))'
	run -1 cmstat capture --json "$CASES/cmstat/cases/shared-guid.pcap"
	is '.connections[0] | .finding == "node-guid" and (.reason | test("reboot") | not)'
	gzip <"$CASES/cmstat/cases/one-way.pcap" >packed.pcap
	run -2 cmstat capture packed.pcap
	run -1 bash -c "${output#*after: } cmstat capture -"
}
