# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The acceptance scenarios of tests/acceptance, and what stock makes of each.

load common

holds() {
	cmstorm run "tests/acceptance/$1.ini"
}

# fails_on_stock NAME JQ-TEST [OPTION]...
fails_on_stock() {
	run -1 --separate-stderr cmstorm run "tests/acceptance/$1.ini" --json --set hosts.module=stock "${@:3}"
	jq -e "$2" <<<"$output"
}

@test "healthy-mesh: three MADs a connection, as on stock" {
	holds healthy-mesh
	cmstorm run tests/acceptance/healthy-mesh.ini --set hosts.module=stock
}

@test "slow-responder: stock gives up at 102 s, after 16 REQs" {
	holds slow-responder
	fails_on_stock slow-responder '.mads.req == 16 and .time_s > 98 and .time_s < 106'
}

@test "timeout-fallback: a stock client cannot wait longer" {
	holds timeout-fallback
	fails_on_stock timeout-fallback '.connections.established == 0 and .mads.req == 16'
}

@test "incast-real-fabric: stock collapses" {
	needs_dumps
	holds incast-real-fabric
	fails_on_stock incast-real-fabric \
		'.connections.established < 100 and .connections.ghost > 1000' \
		--set fabric.carriage=tables
}

@test "dead-peer: stock needs 18 minutes to notice" {
	holds dead-peer
	fails_on_stock dead-peer '.time_s > 1000'
}

@test "deaf-rank: stock loses what its backlog does not hold" {
	holds deaf-rank
	fails_on_stock deaf-rank '.connections.failed == 1024' --set fabric.carriage=tables
}

@test "hung-listener: noticed, though later than on stock" {
	holds hung-listener
	fails_on_stock hung-listener '.connections.failed == 1 and .time_s < 106'
}

@test "long-storm: stock collapses" {
	holds long-storm
	fails_on_stock long-storm '.connections.established < 100' --set fabric.carriage=tables
}

@test "lossy-wait: lost MADs do not use up a long wait" {
	holds lossy-wait
	fails_on_stock lossy-wait '.connections.failed > 0'
}

@test "slow-mesh: all up, in the time of the accepts" {
	holds slow-mesh
}
