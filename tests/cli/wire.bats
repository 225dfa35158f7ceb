#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# What the module puts on the wire and into the log, as tshark and a reader see it.

load common

# capture NAME [OPTION]...: runs a scenario of tests/scenarios, whatever its [expect] says.
capture() {
	pcap=$BATS_TEST_TMPDIR/cm.pcap
	run --separate-stderr cmstorm run "tests/scenarios/$1.ini" --json --pcap "$pcap" "${@:2}"
	[ "$status" -le 1 ]
}

# mads ATTRIBUTE: each such MAD in hexadecimal. It follows 16 bytes of ERF and 28 of headers.
mads() {
	tshark -r "$pcap" -Y "infiniband.mad.attributeid == $1" -T json -x 2>/dev/null |
		jq -r '.[]._source.layers.frame_raw[0][56:]'
}

# bytes OFFSET COUNT: cuts those out of each MAD.
bytes() {
	cut -c "$((2 * $1 + 1))-$((2 * ($1 + $2)))"
}

@test "an MRA for a REQ echoes its TID, and has the local ID that its REP will have" {
	capture queued-req
	reqs=$(mads 0x10)
	mras=$(mads 0x11)
	[ "$(bytes 8 8 <<<"$mras" | sort -u)" = "$(bytes 8 8 <<<"$reqs" | sort -u)" ]
	[ "$(bytes 28 4 <<<"$mras" | sort -u)" = "$(bytes 24 4 <<<"$reqs" | sort -u)" ]
	# It answers a REQ, and asks for 24.
	[ "$(bytes 32 2 <<<"$mras" | sort -u)" = 00c0 ]

	# The second client's REQ is queued for 150 s, and then in the callback.
	read -r passive active < <(mads 0x13 | tail -n 1 | bytes 24 8 | sed 's/.\{8\}/& /')
	[ "$(bytes 24 8 <<<"$mras" | grep "$active\$" | uniq)" = "$passive$active" ]
}

@test "a parked REQ keeps its local ID" {
	capture backing-out
	[ "$(mads 0x11 | bytes 24 8 | sort -u | wc -l)" = 40 ]
	[ -z "$(comm -23 <(mads 0x11 | bytes 24 8 | sort -u) <(mads 0x13 | bytes 24 8 | sort -u))" ]
}

@test "a failover service's MRA asks for the sender's own timeout" {
	capture failover-dies-late --set job.response_timeout=19
	[ "$(mads 0x11 | bytes 32 2 | sort -u)" = 0098 ]
}

@test "an MRA for a REP has both IDs" {
	capture slow-rtu
	read -r passive active < <(mads 0x13 | head -n 1 | bytes 24 8 | sed 's/.\{8\}/& /')
	[ "$(mads 0x11 | bytes 24 10 | grep '40c0$' | sort -u)" = "$active${passive}40c0" ]
}

@test "cm_response_timeout replaces both timeouts of a REQ, and leaves its ACK timeout" {
	fields=(-e infiniband.cm.req.remoteresptout -e infiniband.cm.req.localresptout
		-e infiniband.cm.req.maxcmretr -e infiniband.cm.req.prim_localacktout)
	for setting in '=0x14 0x14 0x0f 0x13' 'cm_response_timeout=17s max_cm_retries=3=0x16 0x16 0x03 0x13'; do
		capture first-req --set "hosts 1.options=${setting%=*}"
		[ "$(tshark -r "$pcap" -Y infiniband.cm.req -T fields -E separator=/s "${fields[@]}" \
			2>/dev/null)" = "${setting##*=}" ]
	done
}

@test "a REQ that times out is logged once, with its peer, its wait and the fix; stock is silent" {
	capture few-retries --set job.ranks_per_host=50
	[ "$(jq -r '.connections.failed' <<<"$output")" = 50 ]
	mapfile -t lines < <(jq -r '.log[] | select(test("timed out"))' <<<"$output")
	[ "${#lines[@]}" = 1 ]
	[[ ${lines[0]} =~ ^'host 1: ib_cm: hca1: REQ to fe80::'[0-9a-f:]+' for service 0x'[0-9a-f]+' timed out after 7.'[0-9]+' s, with no reply; '.*'raise cm_response_timeout'$ ]]

	capture max-timeout
	jq -e '.log[] | select(test("despite an MRA.*mra_service_timeout"))' <<<"$output"

	capture few-retries --set hosts.module=stock
	[ "$(jq -c '[.connections.failed, .log]' <<<"$output")" = '[1,[]]' ]
}

@test "setting a timeout logs the kernel's real wait" {
	capture passive-timeout
	[ "$(jq -r '.log[0]' <<<"$output")" = 'host 0: ib_cm: cm_response_timeout=22: a wait of 16.384 s' ]
}

@test "hosts retry out of step, as far as timer_spread allows" {
	# Three hosts' first retries meet a backlog of 1, which has room again after 40 ms.
	printf '[fabric]\nhosts = 5\n[hosts]\nmodule = stock\nlistener = user\nbacklog = 1\naccept_time = 40ms\n' \
		>"$BATS_TEST_TMPDIR/few.ini"
	printf '[job]\nranks_per_host = 2\n' >>"$BATS_TEST_TMPDIR/few.ini"
	apart=$(cmstorm run "$BATS_TEST_TMPDIR/few.ini" --json | jq .time_s)
	in_step=$(cmstorm run "$BATS_TEST_TMPDIR/few.ini" --json --set fabric.timer_spread=0 | jq .time_s)
	jq -en "$in_step > 19 and $apart < 0.75 * $in_step"
}
