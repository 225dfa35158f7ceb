#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# cmstat against the simulator. The limits are shares, which a smaller sample misses by chance.

load common

@test "1,000 random storms: verdicts, culprits, advice and captures are right" {
	cmstat-truth --count 1000 "$BATS_TEST_TMPDIR"
}
