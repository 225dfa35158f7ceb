# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# What stock makes of the acceptance scenarios that it takes long over.

bats_require_minimum_version 1.5.0

shared=../shared/scenarios

@test "slow-mesh: stock loses most connections" {
	[[ -d $shared ]] || skip "$shared is missing"
	run -1 --separate-stderr cmstorm run "$shared/slow-mesh.ini" --json --set hosts.module=stock
	jq -e '.connections.established < 4000 and .mads.total > 1000000' <<<"$output"
}
