#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Failover services under many seeds, and the search for what gets worse.

load ../common
load ../failover

@test "a server that keeps accepting loses no client under 100 seeds, with a queue of 100 s" {
	keeps_all 100 9 14 'lognormal 400ms p99 8s'
}

# One accept of over 98 s is a hang, so no seed may draw one.
@test "nor with a queue of 10 minutes" {
	keeps_all 100 9 32 'lognormal 1500ms p99 12s'
}

@test "5,000 random storms break no promise, and lose no more than on stock" {
	run -0 cmstorm search --count 5000 -o "$BATS_TEST_TMPDIR"
	[[ $output == *"Of "[1-9]*" storms:"* ]]
}
