#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The longer searches of cmstorm tune.

load ../common
load ../sweeps

setup() {
	enter_scratch
}

@test "a host that the scenario has stock stays so, and a margin of 1 takes less" {
	run -0 --separate-stderr cmstorm tune slow.ini --json --margin 1 --set 'hosts 0.module=stock'
	holds '.settings == { cm_response_timeout: 21, failover_timeout: 20 } and .patched_hosts == 1'
	holds '.result.connections.established == 1 and .result.mads.mra == 0'
}

@test "a longer MRA is preferred to a longer timeout, as it hides no dead peer" {
	run -0 --separate-stderr cmstorm tune slow.ini --json
	holds '.answer == "defaults"'
	by_default=$(jq .price.dead_peer_s <<<"$output")
	run -0 --separate-stderr cmstorm tune slow.ini --json --set 'hosts 0.accept_time=20min'
	holds '.settings == { mra_service_timeout: 25 }'
	holds ".price.dead_peer_s == $by_default"
	run -0 --separate-stderr cmstorm run slow.ini --json --set 'hosts 0.accept_time=30min'
	holds '.connections.established == 0'
}

@test "on a lossy fabric, tune gives back the retries that the ranks do not ask for" {
	run -0 --separate-stderr cmstorm tune slow.ini --json --set 'hosts 0.accept_time=0' \
		--set job.retries=0 --set job.ranks_per_host=50 --set fabric.loss=10%
	holds '.settings | keys == ["max_cm_retries"]'
	holds '.summary | test("under 40 seeds")'
}

@test "tune says when only the margin cannot be had" {
	run -1 --separate-stderr cmstorm tune slow.ini --json --set 'script.at 150s=crash hosts 0'
	holds '.answer == "no_margin" and .modprobe == null and .price == null'
}

tune_case() {
	run --separate-stderr cmstorm tune "$ROOT/tests/cli/cases/$1.ini" --json "${@:2}"
}

@test "a launch of 8,640 ranks needs only a larger backlog" {
	tune_case weekly-failure
	holds '[.cures[] | .settings, .needs_module] == [{ max_backlog: 16384 }, false, {}, true]'
}

@test "ring drops that only cost time get a larger ring" {
	tune_case ring-drops
	holds '.answer == "no_module" and (.cures[0].settings | keys) == ["recv_queue_size"]'
}

@test "a timeout in the middle is found, where the highest fails" {
	tune_case tune-middle-value
	holds 'any(.cures[].settings; keys == ["cm_response_timeout", "failover_timeout"] and
		.cm_response_timeout <= 24)'
}

@test "no setting helps clients that have a deadline" {
	tune_case deadline --set fabric.hosts=9 --set 'hosts 0.accept_time=200ms'
	holds '.answer == "none" and (.summary | test("own deadline"))'
}

@test "a storage server's queue delays no client's failover" {
	sets=(--set job.port=4420 --set fabric.hosts=65 --set 'hosts 0.listener=kernel'
		--set 'hosts 0.accept_time=8s')
	run -0 --separate-stderr cmstorm tune slow.ini --json --failover-limit 2min "${sets[@]}"
	holds '.answer == "defaults" and (.price | .stock_client_failover_s < 110 and .failover_s < 110)'
}

@test "in 200 random storms, tune finds a fix if any exists, and each holds under new seeds" {
	tune-truth --count 200 .
}

@test "--goal decides what is too slow" {
	burst=("$ROOT/tests/cli/cases/backlog-burst.ini" --json --set fabric.hosts=9 --set hosts.backlog=4)
	run -0 --separate-stderr cmstorm tune "${burst[@]}" --goal 10min
	holds '.answer == "stock"'
	slow_s=$(jq .result.time_s <<<"$output")
	run -0 --separate-stderr cmstorm tune "${burst[@]}" --goal "$(jq -n "$slow_s - 1")s"
	holds '.cures[0].time_s <= .goal.time_s and (.summary | test("but misses the goal"))'
	run -1 --separate-stderr cmstorm tune slow.ini --goal 20s --set 'hosts 0.accept_time=1s' \
		--set 'script.at 0s=stall hosts 0 for 30s'
	[[ $(prose) == "No setting meets the goal of 20.0 s. The fastest that loses nothing takes 31.0 s"* ]]
}

@test "a service's own backlog is raised" {
	printf '%s\n' '[service beegfs]' 'port = 8003' 'servers = 0' 'listener = user' 'backlog = 2' \
		'connections = 16' 'accept_time = 10ms' >one.ini
	run -0 --separate-stderr cmstorm tune one.ini --json --no-module
	holds '.cures[0] | .needs_program and .settings.max_backlog == 16 and .time_s == 0.16'
}
