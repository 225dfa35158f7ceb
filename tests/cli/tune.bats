#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# cmstorm tune

load common
load sweeps

setup() {
	enter_scratch
}

# Usage: established SET... Prints under how many of three seeds.
established() {
	for seed in 1 2 3; do
		cmstorm run slow.ini --json --seed $seed "${@/#/--set=}" 2>/dev/null || return
	done | jq -s 'map(.connections.established) | add'
}

@test "tune says when stock is enough, and prints no setting" {
	run -0 --separate-stderr cmstorm tune slow.ini --set 'hosts 0.accept_time=60s'
	[[ $(prose) == "Nothing needs to be set or installed"* ]]
	run ! grep -v '^#' <<<"$output"
}

@test "the margin rules out stock where it only just holds" {
	run -0 --separate-stderr cmstorm tune slow.ini --json --set 'hosts 0.accept_time=90s'
	holds '.answer == "defaults" and .settings == {} and .modprobe == "# ib_cm needs no option"'
	holds '.price.dead_peer_s - .stock_price.dead_peer_s | . >= 0 and . <= 6.4'
	holds '.price.hung_listener_s > 1000 and .stock_price.hung_listener_s < 110'
}

@test "where only clients can be changed, tune finds the least timeout, and its cost" {
	run -0 --separate-stderr cmstorm tune slow.ini --diallers-only --margin 1.6
	[[ $(grep -v '^#' <<<"$output") == "options ib_cm cm_response_timeout=22 failover_timeout=20" ]]
	[[ $(prose) == *"on 1 of 2 hosts (the clients)"* ]]
	# 16 tries of 18.4 s and of 6.1 s, and more from jitter and the timer wheel.
	grep -E 'is dead from the start +(29[5-9]|3[0-3].)\.. s +(9[89]|10.|110)\.. s$' <<<"$output"

	slower=('hosts 0.module=stock' 'hosts 0.accept_time=192s')
	[[ $(established "${slower[@]}" 'hosts 1.options=cm_response_timeout=22') == 3 ]]
	[[ $(established "${slower[@]}" 'hosts 1.options=cm_response_timeout=21') == [012] ]]
}

@test "tune says when no setting helps" {
	run -1 --separate-stderr cmstorm tune slow.ini --set 'script.at 10s=crash hosts 0'
	[[ $(prose) == "No setting helps."*"host 0: this host went down"* ]]
	run ! grep -v '^#' <<<"$output"
}

@test "tune refuses a margin under 1" {
	for margin in 0.5 nan 1e9; do
		run -2 cmstorm tune slow.ini --margin "$margin"
		[[ $output == *"expected a factor from 1 to 100"* ]]
	done
}

# tune_case NAME [OPTION]...: leaves the JSON in $output.
tune_case() {
	run -0 --separate-stderr cmstorm tune "$ROOT/tests/cli/cases/$1.ini" --json "${@:2}"
}

@test "a backlog that overflows: the sysctl comes before the module, and alone with --no-module" {
	sets=(--set job.ranks_per_host=1100 --set 'hosts 0.listener=user' --set 'hosts 0.accept_time=1ms'
		--set 'script.at 0s=stall hosts 0 for 2min')
	run -0 --separate-stderr cmstorm tune slow.ini --json "${sets[@]}"
	holds '[.cures[] | .needs_module, .lines[0].line] ==
	       [false, "net.rdma_ucm.max_backlog = 2048", true, null]'
	holds '.answer == "defaults" and .cures[0].hosts == "node[0-1]" and
	       .cures[0].price == .stock_price'
	run -0 --separate-stderr cmstorm tune slow.ini --json --no-module "${sets[@]}"
	holds '.answer == "no_module" and .modprobe == null and (.cures | length) == 1'
}

@test "a slow launch is a fault, and the program's own backlog is named" {
	tune_case backlog-burst --set fabric.hosts=9 --set hosts.backlog=4
	holds '.summary | startswith("Stock loses no connection, but is slow")'
	holds '[.cures[] | .needs_module, .needs_program] == [true, false, false, true] and
	       (.cures[1] | .lines == [] and (.summary | test("own listen.. backlog of 4 is the limit")))'
}

@test "no timeout goes under what other programs get" {
	tune_case tune-lowers-timeout
	holds '.settings == { cm_response_timeout: 20 }'
}

@test "a storm that only some seeds break is not called healthy" {
	tune_case tune-one-seed --seed 2 --margin 1
	holds '.answer != "stock" and .seeds > 20'
}

@test "--failover-limit adds failover_timeout, or finds that nothing keeps it" {
	run -0 --separate-stderr cmstorm tune slow.ini --json --diallers-only --failover-limit 2min \
		--margin 1.6
	holds '.settings == { cm_response_timeout: 22, failover_timeout: 20 } and .price.failover_s < 120'
	run -1 --separate-stderr cmstorm tune slow.ini --json --diallers-only --failover-limit 2min \
		--set job.port=4420
	holds '.cures == [] and (.summary | test("keeps storage.s failover within 120.0 s"))'
}

@test "--goal says at once that the accepts are the limit, and either of its remedies meets it" {
	sets=(--set job.ranks_per_host=7 --set 'hosts 0.accept_time=3s' --goal 10s)
	run -1 --separate-stderr cmstorm tune slow.ini --json "${sets[@]}"
	[[ ! $stderr ]]
	holds '.answer == "accepts" and .result == null and
	       .goal == { time_s: 10, accept_limit_s: 21, max_connections: 3, max_accept_time_s: 1.4 } and
	       (.summary | test("at most 3 connections, or an accept may take at most 1.4 s"))'
	for remedy in job.ranks_per_host=3 'hosts 0.accept_time=1.4s'; do
		run -0 --separate-stderr cmstorm tune slow.ini "${sets[@]}" --set "$remedy"
		[[ $(prose) == *"That meets the goal of 10.0 s."* ]]
	done
	run -2 cmstorm tune slow.ini --goal 0
}

@test "a service that another holds up needs a fix, and failover is that of the slowest service" {
	printf '%s\n' '[service nvme]' 'port = 4420' 'servers = 0' '[service lustre]' 'port = 987' \
		'servers = 0' 'response_timeout = 22' '[script]' 'at 0s = stall hosts 0 service nvme for 1min' >two.ini
	run -0 --separate-stderr cmstorm tune two.ini --json
	holds '.answer == "defaults" and (.summary | test("lustre takes 60.0 s, and could take 0 s")) and
	       .stock_price.failover_s > 270'
	# No other program is in the storm, but the hosts may run one, and its clients wait for long MRAs.
	holds '.price.hung_listener_s > 1000 and .stock_price.hung_listener_s < 310'
	run -0 --separate-stderr cmstorm tune two.ini --json --set 'service lustre.deadline=2min'
	holds '.price.failover_s == 120 and .stock_price.failover_s == 120'
}
