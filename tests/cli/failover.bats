#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Failover services beside stock. More seeds are in slow/failover.bats.

load common
load failover

small=(--set fabric.hosts=9)

# within NAME LIMIT [OPTION]...: LIMIT is a jq expression of stock's time.
within() {
	local listener clients limit

	for listener in kernel deferred user; do
		limit=$(result "$1" "$listener" stock stock ".time_s | $2" "${@:3}")
		for clients in stock patched; do
			echo "$listener, $clients clients: at most $limit s"
			result "$1" "$listener" patched "$clients" ".time_s <= $limit" "${@:3}"
		done
	done
}

@test "a server that hangs is noticed within 1.15 times stock's time" {
	within hung '. * 1.15'
	# Stock goes on to accept each of 34,816 copies, which at 10 hours apiece is slow to simulate.
	within hung '. * 1.15' --set job.ranks_per_host=16 --set 'hosts 0.accept_time=20min'
	result hung kernel patched stock '.time_s > 1000' --set 'hosts 0.options=failover_services='
}

@test "so is one that hangs and then dies" {
	for at in 30s 80s; do
		within hung '. * 1.15' --set job.ranks_per_host=16 --set "script.at $at=crash hosts 0"
	done
}

@test "so is one that dies with a queue that its clients' own tries would outlast" {
	within dies '. * 1.15' "${small[@]}" --set job.ranks_per_host=32
	within dies '. * 1.15' "${small[@]}" --set job.ranks_per_host=2 --set 'hosts 0.accept_time=5s'
}

@test "one that hangs in mid-storm is noticed within stock's time from the hang" {
	within hangs-midway '. + 60 + 13' "${small[@]}" --set job.ranks_per_host=16 \
		--set 'hosts 0.accept_time=2s'
}

@test "one that keeps accepting loses no client, just past their tries or hours past them" {
	keeps_all 2 9 14 'lognormal 500ms p99 10s'
	keeps_all 1 9 32 'exponential 5s'
	result storm user patched patched '.connections.established == 1024 and .time_s > 20000' \
		"${small[@]}" --set job.ranks_per_host=128 --set 'hosts 0.accept_time=20s'
}

@test "nor does it lose one to lost MADs" {
	result storm kernel patched patched '.connections.established == 1024' \
		--set fabric.hosts=65 --set fabric.loss=5%
}

@test "a bad list of services is refused with its line" {
	printf '[hosts]\noptions = failover_services=4420,nvme\n' >"$BATS_TEST_TMPDIR/bad.ini"
	run -2 cmstorm run "$BATS_TEST_TMPDIR/bad.ini"
	[[ $output == *'bad.ini:2: '*'"4420,nvme" is not valid'* ]]
	run -2 cmstorm run tests/scenarios/failover-hung.ini --set job.port=65535 \
		--set job.ranks_per_host=2
	[[ $output == *"pass the last port"* ]]
}

@test "random storms break no promise, and lose no more than on stock" {
	run -0 cmstorm search --count 100 -o "$BATS_TEST_TMPDIR"
	[[ $output == *"Of "[1-9]*" storms:"* ]]
}

@test "a client with no memory for a wait keeps all its tries, though a post fails too" {
	for storm in 253 613 686; do
		run -0 cmstorm search --seed $storm --count 1 -o "$BATS_TEST_TMPDIR"
		grep -E '^ +0 of +1  A client gives up sooner' <<<"$output"
	done
}
