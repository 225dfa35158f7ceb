# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Starts real runs, and looks for what they leave. They run as an ordinary user
# with no sbin on the PATH; as nobody, if the tests are run by root.

setup_file() {
	# Not under bats' own directory, which only its owner can enter.
	home=$(mktemp -d)
	export home
	mkdir -p "$home/bin" "$home/lib/cmstorm"
	cp "$(command -v cmstorm)" "$home/bin"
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
	local deadline=$((SECONDS + WAIT_S))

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
# Its cable keeps ibsim and OpenSM running under either carriage.
start() {
	"${cmstorm[@]}" --set job.ranks_per_host=48 --set fabric.loss=50% \
		--set fabric.carriage="${1:-ibsim}" --set 'script.at 600min=unlink hosts 1' \
		>/dev/null 2>"$errors" 3>&- &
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
