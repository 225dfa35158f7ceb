#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# compare and tune run their storms side by side, and that shows in no result.

load common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	first_core=$(taskset -pc $$ | grep -oP ': \K\d+')
	cat >storm.ini <<-END
		[fabric]
		hosts = 8
		[job]
		ranks_per_host = 8
		[hosts 0]
		accept_time = 3s
	END
}

teardown() {
	[[ -z ${pid-} ]] || kill "$pid"
}

needs_cores() {
	(($(nproc) > 1)) || skip "this machine has one core"
}

same_on_one_core() {
	cmstorm "$@" --json >all 2>all.log
	taskset -c "$first_core" cmstorm "$@" --json >one 2>one.log
	jq -e .version all
	cmp all one
	cmp all.log one.log
}

guests_at_once() {
	local deadline=$((SECONDS + WAIT_S))

	cmstorm "$@" storm.ini --set fabric.hosts=1000 --set 'hosts 0.accept_time=20ms' \
		--set fabric.carriage=tables &>/dev/null 3>&- &
	pid=$!
	until (($(pgrep --count --exact --parent "$pid" linux) > 1)); do
		((SECONDS < deadline))
		kill -0 "$pid"
		sleep 0.02
	done
}

@test "compare gives the same on one core" {
	needs_cores
	same_on_one_core compare storm.ini
	same_on_one_core compare storm.ini --set fabric.carriage=tables --set fabric.loss=3%
	same_on_one_core compare storm.ini --set 'script.at 9s=unlink hosts 2'
}

@test "tune gives the same on one core" {
	needs_cores
	same_on_one_core tune storm.ini
}

@test "compare has several guests at once" {
	needs_cores
	guests_at_once compare
}

@test "tune has several guests at once" {
	needs_cores
	guests_at_once tune
}

@test "a cable that one of tune's storms has pulled is back in for the next" {
	cat >>storm.ini <<-END
		[script]
		at 1000s = unlink hosts 2
	END
	run -0 --separate-stderr cmstorm tune storm.ini --set fabric.hosts=40 --json \
		--set job.ranks_per_host=1
	jq -e '.answer == "defaults"' <<<"$output"
}
