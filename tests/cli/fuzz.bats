#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# A short round of fuzzing under ASan and UBSan; slow/fuzz.bats has the long one.

load common

@test "the dump parser survives 10,000 fuzzed inputs" {
	tests/fuzz/run dump 10000
}

@test "the scenario parser survives 10,000 fuzzed inputs" {
	tests/fuzz/run scenario 10000
}

@test "the capture reader survives 10,000 fuzzed inputs" {
	tests/fuzz/run capture 10000
}

@test "the snapshot reader survives 10,000 fuzzed inputs" {
	tests/fuzz/run snapshot 10000
}

@test "the unit tests, and the commands that name causes, draw no report" {
	tests/sanitized causes
}
