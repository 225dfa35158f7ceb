#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# cmstorm topology, and MADs across dumps that others made.

load common

counts() {
	cmstorm topology "$1" --json | jq -r '"\(.switches) \(.hosts)"'
}

@test "topology counts the same in every form of dump" {
	for dump in tests/dumps/lab.*; do
		[ "$(cmstorm topology "$dump")" = "6 hosts, 3 switches, 14 links" ]
		[ "$(cmstorm topology --json "$dump" | jq -c .)" = '{"hosts":6,"switches":3,"links":14}' ]
	done
}

@test "topology --list gives the numbers that a scenario uses" {
	run -0 cmstorm topology --list tests/dumps/lab.ports
	[[ $output == *"     3       0     3     12  0x0200000000003002  node10 HCA-1"* ]]
	[[ $output == *"     2  0x020000000000c000  spine"* ]]
	run -0 cmstorm topology --list --json tests/dumps/lab.ports
	[ "$(jq -c '.host_list[3]' <<<"$output")" = \
		'{"host":3,"description":"node10 HCA-1","switch":0,"port":3,"guid":"0x0200000000003002","lid":12}' ]
	[ "$(jq -c '.switch_list[2] | del(.guid)' <<<"$output")" = '{"switch":2,"description":"spine"}' ]
}

@test "topology reads a pipe, and says how to convert what PowerShell saves" {
	local dump="$BATS_TEST_TMPDIR/the lab's dump"

	sed 's/$/\r/' tests/dumps/lab.grouped | iconv -t UTF-16 >"$dump"
	run -2 cmstorm topology "$dump"
	[ "$(eval "${output#*convert it: }" | counts /dev/stdin)" = "3 6" ]
}

@test "topology exits 2 on a cut-off dump, and names the line" {
	head -n 20 tests/dumps/lab.net >"$BATS_TEST_TMPDIR/cut"
	run -2 cmstorm topology "$BATS_TEST_TMPDIR/cut"
	[[ $output == *"cut:9: this cable leads to \"n1\""*"is it cut off? It ends on line 20" ]]
}

@test "topology exits 2 on a wrong command line or file" {
	run -2 cmstorm topology
	[[ $output == *"name one dump"* ]]
	run -2 cmstorm topology --jsno tests/dumps/lab.net
	[[ $output == *--jsno* ]]
	run -2 cmstorm topology Makefile
	[[ $output == *"Makefile: lists no switch or adapter"* ]]
}

@test "ibsim's own examples carry MADs" {
	examples=(/usr/share/doc/ibsim-utils/net-examples/net*)
	[ -e "${examples[0]}" ] || skip "ibsim's examples are not installed"
	for net in "${examples[@]}"; do
		run -0 fabric-probe "$net" --mads 16
		[[ $output == *"hosts $(grep -c ^Hca "$net")"*"delivered 16 of 16"* ]]
	done
}

@test "real fabrics have their published counts" {
	needs_dumps
	[ "$(counts "$DUMPS/fdr-144.ibnetdiscover")" = "8 144" ]
	[ "$(counts "$DUMPS/ndr-542.ibnetdiscover")" = "40 542" ]
	[ "$(counts "$DUMPS/selene-storage.ibnetdiscover")" = "160 1247" ]
	[ "$(counts "$DUMPS/selene-compute.ibnetdiscover")" = "666 3675" ]
	[ "$(counts "$DUMPS/plafrim.ports")" = "9 125" ]
}

@test "iblinkinfo, net_dump and a console's log without tabs give the same two hosts" {
	for file in two-hosts.{iblinkinfo,net_dump} tabs-dropped.ibnetdiscover; do
		cmstorm topology "tests/cli/cases/$file" --list --json |
			jq -e '[.hosts, .switches, .links, (.host_list[] | .description, .lid, .port)] ==
			       [2, 1, 2, "left HCA-1", 2, 1, "right HCA-1", 3, 2] and
			       .switch_list[0].guid == "0x0200000000001000"'
	done
	head -n 6 tests/cli/cases/two-hosts.iblinkinfo >"$BATS_TEST_TMPDIR/cut"
	run -2 cmstorm topology "$BATS_TEST_TMPDIR/cut"
	[[ $output == *'cut:4: this cable leads to "LID 2"'* ]]
}

@test "a net_dump's switches are joined by the labels of their ports, and a missing one shows" {
	columns='# : IB# : Sta : Conn Type : Neighbor Guid : N# : NLID : Neighbor Description'
	cat >"$BATS_TEST_TMPDIR/net" <<-END
		"MF0;a:MQM9700/U1", Mellanox, 0x1000, LID 1
		$columns
		1/1/1 : 1 : ACT : Copper : 0x10 : 1 : 5 : "left"
		1/1/2 : 2 : DOWN : N/A : : : : ""
		1/9/1 : 17 : ACT : Optical : 0x2000 : 1/9/2 : 2 : "MF0;b:MQM9700/U1"
		"MF0;b:MQM9700/U1", Mellanox, 0x2000, LID 2
		$columns
		1/1/1 : 1 : ACT : Copper : 0x20 : 2 : 6 : "right"
		1/9/2 : 18 : ACT : Optical : 0x1000 : 1/9/1 : 1 : "MF0;a:MQM9700/U1"
	END
	[[ $(cmstorm topology "$BATS_TEST_TMPDIR/net") == '2 hosts, 2 switches, 3 links' ]]
	sed -i '6,$d' "$BATS_TEST_TMPDIR/net"
	run -2 cmstorm topology "$BATS_TEST_TMPDIR/net"
	[[ $output == *'net:5: '*'cut off'* ]]
}

@test "a dump with no host is refused with its cause, and another tool's file by name" {
	run -2 cmstorm topology tests/cli/cases/console-dump.ibsim
	[[ $output == *"console-dump.ibsim:2: this is what ibsim's console prints"* ]]
	run -2 cmstorm topology tests/cli/cases/port-down.ibnetdiscover
	[[ $output == *"port that is down"* ]]
	run -2 cmstorm topology <(echo 'SwitchName=s0 Nodes=cn[1-4]')
	[[ $output == *"Slurm's topology.conf"* ]]
}
