# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Hosts and captures, most from public reports, that are easy to misjudge.
# shellcheck disable=SC2030,SC2031 # each test sets ROOT for itself

load common
load cmstat/host

CASES=tests/cli/cmstat/cases

setup_file() {
	$CASES/make-hosts "$BATS_FILE_TMPDIR"
}

# host NAME STATUS "ID..."
host() {
	ROOT=$BATS_FILE_TMPDIR/$1
	finds "${@:2}"
}

# simulate CASE [OPTION]...: leaves the snapshots in $HOSTS, and prints the time.
simulate() {
	cmstorm run "tests/cli/cases/$1.ini" --snapshots "$HOSTS" --json "${@:2}" | jq '.time_s | round'
}

setup() {
	HOSTS=$BATS_TEST_TMPDIR/hosts
}

@test "every request is rejected" {
	host all-rejected 1 requests-rejected
	is '.findings[0] | (.summary | test("no request came up")) and (.advice | test("cmstat trace"))'
}

@test "requests that cross are healthy" {
	host crossing-requests 0 ''
	is '.notes[0].id == "requests-crossed"'
}

@test "a program with a deadline withdraws its requests, and the fleet blames the listener" {
	host deadline 1 requests-withdrawn
	is '.findings[0] | .evidence[0] == "This host withdrew 1919 of 2048 requests before any retry." and
	    .line == null'
	simulate deadline
	run -1 cmstat fleet "$HOSTS" --json
	is '[.culprits[] | .hostname, .findings[0].id] == ["node0", "clients-withdrew"]'
}

@test "ring drops get a longer queue, which ends them, and no longer timeout" {
	host ring-drops 1 peers-slow
	is '.findings[0] | .line == "options ib_core recv_queue_size=8192" and (.needs_module | not) and
	    (.hosts | test("accept"))'
	[[ $output != *cm_response_timeout* ]]

	before=$(simulate ring-drops)
	run -1 cmstat fleet "$HOSTS" --json
	is '[.victims[].findings[0].line] | unique == ["options ib_core recv_queue_size=8192"]'
	after=$(simulate ring-drops --set hosts.ring_size=8192)
	((after * 5 < before))
	cmstat fleet "$HOSTS"
}

@test "a port that is down" {
	host port-down 1 port-down
	is '.findings[0] | .evidence == ["Its state is DOWN."] and (.advice | test("cable"))'
}

@test "on DOCA, the fixes without the module come first, and then its own way to install it" {
	host doca 1 host-slow
	# shellcheck disable=SC2016
	is '.findings[0] | (.advice | test("^Fixes that need no module.*make install-ofed")) and
	    [.line, .also[].line] == ["make install-ofed",
		"dracut --force --rebuild /boot/initramfs-$(uname -r).img"]'
}

@test "a host with the old layout, copied as the man page says" {
	cd "$BATS_TEST_TMPDIR"
	sed -n '/^  mkdir node7/,/^  done/p' "$BATS_CWD/tools/cmstat/cmstat.1.rst" |
		sed -E "s, /(sys|proc|etc|lib), $BATS_FILE_TMPDIR/old-layout/\\1,g" >copy
	bash copy || true
	ROOT=node7$BATS_FILE_TMPDIR/old-layout
	finds 1 peers-slow
}

@test "a listener that has answered nothing for 20 minutes" {
	host hung-listener 1 listener-hung
	is '.findings[0].evidence[0] | test("^7 requests have waited for about 19 minutes.*none was answered")'
}

@test "a host that is slow and has slow peers gets one value, and where it goes" {
	host two-lines 1 'peers-slow host-slow'
	is '[.findings[] | select(.line) | .line, .hosts] == ["options ib_cm cm_response_timeout=26", "this host"]'
}

@test "modprobe passes a comment at the end of a line on to the module" {
	host trailing-comment 1 bad-option
	modprobe=$(PATH=$PATH:/usr/sbin command -v modprobe)
	"$modprobe" -C "$ROOT/etc/modprobe.d" -c | grep 'options ib_cm.*cm_response_timeout=60'
}

@test "DREQs that cross, captured at both ends, are healthy" {
	run -0 cmstat capture --json $CASES/crossed-dreqs.pcapng
	is '.summary.established == 1 and .copies == 7'
}

@test "the advised command reads a pcapng with two snapshot lengths" {
	run -2 cmstat capture $CASES/two-snaplens.pcapng
	run bash -c "$(grep -oP 'editcap .* capture -' <<<"$output")"
	[[ $output == *"14 frames"* ]]
}

@test "a switch's mirror port" {
	run -1 cmstat capture --json $CASES/erspan.pcap
	is '.messages | [.req, .rep, .rtu] == [2, 1, 1]'
}

@test "a connection that came up on its second accept" {
	run -1 cmstat capture --json $CASES/ghost.pcap
	is '.connections[0].outcome == "established" and .summary.ghost == 1'
}

@test "SIDR requests that nobody answers" {
	cmstorm run tests/cli/cases/sidr-only.ini --pcap "$BATS_TEST_TMPDIR/cm.pcap"
	run -1 cmstat capture "$BATS_TEST_TMPDIR/cm.pcap"
	[[ $output == *"(SIDR: 16 REQ)"*"1 SIDR request, sent 16 times in all; none answered"* ]]
}
