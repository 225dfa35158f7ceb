# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2034,SC2153
# cmstat list and cmstat trace, while a client meets each kind of trouble. For a test to source.

# shellcheck source=tests/vm/lib/cmstat.sh
. tests/vm/lib/cmstat.sh
# shellcheck source=tests/vm/lib/listeners.sh
. tests/vm/lib/listeners.sh

TRACING=/sys/kernel/tracing
SERVER=192.0.2.1 CLIENT=192.0.2.2
WALLED=192.0.2.11 DYING=192.0.2.12 UNROUTED=192.0.2.22 NO_ARP=192.0.2.23 NOBODY=192.0.2.77
declare -A PORT=([healthy]=47001 [closed]=47002 [refusing]=47003 [nobody]=47004 [walled]=47005
	[stopped]=47006 [dying]=47007 [unrouted]=47008 [blocked]=47009 [behind]=47010
	[no_arp]=47011)

have_trace() {
	have_program ucmatose nft tshark jq
	cc -O2 -Wall -Werror -o "$WORK/hold" tests/vm/trace/hold.c -lrdmacm
}

# start NAME COMMAND...: in the background. Its PID is then in $WORK/NAME.pid.
start() {
	"${@:2}" &>"$WORK/$1.log" &
	echo $! >"$WORK/$1.pid"
}

# start_trace [OPTION]...: its lines go to $WORK/$GUEST.trace, and the rest to $GUEST.said.
start_trace() {
	rm -f "$WORK/$GUEST".{said,status}
	(
		cmstat trace "$@" >"$WORK/$GUEST.trace" 2>"$WORK/$GUEST.said" &
		echo $! >/run/trace.pid
		wait $! && echo 0 >"$WORK/$GUEST.status" || echo $? >"$WORK/$GUEST.status"
	) &>/dev/null &
	wait_until 60 grep -qs 'cmstat: tracing' "$WORK/$GUEST.said"
}

# stop_trace [SIGNAL]: prints its status.
stop_trace() {
	kill "-${1:-INT}" "$(</run/trace.pid)"
	wait_until 120 test -s "$WORK/$GUEST.status"
	cat "$WORK/$GUEST.status"
}

has_ended() {
	[[ ! -e /proc/$(<"$WORK/$1.pid")/fd/1 ]]
}

wall() {
	nft "add table ip wall; add chain ip wall in { type filter hook input priority 0; };
		add rule ip wall in ip daddr $1 udp dport 4791 drop"
}

# serve CASE CONNECTIONS
serve() {
	start "$1.server" ucmatose -c "$2" -C 0 -p "${PORT[$1]}"
	wait_until 60 listening "${PORT[$1]}"
}

# ask CASE ADDRESS CONNECTIONS [OPTION]...
ask() {
	start "$1.client" ucmatose -s "$2" -c "$3" -C 0 -p "${PORT[$1]}" "${@:4}"
}

# One listener is older than the trace.
set_up_server() {
	ip -batch - <<-END
		address add $WALLED/24 dev eth0
		address add $DYING/24 dev eth0
		route add prohibit $UNROUTED
		neighbour add $UNROUTED lladdr 02:00:00:00:00:02 dev eth0
	END
	wall $WALLED
	serve healthy 2
	start_trace --json -w "$WORK/$GUEST.pcap"
	serve refusing 1
	serve dying 2
	serve unrouted 1
	serve behind 1
	echo 1 >/proc/sys/net/rdma_ucm/max_backlog
	serve stopped 3
	kill -STOP "$(<"$WORK/stopped.server.pid")"
	start_listeners "port=${PORT[blocked]}"
}

meet_quick_trouble() {
	local name

	ip address add $UNROUTED/24 dev eth0
	ip address add $NO_ARP/24 dev eth0
	echo 8 >/proc/sys/net/ipv4/conf/eth0/arp_ignore
	start_trace --json -w "$WORK/$GUEST.pcap"
	mkfifo /run/hold
	"$WORK/hold" $DYING "${PORT[dying]}" </run/hold &>"$WORK/dying.client.log" &
	echo $! >"$WORK/dying.client.pid"
	sleep inf >/run/hold 2>/dev/null &
	echo $! >/run/holder.pid
	ask healthy $SERVER 2
	ask closed $SERVER 1
	ask refusing $SERVER 2
	ask unrouted $SERVER 1 -b $UNROUTED
	ask nobody $NOBODY 1
	ask walled $WALLED 1
	ask stopped $SERVER 3
	for name in healthy closed refusing unrouted; do
		wait_until 60 has_ended "$name.client"
	done
	wait_until 60 grep -q up "$WORK/dying.client.log"
}

meet_lasting_trouble() {
	kill "$(</run/holder.pid)"
	ask no_arp $SERVER 1 -b $NO_ARP
	wait_until 60 has_ended nobody.client
}

# captured GUEST CASE FILTER: of the counts of that connection's messages so far. Fails if it is false.
captured() {
	{ cmstat capture --json --all "$WORK/$1.pcap" 2>/dev/null || true; } |
		jq -er "first(.connections[] | select(.port == ${PORT[$2]})).messages | $3"
}

# await_messages GUEST CASE CONDITION, on the host.
await_messages() {
	local deadline=$((SECONDS + 120))

	until captured "$@" >/dev/null; do
		((SECONDS < deadline))
		sleep 0.3
	done
}

# traced GUEST CASE FILTER: of the lines for that port, sorted and without repeats.
traced() {
	jq -rs --argjson port "${PORT[$2]}" "map(select(.port == \$port) | [$3] | join(\" \")) | unique | join(\", \")" \
		"$WORK/$1.trace"
}

# listed GUEST CASE FILTER: the same, of the connections in $WORK/GUEST.list.
listed() {
	jq -r --argjson port "${PORT[$2]}" ".connections | map(select(.port == \$port or .peer_port == \$port) |
		[$3] | join(\" \")) | join(\", \")" "$WORK/$1.list"
}

pid() {
	cat "$WORK/$1.pid"
}

# check_lists SERVER CLIENT MODULE
check_lists() {
	local stopped client counts

	stopped="$(pid stopped.server) true $CLIENT unanswered" client="$(pid stopped.client) $SERVER connecting"
	on "$1" cmstat list --json >"$WORK/$1.list"
	on "$2" cmstat list --json >"$WORK/$2.list"
	on "$1" cmstat list >&2
	check_equal "$3: list has the stuck requests of a client" "$client, $client, $client" \
		"$(listed "$2" stopped '.pid, .peer, .state')"
	check_equal "$3: a teardown that waits" "$(pid dying.client) hold $DYING closing" \
		"$(listed "$2" dying '.pid, .comm, .peer, .state')"
	check_equal "$3: a request in the callback of a kernel listener" "true listeners $CLIENT unanswered" \
		"$(listed "$1" blocked '.kernel, .comm, .peer, .state')"
	check_equal "$3: no established connection, unless it is asked for" " established" \
		"$(listed "$1" dying .state) $(on "$1" cmstat list --all --json --port "${PORT[dying]}" |
			jq -r '.connections[].state')"
	check_equal "$3: any user sees who listens, and what a stopped listener was told" "$stopped" \
		"$(on "$1" as_nobody cmstat list --json --pid "$(pid stopped.server)" |
			jq -j '.connections[] | "\(.pid) \(.stopped) \(.peer) \(.state)"')"
	[[ $3 == patched ]] || return 0
	check_equal "patched: root also sees the two that its backlog has no room for" \
		"$stopped, $stopped, $stopped 3 2" "$(listed "$1" stopped '.pid, .stopped, .peer, .state') $(
			jq -j ".listeners[] | select(.port == ${PORT[stopped]}) | .unanswered, \" \", .queued + .parked" \
				"$WORK/$1.list")"
	counts=$(captured "$2" blocked '"\(.req) \(.mra)"')
	check_equal "patched: both ends have the CM's state, the tries, the MRAs and the age" \
		"MRA_REQ_RCVD $counts true REQ_RCVD $counts true DREQ_SENT true" \
		"$(listed "$2" blocked '.cm_state, .tries, .mras, .age_ms > 4000') $(
			listed "$1" blocked '.cm_state, .tries, .mras, .age_ms > 4000') $(
			listed "$2" dying '.cm_state, .tries > 1')"
}

# check_findings SERVER CLIENT MODULE
check_findings() {
	local line

	mkdir "$WORK/job-$3"
	on "$1" cmstat --json >"$WORK/job-$3/server.json" &
	on "$2" cmstat --json >"$WORK/job-$3/client.json"
	wait $!
	cmstat check --snapshot "$WORK/job-$3/client.json" --json >"$WORK/check.json" || true
	check "$3: check names a client's process and its peer" \
		grep -q "^ucmatose\[$(pid stopped.client)\] has 3 requests .* $SERVER:${PORT[stopped]} " \
		<(finding request-stuck '.evidence[]')
	cmstat check --snapshot "$WORK/job-$3/server.json" --json >"$WORK/check.json" || true
	check "$3: and a stopped listener" \
		grep -q "^ucmatose\[$(pid stopped.server)\] is stopped, .* from $CLIENT:" \
		<(finding process-stuck '.evidence[]')
	check "$3: fleet names that process" \
		grep -q "^$1: ucmatose\[$(pid stopped.server)\] .* does not answer its peers" <(cmstat fleet "$WORK/job-$3")
	[[ $3 == patched ]] || return 0
	line=$(jq -r '.notes[] | select(.id == "not-failover") | .also[0].line' "$WORK/check.json")
	on "$1" bash -c "$line"
	check_equal "patched: the line for a kernel listener makes it a failover service" \
		"1-32767,${PORT[blocked]},srp 0" "$(on "$1" cat /sys/module/ib_cm/parameters/failover_services) $(
			on "$1" cmstat check | grep -c not-failover)"
}

# check_case TITLE GUEST CASE OWNER PEER RESULT...: OWNER is a name for "pid", or a kernel module.
check_case() {
	local owner=$4 result expected=''

	[[ ! -e $WORK/$4.pid ]] || owner=$(pid "$4")
	for result in "${@:6}"; do
		expected+="${expected:+, }$owner $5 $result"
	done
	check_equal "$1" "$expected" "$(traced "$2" "$3" '.pid // .comm // "none", .peer, .outcome, .cause // "-", .finding // "-"')"
}

# check_traces SERVER CLIENT MODULE ENDED: whether the requests have run out of tries.
check_traces() {
	local silent="unfinished waiting request-stuck" open=unfinished held=unfinished
	local behind="established - -"

	((!$4)) || silent="failed no-answer peers-slow" open=failed
	[[ $3 == patched ]] || held=$open
	check_case "$3: a healthy client" "$2" healthy healthy.client $SERVER "established - -"
	check_case "$3: its listener" "$1" healthy healthy.server $CLIENT "established - -"
	check_equal "$3: each phase has its time" "address route req rep rtu" \
		"$(traced "$2" healthy '.phases_s | del(.teardown) | to_entries[] | select(.value > 0) | .key')"
	check_case "$3: no listener" "$2" closed closed.client $SERVER "rejected rejected host-rejects"
	check_case "$3: the same, on the server" "$1" closed none $CLIENT "rejected rejected host-rejects"
	check_equal "$3: that is REJ 8, and a consumer's is 28" \
		"$(pid closed.client) 8 REJECTED $(pid refusing.client) 28 $(pid refusing.server) 28" \
		"$(traced "$2" closed '.pid, .rej_reason, .event') $(
			for guest in "$2" "$1"; do
				jq -r 'select(.port == '"${PORT[refusing]}"' and .rej_reason) | "\(.pid) \(.rej_reason)"' \
					"$WORK/$guest.trace" | uniq
			done | xargs)"
	check_case "$3: an address that nobody has" "$2" nobody nobody.client $NOBODY \
		"failed address-error address-error"
	check_case "$3: a firewall" "$2" walled walled.client $WALLED "$silent"
	check_case "$3: a stopped listener with a full backlog" "$1" stopped stopped.server $CLIENT \
		"$held backlog-full backlog-overflow" "$held not-accepted process-stuck"
	check_case "$3: a REQ with no way back" "$1" no_arp none $NO_ARP "$open dropped requests-dropped"
	check_equal "$3: a REJ that is not the listener's" "REJ 28 from rdma_cm itself: no listener was offered it" \
		"$(traced "$1" unrouted .reason)"
	check_case "$3: a blocked kernel listener" "$1" blocked listeners $CLIENT \
		"$held listener-blocked process-stuck"
	[[ $3 == patched ]] || behind="$open queue-blocked process-stuck"
	check_case "$3: another listener's request meanwhile" "$1" behind behind.server $CLIENT "$behind"
	check_case "$3: a peer that dies before the teardown" "$2" dying dying.client $DYING \
		"established - -" "established slow-teardown teardown-stuck"
}

# cm_messages FILE: what tshark finds, with addresses and all of each MAD's fields that it knows.
cm_messages() {
	tshark -n -r "$1" -Y 'infiniband.mad.mgmtclass == 7 && !icmp' -T fields -e ip.src -e ip.dst \
		-e infiniband.mad.attributeid -e infiniband.mad.transactionid -e infiniband.mad.data \
		2>/dev/null | sort
}

# test_trouble MODULE ENDED: the guests have one CPU, so on stock a blocked callback stops all.
test_trouble() {
	local server=$1-server client=$1-client

	rm -f "$WORK"/*.{pid,log}
	CAPTURE=1 boot_pair "$server" "$client" --cpus 1
	on "$server" mount -t debugfs none /sys/kernel/debug
	on "$client" mount -t debugfs none /sys/kernel/debug
	on "$server" load_cm "$1" &
	on "$client" load_cm "$1"
	wait $!
	on "$server" set_up_server
	on "$client" meet_quick_trouble
	on "$server" wall $DYING
	on "$client" meet_lasting_trouble
	await_messages "$client" dying '.dreq > 1'
	await_messages "$client" no_arp '.req > 1'
	on "$client" ask blocked $SERVER 1
	on "$server" wait_until 60 is_blocked
	on "$client" ask behind $SERVER 1
	await_messages "$client" blocked ".req > 1 and (.mra > 0 or \"$1\" == \"stock\")"
	# A second retry may have crossed the MRA, and the server stalls for 1 s at each REQ of no_arp.
	sleep 2
	check_lists "$server" "$client" "$1"
	check_findings "$server" "$client" "$1"
	if (($2)); then
		on "$client" wait_until 200 has_ended walled.client
		on "$client" wait_until 200 has_ended no_arp.client
		[[ $1 == patched ]] || on "$client" wait_until 200 has_ended behind.client
		sleep 15
	fi
	check_equal "$1: both traces end with status 1, and say nothing of a gap" "1 1 2" \
		"$(on "$server" stop_trace) $(on "$client" cut_off_and_stop) $(cat "$WORK/$1"-*.said | grep -c '^cmstat:')"
	cat "$WORK/$1"-*.{trace,said} >&2
	check_traces "$server" "$client" "$1" "$2"
	stop_guests
	check "$1: the client's pcap has the messages that crossed the cable" \
		diff <(cm_messages "$WORK/link.pcap") <(cm_messages "$WORK/$client.pcap")
	check_range "$1: which are" 40 '' "$(cm_messages "$WORK/$client.pcap" | wc -l)"
}

# Retries go on after the trace has ended, and must not reach the cable.
cut_off_and_stop() {
	nft "add table ip cut; add chain ip cut out { type filter hook output priority 0; policy drop; }"
	stop_trace INT
}
