#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The program behind "make study", on a series of its own.

load common
load sweeps

setup() {
	enter_scratch
	mkdir -p Documentation/infiniband runs
	printf 'before\n<!-- study: series -->\nstale\n<!-- /study -->\nafter\n' >README.md
	PAGE=Documentation/infiniband/cm-study.rst
	printf 'Words.\n\n.. study: %s\n\n::\n\n  stale\n\n  stale\n\n' totals series against-{stock,long} \
		search >"$PAGE"
}

# Usage: series LINE...
series() {
	printf '%s\n' '# vary: fabric.hosts=2,4' '[hosts]' "$@" >series.ini
}

@test "the study's tables hold the figures of compare, and its prose stays" {
	series 'accept_time = 40s'
	study write runs 3 series.ini
	mads=$(cmstorm compare series.ini --set fabric.hosts=4 --json |
		jq -r '[.stock, .long_timeout, .patched | .mads.total] | join(" +")')
	grep -E "^  4 +3 +120.0 s +[1-3] +0 +0 .* $mads\$" "$PAGE"
	grep -E '^  Stock loses connections, and patched none +1$' "$PAGE"
	[[ $(grep -cx Words. "$PAGE") == 5 ]]
	cmstorm search --count 3 | sed '/^$/,$d; s/^/  /' | diff - <(sed -n '/^  Of 3 storms/,/^$/{/./p}' "$PAGE")
	rst2html --strict "$PAGE" >/dev/null

	[[ $(sed -n '1p; $p' README.md | xargs) == "before after" ]]
	grep -E '^\| 4 \| \*\*[1-3] lost\*\*, .* \| 0 lost, 120.0 s, [0-9]+ MADs \|$' README.md
	run ! grep stale README.md "$PAGE"
	grep '>long timeout<' Documentation/infiniband/cm-study.svg
}

@test "the study lists the rows in which patched is worse" {
	# After the first retry, and before stock's second.
	series 'accept_time = 12700ms' '[job]' 'pattern = pairs' 'pairs = pairs'
	echo '1 0' >pairs
	study write runs 1 series.ini
	[[ $(grep -cE '^  series +[24] +0 +1.00 +1.25$' "$PAGE") == 2 ]]
}

@test "a README without its marks is left alone" {
	series 'accept_time = 0'
	echo mine >README.md
	run -2 study write runs 1 series.ini
	[[ $output == *"README.md lacks"* && $(cat README.md) == mine ]]
	grep stale "$PAGE"
}
