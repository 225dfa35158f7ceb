#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# On the newest kernel a port has only 128 requests unanswered. Host 1 sends 1,024 to
# host 0, which is slow, and then one to host 2, which is healthy. That one begins late,
# when the others have had their MRAs.

load ../common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	printf '1 0\n%.0s' {1..1024} >pairs
	echo '1 2' >>pairs
	printf '%s\n' '[fabric]' 'kernel = latest' 'hosts = 3' '[job]' 'pairs = pairs' \
		'max_in_flight = 900' '[hosts 0]' 'accept_time = 1s' >storm.ini
}

# healthy_wait_s LISTENER SERVER CLIENT
healthy_wait_s() {
	cmstorm run storm.ini --json --set "hosts 0.listener=$1" --set "hosts 0.module=$2" \
		--set "hosts 1.module=$3" |
		jq -e '[.worst_hosts[] | select(.host == 2).max_wait_s] | add // 0 | ceil'
}

@test "a patched client waits no longer for the healthy host than a stock one" {
	for listener in kernel deferred user; do
		stock_s=$(healthy_wait_s $listener stock stock)
		((stock_s > 0))
		for server in stock patched; do
			patched_s=$(healthy_wait_s $listener $server patched)
			echo "$listener, $server server: $patched_s s against $stock_s s"
			((patched_s <= stock_s))
		done
	done
}

@test "a stock client of a patched server waits longer, by as much as the manual says" {
	grep -F "$(healthy_wait_s kernel patched stock) s, not $(healthy_wait_s kernel stock stock) s" \
		"$OLDPWD/Documentation/infiniband/cm-study.rst"
}
