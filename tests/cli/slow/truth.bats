#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# cmstat against the simulator.

load ../common

@test "2,000 random storms: verdicts, culprits, advice and captures are right" {
	cmstat-truth --count 2000 "$BATS_TEST_TMPDIR"
}
