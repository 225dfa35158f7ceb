#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# make static. tests/vm/slow/static.test has what takes a live kernel.

load common
load cmstat/host

setup() {
	env -u MAKEFLAGS -u MAKELEVEL make -s static BUILD="${BUILD:-build}"
	stock_host
	cp "${BUILD:-build}/static/cmstat" "$ROOT"
	unshare -r true || skip "user namespaces are not allowed here"
}

# alone ARGUMENT...: on a node whose only other files are those of /sys and /proc.
alone() {
	unshare -r "$(PATH=$PATH:/usr/sbin command -v chroot)" "$ROOT" /cmstat --root / "$@"
}

@test "with no library and no locale, it says what the usual cmstat says" {
	count tx_msgs/req=395 tx_retries/req=270
	for command in show check; do
		run cmstat --root "$ROOT" $command
		expected="$status $output"
		run alone $command
		[[ "$status $output" == "$expected" && $output == *REQ* ]]
	done
}
