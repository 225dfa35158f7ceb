# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# cmstat capture, on scripted captures and on those of the simulator.

load common
load cmstat/host

setup() {
	PCAP=$BATS_TEST_TMPDIR/cm.pcap
	TUNNELS=(qinq vn-tag e-tag cisco pbb arista mpls gre erspan1 erspan2 erspan3 vxlan geneve)
}

# tries N SECONDS_APART REST_OF_LINE
tries() {
	awk -v n="$1" -v gap="$2" -v rest="$3" 'BEGIN { for (i = 0; i < n; i++) print i * gap, rest }'
}

# judges STATUS OUTCOME CAUSE: of the first connection of the script on standard input.
judges() {
	sort -sn | cm-pcap ibdump >"$PCAP"
	run --separate-stderr "-$1" cmstat capture --json --all "$PCAP"
	is ".connections[0] | .outcome == \"$2\" and (.cause // \"\") == \"$3\""
}

mixed() {
	cat <<-END
		0.000 1 2 REQ 11 0
		0.002 2 1 REP 21 11
		0.003 1 2 RTU 11 21
		1.000 3 2 REQ 11 0
		2.000 1 2 REQ 12 0 service=0x1000000000000042
		2.001 2 1 REJ 0 12 reason=8
		7.000 3 2 REQ 11 0
		7.001 2 3 MRA 0 11
		31.00 2 3 REP 22 11
		31.50 3 2 RTU 11 22
		40.00 2 1 DREQ 21 11 tid=9
		40.01 1 2 DREP 11 21 tid=9
	END
}

@test "every framing gives the same connections" {
	for framing in ibdump ibdump-grh infiniband roce1 roce2 roce2-vlan roce2-ipv6 cooked cooked2 raw \
		"${TUNNELS[@]}"; do
		mixed | cm-pcap "$framing" >"$PCAP"
		run -1 cmstat capture --json "$PCAP"
		is '[.summary | .total, .established, .slow, .rejected] == [3, 2, 1, 1] and
		    [.connections[] | .cause, .port, .duration_s] ==
		    ["slow-accept", 7000, 30.5, "rejected", null, 0.001] and
		    [.messages[]] == [4, 1, 1, 2, 2, 1, 1] and .unmatched == 0'
	done
}

@test "tshark agrees on InfiniBand, RoCE v1 and RoCE v2" {
	for framing in ibdump ibdump-grh roce1 roce2-vlan roce2-ipv6 "${TUNNELS[@]}"; do
		mixed | cm-pcap "$framing" >"$PCAP"
		tests/cli/cmstat/agrees-with-tshark "$PCAP"
	done
}

@test "pcapng, nanosecond pcap and a pipe read as the pcap does" {
	mixed | cm-pcap roce2 >"$PCAP"
	run -1 cmstat capture "$PCAP"
	expected=$output
	[[ $output == *"192.0.2.3 -> 192.0.2.2 port 7000, ID 0x0000000b: slow, 30.500 s"* ]]
	[[ $output == *"nothing listens there"* && $output == *"Listener "*$'\n192.0.2.2 '* ]]
	for format in pcapng nsecpcap; do
		editcap -F "$format" "$PCAP" "$PCAP.other"
		run -1 cmstat capture - <"$PCAP.other"
		[[ $output == "$expected" ]]
	done
}

@test "an ibdump capture that Wireshark saved as pcapng" {
	mixed | cm-pcap ibdump >"$PCAP"
	editcap -F pcapng "$PCAP" "$PCAP.ng"
	run -1 cmstat capture --json "$PCAP.ng"
	is '[.connections[] | .active, .cause] == ["lid:3", "slow-accept", "lid:1", "rejected"]'
}

@test "a prompt connection is listed only with --all, or under a lower --slow" {
	judges 0 established '' < <(mixed | head -n 3)
	run -0 cmstat capture --json "$PCAP"
	is '.connections == []'
	run -1 cmstat capture --json --slow 2ms "$PCAP"
	is '.connections[0].cause == "slow-answer"'
}

@test "an unanswered REQ has failed only once its tries are spent or have stopped" {
	judges 1 failed no-answer < <(tries 16 6.1 '1 2 REQ 11 0')
	judges 1 unfinished waiting < <(tries 15 6.1 '1 2 REQ 11 0')
	judges 1 failed no-answer < <(tries 3 6.1 '1 2 REQ 11 0 retries=2')
	judges 1 failed no-answer < <(tries 3 6.1 '1 2 REQ 11 0' && echo 30 3 4 REQ 1 0)
	judges 0 unfinished '' <<<'0 1 2 REQ 11 0'
}

@test "an MRA stretches the silence that counts as giving up" {
	judges 1 unfinished waiting <<-END
		0 1 2 REQ 11 0
		6 1 2 REQ 11 0
		6 2 1 MRA 0 11
		60 3 4 REQ 1 0
	END
}

@test "a hung listener is told from a peer that died" {
	judges 1 failed never-accepted < <(tries 16 67 '1 2 REQ 11 0' && tries 16 67 '2 1 MRA 0 11')
	judges 1 failed peer-fell-silent < <(tries 16 6 '1 2 REQ 11 0' && echo 6.1 2 1 MRA 0 11)
}

@test "a REP after the last try is late, and a second accept is a ghost" {
	judges 1 failed late-answer < <(tries 16 6.1 '1 2 REQ 11 0' &&
		printf '%s\n' '120 2 1 REP 21 11' '240 2 1 REP 22 11')
	is '.summary.ghost == 1 and .connections[0].messages.rep == 1'
}

@test "a REP that is never confirmed, and an RTU that is never taken" {
	judges 1 failed no-rtu < <(echo 0 1 2 REQ 11 0 && tries 16 4.1 '2 1 REP 21 11')
	judges 1 half_open rtu-unheard < <(echo 0 1 2 REQ 11 0 && tries 16 4.1 '2 1 REP 21 11' &&
		tries 16 4.1 '1 2 RTU 11 21')
	judges 1 established rtu-repeated < <(echo 0 1 2 REQ 11 0 && tries 2 4.1 '2 1 REP 21 11' &&
		tries 2 4.1 '1 2 RTU 11 21')
}

@test "a slow active side is named as such" {
	judges 1 established slow-rtu <<-END
		0 1 2 REQ 11 0
		0.1 2 1 REP 21 11
		4.2 2 1 REP 21 11
		4.2 1 2 MRA 11 21 about=1
		9 1 2 RTU 11 21
	END
	is '.connections[0].messages.mra == 1'
}

@test "a client that stops waiting has failed; it was not rejected" {
	judges 1 failed abandoned <<<$'0 1 2 REQ 11 0\n2 1 2 REJ 11 0 reason=4 about=2'
}

@test "a rebooted host's REQ is a new connection, though its ID is the same" {
	judges 1 established '' <<-END
		0.0 1 2 REQ 11 0
		0.1 2 1 REP 21 11
		0.2 1 2 RTU 11 21
		90.0 1 2 REQ 11 0 tid=2
		90.1 2 1 REJ 0 11 tid=2 reason=10
	END
	is '.connections[1] | .rej_reason == 10 and (.reason | test("stale connection"))'
}

@test "two hosts that connect to each other with the same ID are kept apart" {
	judges 1 rejected rejected <<-END
		0.0 1 2 REQ 11 0 tid=1
		0.1 2 1 REQ 11 0 tid=2
		0.2 2 1 REJ 11 11 tid=1
	END
	is '.connections[1].outcome == "unfinished"'
}

@test "retried DREQs are a slow teardown, and crossing ones are not" {
	judges 1 earlier slow-teardown < <(tries 3 4.1 '1 2 DREQ 11 21')
	judges 0 established '' < <(mixed | sed -n 1,3p &&
		printf '%s\n' '5.0 1 2 DREQ 11 21' '5.1 2 1 DREQ 21 11' '5.2 2 1 DREP 21 11')
}

@test "a frame that was captured on two interfaces is no retry" {
	judges 0 established '' <<-END
		0.00000 1 2 REQ 11 0 psn=5
		0.00001 1 2 REQ 11 0 psn=5
		0.1 2 1 REP 21 11
		0.2 1 2 RTU 11 21
	END
	is '.copies == 1 and .messages.req == 2'
}

@test "other MADs and other queue pairs are not CM messages" {
	printf '%s\n' '0 1 2 REQ 11 0 class=3' '1 1 2 REQ 11 0 dest_qp=9' | cm-pcap ibdump >"$PCAP"
	run -2 cmstat capture "$PCAP"
	[[ $output == *"no CM connection in 2 frames"* ]]
}

@test "a file that is cut off is read up to there, and is never called healthy" {
	mixed | cm-pcap roce2 | head -c -10 >"$PCAP"
	run -1 cmstat capture "$PCAP"
	[[ $output == *"3 connections"*"$PCAP: frame 12: truncated"* ]]
	mixed | sed -n 1,4p | cm-pcap roce2 | head -c -10 >"$PCAP"
	run -2 cmstat capture "$PCAP"
}

@test "a short snapshot length, another link type and other files are explained" {
	mixed | cm-pcap roce2 | editcap -s 90 - "$PCAP"
	run -2 cmstat capture "$PCAP"
	[[ $output == *"12 MADs are cut short"* ]]
	mixed | cm-pcap roce2 | editcap -T ppp - "$PCAP"
	run -2 cmstat capture "$PCAP"
	[[ $output == *"holds PPP frames"* ]]
	run -2 cmstat capture Makefile
	[[ $output == "cmstat: Makefile: not a pcap or pcapng file"* ]]
	run -2 cmstat capture "$PCAP.none"
	[[ $output == *"No such file"* ]]
}

@test "the captures of both ends, merged, read as one does, whatever their clocks" {
	mixed | cm-pcap roce2 >"$PCAP"
	expected=$(cmstat capture --json --all "$PCAP" | jq -c '[.summary, .connections[].messages]') || true
	for offset in 0.0001 0.3 20 3600; do
		editcap -t $offset "$PCAP" - | mergecap -F pcap -w "$PCAP.both" "$PCAP" -
		run -1 cmstat capture --json --all "$PCAP.both"
		is ".copies == 12 and [.summary, .connections[].messages] == $expected"
	done
}

@test "a REJ that takes a REP back wins over an RTU that crosses it" {
	judges 1 rejected rejected < <(mixed | sed -n 1,3p && echo 0.0025 2 1 REJ 21 11 about=2)
	judges 0 established '' < <(mixed | sed -n 1,3p && echo 9 2 1 REJ 21 11 reason=10)
}

@test "listeners are ranked by lost connections and then by time, and named by a fabric dump" {
	{
		for id in $(seq 30); do
			printf '%s\n' "0 9 4 REQ $id 0" "5 4 9 REP $id $id" "5 9 4 RTU $id $id"
		done
		printf '%s\n' '0 9 5 REQ 40 0' '2 5 9 REP 1 40' '2 9 5 RTU 40 1' '0 9 6 REQ 41 0' '0 6 9 REJ 0 41'
	} | sort -sn | cm-pcap ibdump >"$PCAP"
	run -1 cmstat capture --json "$PCAP"
	is '[.listeners[] | [.address, .lost, .slow, .waited_s]] ==
	    [["lid:6", 1, 0, 0], ["lid:4", 0, 30, 150], ["lid:5", 0, 1, 2]] and (.connections | length) == 32'
	run -1 cmstat capture "$PCAP" --names tests/dumps/lab.ibnetdiscover
	name=$(grep -oP '"\Knode\d(?= [^"]*" lid 6 )' tests/dumps/lab.ibnetdiscover)
	[[ $output == *"and 12 more"*$'Waited in all\n'"$name (lid:6) "*"$name: this host rejects"* ]]
	run -2 cmstat capture "$PCAP" --names Makefile
}

@test "a client that short MRAs keep beyond its tries is still waiting" {
	judges 1 unfinished waiting < <(tries 20 6.1 '1 2 REQ 11 0' && echo 110 2 1 MRA 5 11 timeout=20)
	judges 1 failed peer-fell-silent < <(tries 20 6.1 '1 2 REQ 11 0' && echo 25 2 1 MRA 5 11 timeout=20)
}
