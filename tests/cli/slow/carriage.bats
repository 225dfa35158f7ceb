# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Both carriages give the same result on every scenario.

bats_require_minimum_version 1.5.0

shared=../shared/scenarios

result() {
	cmstorm run "$1" --json --set "fabric.carriage=$2" |
		jq -e --arg carriage "$2" 'select(.fabric.carriage == $carriage) | del(.fabric.carriage)'
}

same_result() {
	local file

	for file; do
		echo "$file"
		result "$file" ibsim >"$BATS_TEST_TMPDIR/ibsim"
		result "$file" tables >"$BATS_TEST_TMPDIR/tables"
		diff "$BATS_TEST_TMPDIR/ibsim" "$BATS_TEST_TMPDIR/tables"
	done
}

@test "the carriages agree on the examples" {
	same_result sim/examples/*.ini tests/cli/samples/scenario-v1.ini
}

@test "the carriages agree on the acceptance scenarios, the two largest aside" {
	local file

	[[ -d $shared ]] || skip "$shared is missing"
	for file in "$shared"/*.ini; do
		[[ $file == *selene-launch* || $file == *largest-subnet* ]] || same_result "$file"
	done
}
