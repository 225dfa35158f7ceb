# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The manual, the man page and the completion keep up with the programs.

load common
load cmstat/host

manual=(Documentation/infiniband/cmstorm{,-scenario.5}.rst)

# Prints the completions of a command line, given as readline splits it.
completions() {
	# shellcheck disable=SC1091
	. sim/cmstorm.bash-completion
	# shellcheck disable=SC2034
	local COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY=()
	_cmstorm "$1" "${*: -1}" "${*: -2:1}" || true
	echo "${COMPREPLY[*]}"
}

# follow: runs the commands on standard input, in a copy of a host whose server is slow.
# list and trace need a kernel with RDMA, so only their options are checked here. tests/vm runs them.
follow() {
	local project=$PWD line

	stock_host
	healthy_traffic 10
	cd "$BATS_TEST_TMPDIR" || return
	printf '[fabric]\nhosts = 5\n[hosts]\nmodule = stock\n[hosts 0]\naccept_time = 40s\n' >slow.ini
	cmstorm run slow.ini --pcap slow.pcap --snapshots slow
	while IFS= read -r line; do
		echo "\$ $line"
		run eval "$(sed -E 's/(^|&& )(sudo )?([a-z])/\1manual_\3/g' <<<"$line")" </dev/null
		echo "$output"
		((status <= 1))
		printed+=$output
	done
}

manual_cmstat() {
	case $1 in
	list | trace)
		cmstat "$@" --help >/dev/null || return
		[[ ! $* =~ -w\ ([^ ]+) ]] || cp slow.pcap "${BASH_REMATCH[1]}"
		;;
	fleet) cmstat "$@" ;;
	nvme) cmstat "$@" --max-mr 67000 --queues 10 ;;
	*)
		cmstat "$@" --root "$ROOT"
		local status=$?
		# The failure that the reader waits for
		count rx_msgs/req=200 rx_duplicates/req=150
		return $status
		;;
	esac
}

manual_cmstorm() { cmstorm "$@"; }

# The simulator's hosts stand in for the nodes.
manual_clush() {
	[[ $3 == --outdir && ${*:5} == 'cmstat --json' ]] || return 2
	cp -r slow "$4"
	[[ $4 == before ]] || return 0
	for file in before/*.json; do
		jq '.time_s -= 600 | .ports[] |= ((.sent, .retries, .received, .duplicates)[] = 0)' \
			"slow/${file#*/}" >"$file"
	done
}

# tests/cli/slow runs these targets.
manual_make() { make -s -C "$project" help | grep "^${1:-all} " || return 2; }

# They would need the reader's network.
manual_ip() { :; }
manual_ping() { :; }

@test "the README's commands run, and lead to a fix" {
	# shellcheck disable=SC2016 # the backquotes are Markdown's
	follow < <(sed -n '/^```sh/,/^```/{/^```/!p}' README.md)
	[[ $printed == *"agrees with the capture"*"Install the module"* ]]
}

@test "so do those of the page of symptoms" {
	follow < <(awk '/^[^ ]/ { block = /::$/ && !/^\.\./ } block && sub(/^  /, "")' \
		Documentation/infiniband/cm-symptoms.rst)
	[[ $printed == *"[host-slow]"*node0*"agrees with the capture"*"Install the module"*"nvme connect"* ]]
}

@test "the reference is that of the code's tables; make reference renews it" {
	for page in Documentation/infiniband/*.[57].rst; do
		sed '/^\.\. generated:/,/^\.\. end of/{/^[^.]/d}' "$page" >"$BATS_TEST_TMPDIR/page"
		run ! cmp "$page" "$BATS_TEST_TMPDIR/page"
		reference "$BATS_TEST_TMPDIR/page"
		diff "$page" "$BATS_TEST_TMPDIR/page"
	done
}

@test "every key is in an example" {
	keys=$(cmstorm run --help-keys | sed -n 's/^  \([a-z_]*\) = .*/\1/p')
	(($(wc -w <<<"$keys") > 50))
	for key in $keys; do
		grep -q "^$key = " sim/examples/*.ini || echo "no example has $key"
	done | tee "$BATS_TEST_TMPDIR/lacking"
	[ ! -s "$BATS_TEST_TMPDIR/lacking" ]
}

@test "the administrator's pages have at most 7,000 words" {
	cd Documentation/infiniband
	mapfile -t guides < <(sed -n '/^For administrators/,/^$/s/.*<\(.*\)>.*/\1/p' index.rst)
	((${#guides[@]} > 5 && $(cat ../../README.md "${guides[@]}" | wc -w) <= 7000))
}

@test "each package ships the pages that its messages name" {
	named() { grep -rohP '(?<![\w.])[a-z_-]+\.rst' "$@" | sort -u; }

	make -s install-cmstat install-cmload DESTDIR="$BATS_TEST_TMPDIR" PREFIX=
	cd "$BATS_TEST_TMPDIR/share"
	ls man/man7/{ib_cm,cmstat-findings}.7
	for page in $(cd "$BATS_CWD" && named lib/advice tools/cmstat/{cmd,print,cmstat.1.rst} packaging/ansible); do
		ls "doc/cmstat/$page"
	done
	for page in $(named "$BATS_CWD/tools/cmload"); do
		ls "doc/cmload/$page"
	done
	cd "$BATS_CWD"
	for page in $(named scripts/{will-load,dkms-build} debian/ib_cm.conf); do
		for list in debian/ib-cm-dkms.docs packaging/rpm/*ib-cm*.spec; do
			grep -F "/$page" "$list"
		done
	done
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
	pages=$(grep -rohP '(?<![\w.])[a-z_-]+(\.[57])?\.rst' ./*.md Documentation/infiniband debian packaging lib \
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
