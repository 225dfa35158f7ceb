#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The study's main claim, and whether its page still tells the truth.

load ../common
load ../sweeps

@test "in 200 further storms, patched breaks no promise, and its costs are counted" {
	cd "$BATS_TEST_TMPDIR"
	run -0 cmstorm search --seed 100001 --count 200
	grep -E '^ +[1-9][0-9]* of +[0-9]+  Allowed: sends more MADs' <<<"$output"
	[[ $output == *"is worse than stock in none." ]]
}

@test "the README's figures for 256 hosts are today's; make study renews them" {
	run -0 --separate-stderr cmstorm compare sim/study/01-size.ini --set fabric.hosts=256 --json
	today=$(jq -r '[.stock, .long_timeout, .patched | .mads.total] | join(" ")' <<<"$output")
	[[ $(sed '1,/study: 01-size /d' README.md | grep -m 1 '^| 256 |' | tr -d , | grep -oP '\d+(?= MADs)' | xargs) == "$today" ]]
}
