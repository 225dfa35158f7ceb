# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Modules from files, and what a kernel developer's CI needs. slow/variants.bats builds such files.

load common
load sweeps

# The guest's own two modules stand in for variants, as they are built in the same way.
setup() {
	local built

	built=$(realpath "$BUILD/guest")
	enter_scratch
	cp "$built/fast/stock.ko" old.ko
	cp "$built/fast/patched.ko" new.ko
	cp "$built/debug/patched.ko" debug.ko
}

variant() {
	env -u MAKEFLAGS make -s -C "$ROOT" variant BUILD="$PWD/build" "$@"
}

@test "each host runs the module that it is given, and the result names them with checksums" {
	mkdir sub
	printf '[%b\n' 'fabric]\nhosts = 5' 'hosts]\nlistener = deferred\naccept_time = 2min' \
		'hosts 0]\nmodule = ../old.ko' 'hosts 1]\nmodule = ../new.ko' 'hosts 2]\nmodule = stock' >sub/mix.ini
	for host in 0 1 2 3; do
		printf '[service s%s]\nport = 40000\nservers = %s\nclients = 4\n' $host $host
	done >>sub/mix.ini
	run -0 --separate-stderr cmstorm run sub/mix.ini --json
	holds '[.services[].connections.established] == [0, 1, 0, 1]'
	old=$(sha256sum <old.ko) new=$(sha256sum <new.ko)
	holds "[.modules[] | .name, .hosts, .sha256] == [\"patched\", 2, \"${new%% *}\",
		\"stock\", 1, \"${old%% *}\", \"old.ko\", 1, \"${old%% *}\", \"new.ko\", 1, \"${new%% *}\"]"
	run -0 cmstorm run sub/mix.ini
	[[ $(prose) == *"(2 patched, 1 stock, 1 old.ko, 1 new.ko)"*"old.ko, SHA-256 ${old:0:16}"* ]]
}

@test "a file runs in the guest that it has a module for, and is refused by any other" {
	cat old.ko debug.ko >both.ko
	run -0 --separate-stderr cmstorm run slow.ini --set hosts.module=both.ko --json --debug-guest
	holds '.connections.established == 1'
	run -2 cmstorm run slow.ini --set hosts.module=new.ko --debug-guest
	[[ $output == *'new.ko was not built for this guest; run "make debug-guest"'* ]]
}

@test "what is no variant is refused, with its line" {
	head -c 5000 new.ko >cut.ko
	: >empty.ko
	for bad in 'missing.ko:cannot read' 'cut.ko:no module from' 'empty.ko:no module from' \
		'./slow.ini:no module from' '/bin/sh:no module from' './tmp:no module from' \
		'stok:did you mean "stock"'; do
		printf '[hosts]\nmodule = %s\n' "${bad%%:*}" >bad.ini
		run -2 cmstorm run bad.ini
		[[ $output == *"bad.ini:2: "*"${bad#*:}"* ]]
	done
	run -2 cmstorm run slow.ini --set 'hosts 1.module=new.ko' --pcap new.ko
	run -2 cmstorm tune slow.ini --set hosts.module=new.ko
	run -2 cmstorm search --module cut.ko
	[[ $output == *"--module: cut.ko is no module"* ]]
	run -2 cmstorm search -o slow.ini/finds
	nothing_is_left
}

@test "compare --module takes the place of ours, and --fail-if-worse makes a status of the verdict" {
	run -0 cmstorm compare slow.ini --module old.ko --fail-if-worse --set job.ranks_per_host=2 --report page.html
	grep -F ">old.ko</td><td class='label'>node0</td><td class='label'>old.ko<" page.html
	grep -E '^ +stock +long timeout +old.ko$' <<<"$output"
	[[ $(prose) == *"saves no connection"* ]]
	run -0 cmstorm compare slow.ini --module new.ko --set 'hosts 1.module=stock' --json
	holds '.verdict == "better" and [.patched.modules[].name] == ["stock", "new.ko"]'
	run -1 cmstorm compare slow.ini --module new.ko --set hosts.module=stock --json --fail-if-worse \
		--set 'script.at 15s=crash hosts 0'
	holds '.verdict == "worse" and .patched_hosts == 2'
	jq .stock <<<"$output" >before.json
	jq .patched <<<"$output" >after.json
	run -1 cmstorm compare before.json after.json --fail-if-worse
	run -0 cmstorm compare after.json before.json --fail-if-worse
}

@test "run --tap has a test for each scenario, and skips one with no [expect]" {
	printf '[expect]\nconnections.established = 1\n' | cat slow.ini - >good.ini
	printf '[hosts]\nmodule = old.ko\n' | cat good.ini - >'bad # TODO.ini'
	run -1 cmstorm run good.ini 'bad # TODO.ini' slow.ini --tap
	diff <(grep -v '^#' <<<"$output") - <<-'END'
		1..3
		ok 1 - good.ini
		not ok 2 - bad \# TODO.ini
		ok 3 - slow.ini # SKIP it has no [expect]
	END
	[[ $output == *"# bad # TODO.ini:5: connections.established: expected 1, actual 0"* ]]
	run -0 cmstorm run good.ini slow.ini --tap

	run -2 --separate-stderr cmstorm run good.ini slow.ini --tap --set 'hosts 2.lanes=2'
	[[ -z $output ]]
	run -2 cmstorm run good.ini slow.ini
	[[ $output == *"or several with --tap"* ]]
	run -2 cmstorm run good.ini --tap --json
}

@test "a search that finds nothing writes nothing" {
	run -0 cmstorm search --module old.ko --count 3 --json
	holds '.storms == 3 and .finds == [] and .module.name == "old.ko"'
	[[ ! -e cmstorm-finds ]]
}

@test "make variant passes on the message of patch, and leaves no older file" {
	mkdir -p build/variants
	cp new.ko build/variants/mine.ko
	sed 's/^-\t/-\tgone/' "$ROOT/tests/cli/variants/short-mra.patch" >bad.patch
	run -2 variant NAME=mine PATCH="$PWD/bad.patch"
	[[ $output == *"Hunk #1 FAILED"* && ! -e build/variants/mine.ko ]]
	run -2 variant NAME=../mine PATCH="$PWD/bad.patch"
	[[ $output == *NAME=mine* ]]
	run -2 variant NAME=mine
	[[ $output == *"PATCH=FILE, or KSRC=TREE"* ]]
	run -2 variant NAME=mine KSRC="$PWD"
	[[ $output == *"has no drivers/infiniband/core/cm.c"* ]]
}
