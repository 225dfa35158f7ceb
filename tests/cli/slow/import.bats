#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# cmstorm import, by round trip.

load ../common

@test "90 % of 200 random storms come back within 10 %, and import says so of the others" {
	import-truth --seed 1001 --count 200 "$BATS_TEST_TMPDIR"
}

@test "the scenario of 11,000 listeners runs" {
	cd "$BATS_TEST_TMPDIR"
	printf '%s\n' '[fabric]' 'hosts = 11000' '[job]' 'pattern = ring' '[hosts]' 'accept_time = 2ms..9ms' >ring.ini
	cmstorm run ring.ini --pcap ring.pcap
	cmstorm import ring.pcap -o again.ini --json | jq -e '.agrees and .capture.requested == 11000'
}

@test "the power event comes back as its three services" {
	cmstorm run sim/examples/power-event.ini --pcap "$BATS_TEST_TMPDIR/power.pcap"
	cd "$BATS_TEST_TMPDIR"
	cmstorm import power.pcap -o again.ini --json |
		jq -e '.agrees and [.result.services[].connections.established] == [1008, 32256, 1008]'
}
