# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# For suites that print TAP themselves.

tap_count=0
tap_failed=0

# tap_check NAME COMMAND...: passes if the command does, and else shows its output.
tap_check() {
	local output

	tap_count=$((tap_count + 1))
	if output=$("${@:2}" 2>&1); then
		echo "ok $tap_count - $1"
	else
		tap_failed=1
		echo "not ok $tap_count - $1"
		echo "# ${output//$'\n'/$'\n'# }"
	fi
}

tap_skip() {
	tap_count=$((tap_count + 1))
	echo "ok $tap_count - $1 # SKIP $2"
}

tap_end() {
	echo "1..$tap_count"
	exit $tap_failed
}
