#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# However a real run ends, no process or file is left. It runs as an ordinary
# user, with no sbin on the PATH; as nobody, if the tests are run by root.

setup_file() {
	# Not under bats' own folder, which only its owner can enter.
	home=$(mktemp -d)
	export home
	mkdir -p "$home/bin" "$home/lib/cmstorm"
	cp build/bin/cmstorm "$home/bin"
	find -L build/lib/cmstorm -maxdepth 1 -type f -exec cp {} "$home/lib/cmstorm" \;
	printf '[fabric]\nhosts = 8\n[job]\npattern = mesh\n' >"$home/storm.ini"
	chmod -R a+rX "$home"
}

teardown_file() {
	rm -rf "$home"
}

setup() {
	tmp=$home/tmp$BATS_TEST_NUMBER
	errors=$BATS_TEST_TMPDIR/errors
	mkdir -m 777 "$tmp"
	cd "$tmp" || return
	# A shell starts its background jobs with SIGINT ignored.
	cmstorm=(setsid env -i --default-signal=INT PATH=/usr/bin:/bin TMPDIR="$tmp"
		"$home/bin/cmstorm" run "$home/storm.ini")
	if ((EUID == 0)); then
		cmstorm=(setpriv --reuid=65534 --regid=65534 --clear-groups "${cmstorm[@]}")
	fi
}

teardown() {
	[[ -z ${pid-} ]] || kill -KILL "$pid"
}

eventually() {
	local deadline=$((SECONDS + 60))

	until "$@"; do
		((SECONDS < deadline)) || { echo "never came true: $*" && return 1; }
		sleep 0.05
	done
}

child() {
	pgrep --newest --exact --parent "$pid" "$1"
}

storming() {
	! ended || return 0
	grep -qs 'SUBNET UP' "$tmp"/*/opensm.log && guest=$(child linux) &&
		(($(pgrep --count --session "$guest") > 1))
}

# Starts a storm that would take minutes, and waits until all its processes are there.
start() {
	"${cmstorm[@]}" --set job.ranks_per_host=48 --set fabric.loss=50% \
		--set fabric.carriage="${1:-ibsim}" >/dev/null 2>"$errors" 3>&- &
	pid=$!
	eventually storming
	! ended || { cat "$errors" && return 1; }
	# Each child leads a session, which holds all of its descendants.
	sessions=$(pgrep --delimiter , --parent "$pid")
}

running() {
	pgrep --list-name --runstates D,R,S,T,t --session "$1"
}

ended() {
	! running "$pid" >/dev/null
}

exits_with() {
	local status=0

	eventually ended
	wait "$pid" || status=$?
	pid=
	cat "$errors"
	[ "$status" -eq "$1" ]
}

nothing_left() {
	! running "$sessions" && [ -z "$(ls -A "$tmp")" ]
}

# dies NAME MESSAGE [CARRIAGE]
dies() {
	start "${3-}"
	kill -KILL "$(child "$1")"
	exits_with 3
	grep -q "$2 died of signal 9" "$errors"
	nothing_left
}

@test "Ctrl-C cleans up before cmstorm ends" {
	start
	kill -INT -- "-$pid"
	exits_with 130
	nothing_left
}

@test "SIGTERM cleans up before cmstorm ends" {
	start
	kill -TERM "$pid"
	exits_with 143
	nothing_left
}

@test "SIGKILL of cmstorm leaves nothing" {
	start
	kill -KILL "$pid"
	exits_with 137
	eventually nothing_left
}

@test "SIGKILL of its process group leaves nothing" {
	start
	kill -KILL -- "-$pid"
	exits_with 137
	eventually nothing_left
}

@test "the death of ibsim ends the run with status 3" {
	dies ibsim ibsim
}

@test "the death of OpenSM ends the run, though MADs only follow its tables" {
	dies opensm opensm tables
}

@test "the death of the guest ends the run with status 3" {
	dies linux guest
}

@test "the death of a keeper ends the run with status 3" {
	dies storm-keeper storm-keeper
}

@test "a run that is killed does not disturb another" {
	"${cmstorm[@]}" --json >"$BATS_TEST_TMPDIR/alone"
	[ -z "$(ls -A "$tmp")" ]
	start
	"${cmstorm[@]}" --json >"$BATS_TEST_TMPDIR/beside" 3>&- &
	other=$!
	kill -KILL "$pid"
	wait "$other"
	exits_with 137
	jq -e '.connections.established == 28' "$BATS_TEST_TMPDIR/beside"
	cmp "$BATS_TEST_TMPDIR/alone" "$BATS_TEST_TMPDIR/beside"
	eventually nothing_left
}
