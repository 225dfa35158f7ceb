# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# For the benchmarks of the module and of the guest.

missed=0

# target TEXT EXPRESSION: prints whether an awk expression holds.
target() {
	if awk "BEGIN { exit !($2) }"; then
		echo "met:    $1"
	else
		echo "MISSED: $1"
		missed=1
	fi
}

finish() {
	exit $missed
}

# The proportional set size of a process and all below it, in KiB.
tree_kib() {
	local child total

	total=$(awk '/^Pss:/ { print $2 }' "/proc/$1/smaps_rollup" 2>/dev/null)
	for child in $(pgrep -P "$1"); do
		total=$((total + $(tree_kib "$child")))
	done
	echo "${total:-0}"
}

# measure ARGUMENT...: runs cmstorm, as nobody where that can be, and sets wall_s,
# cpu_s and peak_mib for all its processes. Fails if the run does.
# shellcheck disable=SC2034
measure() {
	local times pid kib peak=0 as_user=() user_s system_s

	times=$(mktemp)
	if ((EUID == 0)); then
		as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
		"${as_user[@]}" "$(command -v cmstorm)" --version &>/dev/null || as_user=()
	fi
	/usr/bin/time -o "$times" -f '%e %U %S' "${as_user[@]}" "$(command -v cmstorm)" run "$@" &
	pid=$!
	while kill -0 $pid 2>/dev/null; do
		kib=$(tree_kib $pid)
		peak=$((kib > peak ? kib : peak))
		sleep 0.3
	done
	read -r wall_s user_s system_s < <(tail -n 1 "$times")
	rm "$times"
	cpu_s=$(awk "BEGIN { print $user_s + $system_s }")
	peak_mib=$((peak / 1024))
	wait $pid
}
