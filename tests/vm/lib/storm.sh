# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2034
# A deaf listener and its clients, both rdma-core's cmtime, and what the cable
# between them shows. For a test to source.

CAPTURE=1
LISTENER=192.0.2.1

# have_storm, for requires(). cmtime spins on sched_yield() while it waits, which
# would keep a core of the host busy for minutes, so it gets one that sleeps.
have_storm() {
	local cc=cc

	[[ $MACHINE != arm64 ]] || cc=aarch64-linux-gnu-gcc
	have_program cmtime tshark $cc
	$cc -shared -fPIC -o "$WORK/nap.so" -include unistd.h -x c - \
		<<<'int sched_yield(void) { return usleep(20000); }'
}

# start_deaf_listener BACKLOG, in a guest.
start_deaf_listener() {
	echo "$1" >/proc/sys/net/rdma_ucm/max_backlog
	cmtime -p 47471 >/dev/null &
	echo $! >/run/listener.pid
	wait_until 60 listening 47471
	kill -STOP $!
}

# wake_listener SECONDS, in its guest: that long after the first REQ.
wake_listener() {
	wait_until 120 counter_is_positive cm_rx_msgs/req
	sleep "$1"
	kill -CONT "$(</run/listener.pid)"
}

counter_is_positive() {
	(($(counter "$1") > 0))
}

stop_listener() {
	kill -KILL "$(</run/listener.pid)"
	wait_until 60 cm_is_unused
}

cm_is_unused() {
	(($(</sys/module/rdma_ucm/refcnt) == 0))
}

# run_client CONNECTIONS, in a guest: prints cmtime's lines, each after its time in ms.
run_client() {
	local line

	LD_PRELOAD=$WORK/nap.so stdbuf -oL cmtime -s "$LISTENER" -p 47471 -c "$1" -t 20000 |
		while read -r line; do
			echo "$((${EPOCHREALTIME/./} / 1000)) $line"
		done
}

# new_mads FIELD...: tshark's fields of the CM MADs captured since the last call.
new_mads() {
	local seen=0 field fields=()

	[[ ! -e $WORK/frames ]] || seen=$(<"$WORK/frames")
	for field in frame.number "$@"; do
		fields+=(-e "$field")
	done
	tshark -n -r "$WORK/link.pcap" -T fields "${fields[@]}" \
		-Y "infiniband.mad.mgmtclass == 7 && frame.number > $seen" 2>/dev/null >"$WORK/mads"
	[[ ! -s $WORK/mads ]] || tail -n 1 "$WORK/mads" | cut -f 1 >"$WORK/frames"
	cut -f 2- "$WORK/mads"
}

# values_in_req CLIENT: both timeouts and the retries of a REQ on the cable.
# Nothing need listen: the REJ ends the attempt.
values_in_req() {
	on "$1" ucmatose -s "$LISTENER" -p 9 &>/dev/null || true
	new_mads infiniband.cm.req.{remoteresptout,localresptout,maxcmretr} | grep x | tail -n 1 |
		xargs printf '%d %d %d'
}

# deaf_storm LISTENER CLIENT CONNECTIONS BACKLOG SECONDS
# Needs a fresh load_cm in both. Fills STORM with the MADs on the cable (req, mra,
# rej, rep, rtu), the connections that timed out (failed), when the last of them
# did (failed_ms) and when the last RTU crossed (time_ms).
deaf_storm() {
	local waker key value

	on "$1" start_deaf_listener "$4"
	on "$1" wake_listener "$5" &
	waker=$!
	on "$2" run_client "$3" >"$WORK/client"
	wait "$waker"
	on "$1" stop_listener

	declare -gA STORM=()
	while read -r key value; do
		STORM[$key]=$value
	done < <(
		awk '$2 == "connecting" { start = $1 }
			/UNREACHABLE, error: -110/ { failed++; when = $1 - start }
			END { printf "failed %d\nfailed_ms %d\n", failed, when }' "$WORK/client"
		new_mads frame.time_relative infiniband.mad.attributeid | awk '
			NR == 1 { start = $1 }
			{ count[$2]++ }
			$2 == "0x0014" { last = $1 - start }
			END {
				split("req mra rej rep rtu", name)
				for (i = 1; i <= 5; i++)
					print name[i], count["0x001" (i - 1)] + 0
				printf "time_ms %d\n", last * 1000
			}'
	)
}
