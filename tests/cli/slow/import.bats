#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# cmstorm import, by round trip.

load ../common

@test "90 % of 200 random storms come back within 10 %, and import says so of the others" {
	import-truth --seed 1001 --count 200 "$BATS_TEST_TMPDIR"
}
