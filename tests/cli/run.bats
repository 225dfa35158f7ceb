# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# cmstorm run, as a user meets it.

load common

setup() {
	storm=$BATS_TEST_TMPDIR/storm.ini
	cat >"$storm" <<-END
		[hosts 0]
		listener = deferred
		accept_time = 120s

		[expect]
		connections.established = 1
	END
}

# The summary on one line, so that no match depends on where it is wrapped.
summary() {
	cmstorm run "$@" | tr -s '\n ' ' '
}

@test "a failed expectation exits 1, with expected beside actual" {
	run -0 cmstorm run "$storm"
	[[ $output == *"1 of 1 established"* && $output == *"[expect] held"* ]]
	run -1 cmstorm run "$storm" --set hosts.module=stock
	[[ $output == *"storm.ini:6: connections.established: expected 1, actual 0"* ]]
	run -0 cmstorm run "$storm" --set hosts.module=stock --set expect.connections.established=
}

@test "a range wins over --set hosts.KEY, and a note says so" {
	run -0 cmstorm run "$storm" --set hosts.accept_time=1s
	[[ $output == *"[hosts 0] keeps its own accept_time, from "*"storm.ini:3"*"after 120.0 s"* ]]
	run -0 cmstorm run "$storm" --set 'hosts 0.accept_time=1s'
	[[ $output == Cluster*"after 1.0 s"* ]]
}

@test "with --json, standard output is the result alone" {
	run -1 --separate-stderr cmstorm run "$storm" --json --set hosts.module=stock \
		--set hosts.options=auto_mra=N
	jq -e '.connections.failed == 1 and .mads.req == 16' <<<"$output"
	[[ ${stderr-} == *"ignored on a stock host"*"expected 1, actual 0"* ]]
}

@test "bad input exits 2 before anything starts or is overwritten" {
	echo keep >"$BATS_TEST_TMPDIR/old.pcap"
	echo 'mads.rqe = 1' >>"$storm"
	TMPDIR=$BATS_TEST_TMPDIR/absent run -2 cmstorm run "$storm" --pcap "$BATS_TEST_TMPDIR/old.pcap"
	[[ $output == *'storm.ini:7: unknown result "mads.rqe"; did you mean "mads.req"?' ]]
	[[ $(<"$BATS_TEST_TMPDIR/old.pcap") == keep ]]
}

@test "a bad command line exits 2 and says what was meant" {
	run -2 cmstorm rnu "$storm"
	[[ $output == *'did you mean "run"?' ]]
	run -2 cmstorm run "$storm" --jsn
	[[ $output == *'did you mean "--json"?' ]]
	run -2 cmstorm run "$storm" --set hosts.modul=stock
	[[ $output == *'--set hosts.modul=stock: unknown key "modul"; did you mean "module"?' ]]
	run -2 cmstorm run "$storm" --seed -1
	run -2 cmstorm run "$storm" "$storm"
	run -2 cmstorm run
	run -2 cmstorm
	run -2 cmstorm run missing.ini
	[[ $output == *missing.ini* ]]
	run -2 cmstorm run "$storm" --pcap "$BATS_TEST_TMPDIR/no/such.pcap"
	run -3 cmstorm run "$storm" --pcap /dev/full
}

@test "what cannot fit is refused with the estimate" {
	run -2 cmstorm run "$storm" --set fabric.hosts=11664 --set job.pattern=mesh \
		--set job.ranks_per_host=128
	[[ $output == *"with $((11664 * 128 * 11663 * 128 / 2)) connections need about "*" GiB of memory"* ]]
	run -2 cmstorm run "$storm" --set fabric.hosts=49000
	[[ $output == *LIDs* ]]
}

@test "output that cannot be written is an error" {
	run -3 bash -c 'cmstorm --help >/dev/full'
	[[ $output == *'No space left on device'* ]]
}

# given_up MS.FRACTION: the time_s of a REQ to a dead host, sent after an accept of that long.
given_up() {
	cat >"$storm" <<-END
		[fabric]
		hosts = 3

		[job]
		pattern = mesh
		max_in_flight = 1
		response_timeout = 8
		retries = 0

		[hosts]
		accept_time = $1ms

		[script]
		at 0 = crash hosts 1
	END
	cmstorm run --json "$storm" | jq -e 'select(.connections.failed > 0).time_s'
}

@test "what happens a hair before a tick comes before it" {
	# The timer wheel rounds this wait to 8 ticks of 10 ms, so one of 8 shows a late start.
	for ms in {9..79..10}; do
		expected=$(given_up "$ms.5")
		[ "$(given_up "$ms.99999")" = "$expected" ]
	done
}

@test "a seed gives the same bytes, and another seed another storm" {
	local noisy=sim/examples/noisy-fabric.ini

	run -0 cmstorm run "$noisy" --json --seed 7 --pcap "$BATS_TEST_TMPDIR/a.pcap"
	[[ $(cmstorm run "$noisy" --json --seed 7 --pcap "$BATS_TEST_TMPDIR/b.pcap") == "$output" ]]
	cmp "$BATS_TEST_TMPDIR/a.pcap" "$BATS_TEST_TMPDIR/b.pcap"
	[[ $(cmstorm run "$noisy" --json --seed 8 | jq .mads) != "$(jq .mads <<<"$output")" ]]
}

@test "tshark decodes the capture, at virtual times" {
	run -0 cmstorm run "$storm" --set 'hosts 1.module=stock' --pcap "$BATS_TEST_TMPDIR/a.pcap"
	run -0 --separate-stderr tshark -n -r "$BATS_TEST_TMPDIR/a.pcap" -T fields \
		-e frame.time_epoch -e _ws.col.Info
	[[ ${#lines[@]} == 7 ]]
	[[ ${lines[0]} == 0.0*ConnectRequest* ]]
	[[ ${lines[1]} == 6.*ConnectRequest* ]]
	[[ ${lines[2]} == 6.*MsgRcptAck* ]]
	[[ ${lines[5]} == 120.*ConnectReply* ]]
	[[ ${lines[6]} == 120.*ReadyToUse* ]]
}

@test "a terminal gets a progress bar, and a pipe does not" {
	TERM=xterm run -0 script -qec "cmstorm run '$storm'" /dev/null
	[[ $output == *$'\rrun ['*$'\r\e[KCluster'* ]]
	run -0 --separate-stderr cmstorm run "$storm"
	[[ -z ${stderr-} ]]
}

@test "the summary says why" {
	[[ $(summary "$storm") == *"asked for more time (MRA), and their peers waited"* ]]
	[[ $(summary "$storm" --set hosts.module=stock) == \
		*"1 lost: host 0 (node0, stock): this host is too slow"* ]]
	[[ $(summary "$storm" --set 'script.at 1s=crash hosts 0') == *"(node0, patched): this host went down"* ]]
	[[ $(summary "$storm" --set 'script.at 0s=unlink hosts 0') == *"port is not active"* ]]
	[[ $(summary "$storm" --set 'hosts 0.accept_time=600min') == *"does not answer"* ]]
	[[ $(summary "$storm" --set hosts.reject=100%) == *"rejects requests"* ]]
	[[ $(summary "$storm" --set job.transport=datagram) == *"SIDR and DREQ have no MRA"* ]]
	[[ $(summary sim/examples/field-backlog.ini --set hosts.module=stock) == \
		*"120 lost: "*"backlog overflows"* ]]
	[[ $(summary sim/examples/field-path-records.ini) == *"The CM is not at fault"* ]]
}

@test "the summary shows what ib_cm logged" {
	[[ $(summary "$storm" --set 'hosts 1.options=cm_response_timeout=17s') == \
		*"Kernel log host 1: "*cm_response_timeout* ]]
}

@test "a stored scenario still runs, and its stored result keeps every key" {
	run -0 --separate-stderr cmstorm run tests/cli/samples/scenario-v1.ini --json
	jq -e --slurpfile old tests/cli/samples/result-v1.json '
		def shape: [paths(type != "object" and type != "array") | select(.[0] != "log")];
		.version == 1 and ($old[0] | shape) - shape == [] and
		.connections.requested == $old[0].connections.requested and
		.accept_limit_s == $old[0].accept_limit_s' <<<"$output"
}

@test "a stock listener that takes its REPs back holds up no other host" {
	printf '%s\n' '[fabric]' 'hosts = 4' '[job]' 'pattern = ring' 'skew = 10s' '[hosts]' 'module = stock' \
		'rtu_time = 1s' '[hosts 1]' 'reject_after_rep = 100%' >"$BATS_TEST_TMPDIR/storm.ini"
	for seed in 1 2 3; do
		cmstorm run "$BATS_TEST_TMPDIR/storm.ini" --json --seed $seed |
			jq -e '.connections.established == 3 and .retries.req == 0 and .time_s < 12'
	done
}
