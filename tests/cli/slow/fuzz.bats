#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The long round of fuzzing under ASan and UBSan.

load ../common

@test "the dump parser survives 400,000 fuzzed inputs" {
	tests/fuzz/run dump 400000 2
}

@test "the scenario parser survives 400,000 fuzzed inputs" {
	tests/fuzz/run scenario 400000 2
}

@test "the capture reader survives 400,000 fuzzed inputs" {
	tests/fuzz/run capture 400000 2
}

@test "the snapshot reader survives 400,000 fuzzed inputs" {
	tests/fuzz/run snapshot 400000 2
}

@test "the tests of the commands draw no report" {
	tests/sanitized cmload cmstat cmstat-{capture,cases,check,fleet} compare import names report run \
		sweep topology tune
}
