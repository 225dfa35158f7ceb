# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The prolog and epilog, and the script of the timer. slow/ has them under Slurm and Prometheus.

load common
load sweeps
load cmstat/host
load cmstat/jobs

setup() {
	stock_host
	healthy_traffic 100
	cd "$BATS_TEST_TMPDIR" || return
	configure "$PWD"
}

# hook prolog|epilog JOB. It returns only once its output is closed.
hook() {
	run -0 env -i CMSTAT_CONFIG="$CMSTAT_CONFIG" SLURM_SCRIPT_CONTEXT="$1_slurmd" SLURM_JOB_ID="$2" \
		SLURMD_NODENAME=cn1 "$BATS_CWD/packaging/slurm/cmstat-slurm"
	[[ -z $output ]]
}

hooks_have_ended() {
	! grep -qszx "CMSTAT_CONFIG=$CMSTAT_CONFIG" \
		< <(pgrep -f 'cmstat-slurm --work' | xargs -I @ cat /proc/@/environ 2>/dev/null)
}

finish() {
	hook "$@"
	eventually hooks_have_ended
}

@test "a job's snapshots give its verdict, and a requeued job starts afresh" {
	finish prolog 7
	count rx_msgs/req=150 tx_msgs/rej=50
	finish epilog 7
	run -1 cmstat fleet jobs/7 --json
	is '.culprits[0] | .hostname == "cn1" and (.findings[0].evidence[0] | test("50 of 50"))'
	[[ -z $(find spool -name '*.json') ]]

	finish prolog 7
	run -2 cmstat fleet jobs/7
	[[ $output == *"cn1: it left no snapshot"* ]]
}

@test "a cmstat that hangs delays no job" {
	mkfifo gate
	printf '#!/bin/sh\ncat %q\nexit 2\n' "$PWD/gate" >bin/cmstat
	hook prolog 7
	: >gate
	eventually hooks_have_ended
	[[ ! -e jobs/7 ]]
}

@test "no configuration, a bad one and a bad job ID fail no job, and write nothing" {
	finish prolog ../7
	for text in '' 'exit 1' 'CMSTAT_JOBS=(' 'CMSTAT_JOBS=jobs'; do
		echo "$text" >"$CMSTAT_CONFIG"
		finish epilog 7
	done
	[[ ! -e spool && -z $(ls -A jobs) ]]
}

@test "what could not be sent goes with the next job" {
	rmdir jobs && touch jobs
	finish prolog 7
	finish epilog 7
	rm jobs
	finish prolog 8
	[[ -s jobs/7/before/cn1.json && -s jobs/7/cn1.json && -s jobs/8/before/cn1.json ]]
}

@test "old jobs are removed, and nothing else is" {
	mkdir -p jobs/{1/before,2,3,results,.cleaned-2001-01-01}
	touch jobs/{1,1/before,2,3,results}/cn2.json jobs/2/notes.txt
	touch -d '8 days ago' jobs/{1,2,results}
	touch -d '6 days ago' jobs/3
	finish epilog 7
	[[ $(cd jobs && find . -type f | sort | xargs) == './2/notes.txt ./3/cn2.json ./7/cn1.json ./results/cn2.json' ]]
	[[ ! -e jobs/1 && ! -e jobs/.cleaned-2001-01-01 ]]
}

@test "a job that outlasts the days keeps its first snapshots" {
	mkdir -p jobs/{1,2}/before
	touch jobs/{1,2}/before/cn2.json
	touch -d '30 days ago' jobs/1
	touch -d '400 days ago' jobs/2
	finish epilog 7
	[[ -e jobs/1/before/cn2.json && ! -e jobs/2 ]]
}

@test "the days may be 07 or 30d; 0 keeps all, and so does a bad value, which is logged" {
	for each in 07:3 30d:2,3 0:1,2,3 week:1,2,3; do
		rm -rf jobs messages
		configure "$PWD" "CMSTAT_KEEP_DAYS=${each%:*}"
		for job in 1:40 2:8 3:6; do
			install -D /dev/null "jobs/${job%:*}/cn2.json"
			touch -d "${job#*:} days ago" "jobs/${job%:*}"
		done
		finish epilog 7
		[[ $(cd jobs && echo * | tr ' ' ,) == "${each#*:},7" ]]
	done
	grep 'CMSTAT_KEEP_DAYS is no number of days' messages
}

@test "both scripts find the cmstat of their own prefix" {
	mkdir -p share/cmstat
	cp "$BATS_CWD"/packaging/{slurm/cmstat-slurm,systemd/cmstat-export} share/cmstat
	sed -i '/^PATH=/d' "$CMSTAT_CONFIG"
	env -i CMSTAT_CONFIG="$CMSTAT_CONFIG" SLURM_JOB_ID=7 SLURMD_NODENAME=cn1 share/cmstat/cmstat-slurm epilog
	env -i CMSTAT_CONFIG="$CMSTAT_CONFIG" PATH=/usr/bin share/cmstat/cmstat-export
	eventually hooks_have_ended
	[[ -s jobs/7/cn1.json && -s textfiles/ib_cm.prom ]]
}

@test "an idle host exports status 0; an export that is stopped leaves no old metrics and no bad snapshot" {
	export=$BATS_CWD/packaging/systemd/cmstat-export
	mkdir -p spool/window
	touch spool/window/1000000000.json
	$export
	grep -x 'ib_cm_check_status 0' textfiles/ib_cm.prom

	rm spool/window/*
	# shellcheck disable=SC2016
	printf '#!/bin/sh\necho {\nkill $PPID\n' >bin/cmstat
	run -143 "$export"
	[[ -z $(find textfiles spool -type f) ]]
}

@test "the timer's metrics have the findings of the last 15 minutes, and none if cmstat fails" {
	export=$BATS_CWD/packaging/systemd/cmstat-export
	mkdir -p spool/window
	cmstat --root "$ROOT" --json >spool/window/1000000000.json
	count rx_msgs/req=150 tx_msgs/rej=50
	$export
	grep host-rejects textfiles/ib_cm.prom
	grep '^ib_cm_received_total.*"req"} 150' textfiles/ib_cm.prom

	touch -d '16 minutes ago' spool/window/1000000000.json
	$export
	run ! grep host-rejects textfiles/ib_cm.prom

	rm -r "${ROOT:?}/sys"
	run ! "$export"
	[[ -z $(ls textfiles) ]]
}
