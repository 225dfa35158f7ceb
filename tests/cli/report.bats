#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# --report. tests/cli/slow/browser.bats looks at the pages in Chromium.

load common
load sweeps

setup() {
	enter_scratch
}

captions() {
	sed -n 's|^<figcaption>\(.*\)</figcaption>$|\1|p' "$1" | tr '\n' '|'
}

@test "run's report has four plots and the ladder, and changes no result" {
	sed -i 's/120s/60s\n[job]\nranks_per_host = 2/' slow.ini
	cmstorm run slow.ini --json --report page.html --pcap storm.pcap >with.json
	cmstorm run slow.ini --json | cmp - with.json
	[[ $(captions page.html) == "Connections up over time|MADs by kind|Time to connect|Queue depth of the worst hosts|Rank 3 to rank 0, up after 120.0 s|" ]]
	[[ $(grep -o '>[A-Z]\{3\}</text><path' page.html | cut -c 2-4 | xargs) == "REQ REQ MRA REQ MRA REP RTU" ]]
	[[ -s storm.pcap ]]
	nothing_is_left
}

@test "a report is written when [expect] fails, and when nothing connects" {
	run -1 cmstorm run slow.ini --report page.html --set expect.connections.established=1 \
		--set 'script.at 0s=crash hosts 0-1'
	grep 'This run loses the connection' page.html
}

@test "a report that cannot be written is refused before the run" {
	cp slow.ini before
	for path in missing/page.html . slow.ini ''; do
		for command in run compare tune 'sweep --vary seed=1 -o out'; do
			# shellcheck disable=SC2086
			run -2 cmstorm $command slow.ini --report "$path"
			[[ $output == "cmstorm: cannot write $path: "* && ! -e out ]]
		done
	done
	cmp slow.ini before
	run -2 env PATH="$PWD/absent" "$(command -v cmstorm)" run slow.ini --report page.html
	[[ $output == *"install gnuplot-nox"* ]]
}

@test "the first screen says that it is a simulation, what fails, why, what to do and what that risks" {
	sed -i 's/120s/20s\n[job]\nranks_per_host = 8/' slow.ini
	for command in compare tune; do
		cmstorm $command slow.ini --report page.html
		output=$(sed '/<\/dl>/q' page.html)
		[[ $output == *"This is a simulation"*"it loses 3 of them"*"<dt>Why"*"node0: this host is too slow"* ]]
		[[ $output == *"<dt>What to do</dt><dd>Install the"*"<dt>What that risks"*"hangs"* ]]
		grep '<dt>MAD</dt>' page.html
		# Stock's ladder is that of a lost connection, though others took longer.
		grep -A 1 '<figcaption>stock$' page.html | grep 'given up after'
	done
}

@test "a storage storm is called one, with the date, the hosts, and the manual's steps" {
	printf '%s\n' '[fabric]' 'nodes = oss1,cn[1-3]' '[service lustre]' 'port = 987' 'servers = oss1' \
		'accept_time = 50s' >storage.ini
	before=$(date +%F)
	cmstorm compare storage.ini --report page.html
	output=$(sed '/<h2>Side by side/q' page.html)
	[[ $output == *"Made on "@("$before"|"$(date +%F)")* && $output != *"A job on"* ]]
	[[ $output == *"3 clients connect to 1 storage server (lustre)"*"without its file system"* ]]
	[[ $output == *"Servers: oss1. Clients: cn[1-3]."* ]]
	[[ $output == *"Rolling it out"*"cn[1-3],oss1"*"storage servers one at a time"*"Rolling it back"* ]]
	[[ $(grep -cFf <(sed -n 's/^  \(echo .* | tee .*\)/\1/p' "$ROOT/Documentation/infiniband/cm-cluster.rst") \
		page.html) == 2 ]]
}

@test "a fix without the module has steps without it" {
	cmstorm tune slow.ini --no-module --report page.html --set job.ranks_per_host=1100 \
		--set 'hosts 0.listener=user' --set 'hosts 0.accept_time=1ms' --set 'script.at 0s=stall hosts 0 for 2min'
	output=$(sed -n '/<h2>Rolling it out/,/<h2>The storm/p' page.html)
	[[ $output == *"max_backlog = 2048"*"sysctl -p"*"Rolling it back"*"max_backlog=1024"* ]]
	[[ $output != *package* && $output != *reboot* ]]
}
