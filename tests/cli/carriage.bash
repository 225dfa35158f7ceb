# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash

# same_on_both SCENARIO [OPTION]...
# Both carriages must give the same result and the same capture, byte for byte.
same_on_both() {
	local carriage out=$BATS_TEST_TMPDIR

	for carriage in ibsim tables; do
		cmstorm run "$@" --set fabric.carriage=$carriage --json --pcap "$out/$carriage.pcap" \
			>"$out/result"
		jq -e ".fabric.carriage == \"$carriage\" and .mads.total + .sidr.req > 0" "$out/result"
		jq 'del(.fabric.carriage)' "$out/result" >"$out/$carriage.json"
	done
	diff "$out/ibsim.json" "$out/tables.json"
	cmp "$out/ibsim.pcap" "$out/tables.pcap"
}
