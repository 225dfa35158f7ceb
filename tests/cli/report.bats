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
