#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The prolog and the epilog, on a real Slurm.

load ../common
load ../sweeps
load ../cmstat/host
load ../cmstat/jobs
load slurm

setup() {
	local obstacle

	obstacle=$(slurm_obstacle)
	[[ ! $obstacle ]] || skip "$obstacle"
	stock_host
	cd "$BATS_TEST_TMPDIR" || return
	configure "$PWD"
	# Slurm empties the environment.
	printf '#!/bin/sh\nCMSTAT_CONFIG=%q exec %q\n' "$CMSTAT_CONFIG" \
		"$BATS_CWD/packaging/slurm/cmstat-slurm" >hook
	chmod +x hook
	slurm_start "$PWD/slurm" "Prolog=$PWD/hook" "Epilog=$PWD/hook" PrologFlags=Alloc
}

teardown() {
	slurm_stop
}

@test "after a job that failed, one command answers" {
	run -1 srun sh -c "until [ -e jobs/1/before/node.json ]; do sleep 0.1; done
		echo 9 | tee $ROOT/$PORT/cm_rx_msgs/req $ROOT/$PORT/cm_tx_msgs/rej; exit 1"
	eventually test -e jobs/1/node.json
	run -1 cmstat fleet jobs/1
	[[ $output == *"node: this host rejects requests"* ]]
}

@test "jobs run, and the node stays up, while the shared directory hangs or cmstat is broken" {
	mkfifo gate
	printf '#!/bin/sh\ncat %q\nexit 1\n' "$PWD/gate" >bin/cp
	chmod +x bin/cp
	srun true
	srun true
	eventually slurm_is_idle
	eventually test -s spool/jobs/2/node.json
	[[ ! -e jobs/2/node.json ]]
	rm bin/cp
	: >gate
	eventually test -s jobs/2/node.json

	printf '#!/bin/sh\nkill -SEGV $$\n' >bin/cmstat
	srun true
	eventually slurm_is_idle
}
