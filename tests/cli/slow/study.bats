#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The study's main claim, and whether its page still tells the truth.

load ../common
load ../sweeps

@test "on a sound fabric, patched loses no connection that stock keeps in 200 further storms" {
	run -0 study search 100001 200
	grep -E 'where no MAD is dropped or late: 0 of 1[0-9]{2} storms' <<<"$output"
}

@test "the README's figures for 256 hosts are today's; make study renews them" {
	run -0 --separate-stderr cmstorm compare sim/study/01-size.ini --set fabric.hosts=256 --json
	today=$(jq -r '[.stock, .long_timeout, .patched | .mads.total] | join(" ")' <<<"$output")
	[[ $(sed '1,/study: 01-size /d' README.md | grep -m 1 '^| 256 |' | tr -d , | grep -oP '\d+(?= MADs)' | xargs) == "$today" ]]
}
