# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# What the tests of compare, sweep, tune and their reports share.

# Works in the test's own directory, with slow.ini: one accept that outlasts stock's 16 tries.
enter_scratch() {
	export ROOT=$PWD
	export TMPDIR=$BATS_TEST_TMPDIR/tmp
	mkdir "$TMPDIR"
	cd "$BATS_TEST_TMPDIR" || return
	printf '[hosts 0]\nlistener = deferred\naccept_time = 120s\n' >slow.ini
}

# Usage: holds FILTER [FILE]. Fails, and shows the JSON, unless jq finds FILTER true of it.
holds() {
	local json=${output-}

	[[ ! ${2-} ]] || json=$(cat "$2")
	[[ $(jq "$1" <<<"$json") == true ]] || {
		echo "not true: $1"
		jq -c . <<<"$json"
		return 1
	}
}

# The output as one line, whatever its line breaks and comment signs.
prose() {
	tr -d "#" <<<"${output-}" | tr -s ' \n' ' ' | sed 's/^ //'
}

# Usage: eventually COMMAND...
eventually() {
	local deadline=$((SECONDS + WAIT_S))

	until "$@"; do
		((SECONDS < deadline)) || return 1
		sleep 0.05
	done
}

has_ended() {
	[[ $(ps -o state= -p "$1") != [RSDT] ]]
}

# Usage: finished_runs DIRECTORY. The results that are whole.
finished_runs() {
	grep -lx '}' "$1"/runs/*.json 2>/dev/null
}

# Every process that a sweep starts inherits TMPDIR, which is this test's alone.
storm_processes() {
	local environ

	# Others end meanwhile, so only the last status counts.
	grep . < <(grep -lszx "TMPDIR=$TMPDIR" /proc/[0-9]*/environ | while read -r environ; do
		grep -sE '^(cmstorm|ibsim|opensm|linux|vmlinux)' "${environ%environ}comm" || true
	done)
}

nothing_is_left() {
	[[ ! $(storm_processes) && ! $(ls -A "$TMPDIR") ]]
}
