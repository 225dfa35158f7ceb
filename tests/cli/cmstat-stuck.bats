#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# check and fleet, on snapshots with connections that are stuck. tests/vm/trace.test has live ones.

load common
load cmstat/host

setup() {
	stock_host
	cd "$BATS_TEST_TMPDIR" || return
	mkdir -p job/before
}

# snapshot FILE CONNECTION...: each is jq's, on top of a request of rank 3 to 192.0.2.9.
snapshot() {
	local IFS=, usual='{ state: "connecting", pid: 812, comm: "a.out", rank: 3, device: "mlx5_0", id: 1,
		peer: "192.0.2.9", peer_port: 7000, age_ms: 3000 }'
	local name=${1##*/}

	cmstat --root "$ROOT" --json |
		jq ".hostname = \"${name%.json}\" | .connections = ([${*:2}] | map($usual + .))" >"$1"
}

found() {
	cmstat check --snapshot "$@" --json | jq -r '[.findings[].id] | join(" ")'
}

@test "a stuck request is a finding, although no counter has moved" {
	snapshot host.json
	[ "$(found host.json)" = cm-unused ]
	snapshot host.json '{}' '{ id: 2 }'
	[ "$(found host.json)" = request-stuck ]
	run -1 cmstat check --snapshot host.json
	[[ $(xargs -d '\n' <<<"$output" | tr -s ' ') == *'a.out[812] rank 3 has 2 requests'*'192.0.2.9:7000 (over 3.0 s)'* ]]
}

@test "on stock, what a program has kept since before the job is no finding" {
	healthy_traffic 10
	snapshot before.json '{}'
	healthy_traffic 20
	snapshot after.json '{}'
	[ "$(found after.json --since before.json)" = "" ]
	snapshot after.json '{ id: 2 }'
	[ "$(found after.json --since before.json)" = request-stuck ]
	snapshot after.json '{ cm_state: "REQ_SENT" }'
	[ "$(found after.json --since before.json)" = request-stuck ]
}

@test "on stock, an unanswered request may have been rejected, unless something more shows" {
	healthy_traffic 10
	snapshot host.json '{ state: "unanswered" }'
	[ "$(found host.json)" = "" ]
	snapshot host.json '{ state: "unanswered", stopped: true }'
	[ "$(found host.json)" = process-stuck ]
	count rx_msgs/req=11 rx_duplicates/req=1
	snapshot host.json '{ state: "unanswered" }'
	[[ $(found host.json) == process-stuck* ]]
}

@test "fleet names the rank, and its name stays text" {
	healthy_traffic 10
	snapshot job/client.json '{}'
	snapshot job/server.json '{ state: "unanswered", cm_state: "REQ_RCVD", rank: 0, comm: "a\u001b[2J" }'
	rmdir job/before
	run -1 cmstat fleet job
	[[ $output == *$'\nserver: a'*'[812] rank 0 '*'Victims: client'* && $output != *$'\e'* ]]
	[ "$(cmstat fleet job --json | jq -j '.culprits[0].findings[0] | .id, " ", .rank, " ", .peer')" = \
		"process-stuck 0 192.0.2.9" ]
}

@test "a damaged or overlong list is refused" {
	for connections in '{ state: "lost" }' '{ pid: "1" }' '(range(705) | {})'; do
		snapshot host.json "$connections"
		run -2 cmstat check --snapshot host.json
		[ "$output" = "cmstat: host.json: connections is damaged" ]
	done
}

@test "list and trace refuse what they cannot do" {
	run -2 cmstat list --root "$ROOT"
	[[ $output == *'--root is not an option of "cmstat list"' ]]
	run -2 cmstat trace -w -
	[[ $output == *'-w takes a file'* ]]
	run -2 cmstat trace --port 65536
	[[ $output == *--port*65535* ]]
}
