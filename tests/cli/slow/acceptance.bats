# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The acceptance runs that take long.

bats_require_minimum_version 1.5.0

shared=../shared/scenarios

setup() {
	[[ -d $shared ]] || skip "$shared is missing"
}

@test "selene-launch: all of a real machine's ranks connect, where stock loses thousands" {
	cmstorm run "$shared/selene-launch.ini"
	run -1 --separate-stderr cmstorm run "$shared/selene-launch.ini" --json \
		--set hosts.module=stock
	jq -e '.connections.failed > 5000' <<<"$output"
}

@test "slow-mesh: stock loses most connections" {
	run -1 --separate-stderr cmstorm run "$shared/slow-mesh.ini" --json --set hosts.module=stock
	jq -e '.connections.established < 4000 and .mads.total > 1000000' <<<"$output"
}
