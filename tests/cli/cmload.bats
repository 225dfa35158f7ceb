#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# What cmload does before it touches a port. tests/vm/slow/cmload.test has the storms.

load common

setup() {
	storm=$BATS_TEST_TMPDIR/storm.ini
	printf '[job]\npattern = mesh\n' >"$storm"
}

# Three ranks on this host.
launch() {
	mpirun.openmpi --allow-run-as-root --oversubscribe --quiet -n 3 --mca oob_tcp_if_include lo \
		cmload "$@" 3>&-
}

@test "without a launcher, it says which to use" {
	run -2 env -u PMIX_NAMESPACE cmload "$storm"
	[[ $output == *"srun --mpi=pmix"* ]]
}

@test "it compiles where PMIx_Put() takes a whole pmix_key_t, as in EL 9's PMIx 3" {
	read -ra flags < <(env -u MAKEFLAGS make -s print-cflags)
	sed '/PMIx_Put(/,/;/s/const char key\[\]/const pmix_key_t key/' \
		"$(pkg-config --variable=includedir pmix)/pmix.h" >"$BATS_TEST_TMPDIR/pmix.h"
	grep -A 1 'PMIx_Put(' "$BATS_TEST_TMPDIR/pmix.h" | grep pmix_key_t
	gcc -I "$BATS_TEST_TMPDIR" "${flags[@]}" -O2 -Wall -Werror -c -o /dev/null tools/cmload/job/launch.c
}

@test "what only the simulator can do is refused, with its line" {
	local lines

	for lines in 'fabric]\nloss = 1%' 'hosts 0]\nrefuse = 5%' 'hosts]\nreject_after_rep = 5%' \
		'hosts 0]\nloss_out = 5%' 'script]\nat 1s = Crash hosts 0' 'script]\nat 1s = set hosts all auto_mra=N'; do
		printf '[job]\npattern = mesh\n[%b\n' "$lines" >"$storm"
		run -2 cmload "$storm"
		[[ $output == *"storm.ini:4: only the simulator can do"* ]]
	done
}

@test "a scenario saved on Windows, with a fault that is switched off, is taken" {
	printf '\357\273\277[FABRIC]\r\nLoss = 0\r\n\r\n[script]\r\nat 0s = STALL hosts 0 for 1s\r\n' >"$storm"
	run -2 cmload "$storm"
	[[ $output == *"no launcher"* ]]
}

@test "under mpirun, bad input is told once, and is the job's status" {
	run -2 launch "$storm" --set job.patern=ring
	[[ $(grep -c 'did you mean "pattern"' <<<"$output") == 1 ]]
	run -2 launch "$storm" --jason
	[[ $(grep -c jason <<<"$output") == 1 ]]
	run -2 launch "$storm" --interface lo
	[[ $(grep -c 'the interface lo has no IP address on an active' <<<"$output") == 1 ]]
}

@test "the man page and the completion have every option" {
	run -0 cmload --help
	options=$(grep -oP '^ +(-., )?\K--[a-z-]+' <<<"$output")
	(($(wc -w <<<"$options") >= 7))
	for option in $options; do
		grep -E -- "^$option( |$)" tools/cmload/cmload.1.rst
		grep -w -- "$option" tools/cmload/cmload.bash-completion
	done
}
