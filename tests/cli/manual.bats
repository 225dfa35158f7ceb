# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The manual, the man page and the completion keep up with cmstorm.

load common

manual=(Documentation/infiniband/cmstorm{,-scenarios}.rst)

# Prints the completions of a command line, given as readline splits it.
completions() {
	# shellcheck disable=SC1091
	. sim/cmstorm.bash-completion
	# shellcheck disable=SC2034
	local COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY=()
	_cmstorm "$1" "${*: -1}" "${*: -2:1}" || true
	echo "${COMPREPLY[*]}"
}

@test "the manual has every key, action and result" {
	local word words

	words=$(cmstorm run --help-keys | sed -n -e 's/^  at TIME = \([a-z]*\).*/\1/p' \
		-e 's/^  \([a-z_]*\) = .*/\1/p' -e 's/^ *\([a-z0-9_.]*\)$/\1/p' | tr . '\n' | sort -u)
	(($(wc -w <<<"$words") > 100))
	for word in $words; do
		[[ $word == 0 ]] || grep -Eq "\`\`${word}[\` ]" "${manual[@]}" || {
			echo "$word is missing"
			false
		}
	done
}

@test "the man page has every option" {
	local command option

	for command in run compare sweep tune search import topology; do
		run -0 completions cmstorm "$command" --
		[[ $output == *--json* ]]
		for option in $output; do
			grep -Eq -- "^(-.( [A-Z]+)?, )?$option( |$)" sim/cmstorm.1.rst || {
				echo "$command $option is missing"
				false
			}
		done
	done
}

@test "the manual's scenario holds" {
	sed -n '/^    \[fabric\]/,/^    time_s/p' "${manual[1]}" >"$BATS_TEST_TMPDIR/manual.ini"
	run -0 cmstorm run "$BATS_TEST_TMPDIR/manual.ini"
	[[ $output == *"held: 2 of 2"* ]]
}

@test "the manual's services hold" {
	sed -n '/^\[service NAME\]/,/^A name has/s/^  //p' "${manual[1]}" >"$BATS_TEST_TMPDIR/manual.ini"
	run -0 cmstorm run "$BATS_TEST_TMPDIR/manual.ini" --set fabric.carriage=tables
	[[ $output == *"held: 1 of 1"* ]]
}

@test "bash completes commands, options, keys and values" {
	[[ $(completions cmstorm t) == 'tune topology' ]]
	[[ $(completions cmstorm sweep --sl) == --slurm ]]
	[[ $(completions cmstorm run --set hosts.acc) == hosts.accept_time= ]]
	[[ $(completions cmstorm run --set expect.mads.to) == expect.mads.total= ]]
	[[ $(completions cmstorm run --set hosts.module =) == 'patched stock' ]]
	[[ $(completions cmstorm run --set job.pattern = m) == mesh ]]
	[[ $(completions cmstorm se) == search && $(completions cmstorm search --module st) == stock ]]
	[[ $(completions cmstorm compare --fail) == --fail-if-worse ]]
	[[ -z $(completions cmstorm run storm.ini '') ]]
}

@test "make help lists every target that the manual names" {
	run -0 make -s help
	# shellcheck disable=SC2016 # the backquotes are the manual's
	targets=$(grep -ohP '(`|^ *|sudo )make \K[a-z][a-z-]+(?=`| +[A-Z#[]|$)' README.md \
		Documentation/infiniband/*.rst | sort -u)
	(($(wc -w <<<"$targets") > 10))
	for target in $targets; do
		grep "^$target " <<<"$output"
	done
}

@test "the tutorial's commands print what it shows" {
	tutorial=$PWD/Documentation/infiniband/tutorial.rst
	cd "$BATS_TEST_TMPDIR"
	sed -n '/^    \[fabric\]/,/^    accept_time/s/^    //p' "$tutorial" >launch.ini
	while IFS= read -r line; do
		if [[ $line == '$ '* ]]; then
			run bash -c "${line:2}"
			((status <= 1))
		else
			grep -xF -- "$line" <<<"$output"
		fi
	done < <(sed -n '/^  \.\.\.$/d; s/^  \(.\)/\1/p' <(sed '1,/^    accept_time/d' "$tutorial"))
	[[ -s launch.html ]]
}

@test "every page that the manual or a program names exists" {
	pages=$(grep -rohP '(?<![\w.])[a-z-]+\.rst' README.md Documentation/infiniband debian packaging lib \
		scripts/*.sh sim/*/*.[ch] tools/*/*/*.c | sort -u)
	for page in $pages; do
		ls "Documentation/infiniband/$page"
	done
}

@test "the storm that verifies the module loses on stock what the manual says" {
	# rdma_cm's timeout, and that of OFED and DOCA
	for timeout in 20 22; do
		run -1 --separate-stderr cmstorm run sim/examples/verify.ini --set hosts.module=stock --json \
			--set job.response_timeout=$timeout
		said=$(jq -r '.connections | "Stock loses \(.failed) of the \(.requested) connections"' <<<"$output")
		tr '\n' ' ' <Documentation/infiniband/cm-cluster.rst | grep -F "$said"
	done
}
