#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# cmstorm sweep --slurm, on a real Slurm.

load ../common
load ../sweeps
load slurm

setup_file() {
	local obstacle

	obstacle=$(slurm_obstacle)
	export SLURM_OBSTACLE=$obstacle
	[[ $obstacle ]] || slurm_start "$BATS_FILE_TMPDIR"
}

teardown_file() {
	slurm_stop
}

setup() {
	[[ ! $SLURM_OBSTACLE ]] || skip "$SLURM_OBSTACLE"
	enter_scratch
}

@test "the test's Slurm listens on the loopback alone" {
	for name in slurmctld slurmd; do
		ss -Htlnp | grep "pid=$(cat "$SLURM_HOME/$name.started")," | awk '{ print $4 }' >bound
		[[ -s bound ]]
		run ! grep -v '^127\.' bound
	done
}

@test "a job array gives the results of a local sweep, byte for byte" {
	vary=(--vary 'hosts 0.accept_time=1s,120s' --compare)
	cmstorm sweep slow.ini "${vary[@]}" -o here >here.csv
	directory="it's \$(a) directory"
	cmstorm sweep slow.ini "${vary[@]}" -o "$directory" --slurm --sbatch=--comment=ours >there.csv
	cmp here.csv there.csv
	cmp here/results.json "$directory/results.json"
	holds '[.runs[].result.connections.established] == [1, 1, 1, 0, 1, 1]' "$directory/results.json"
	scontrol --oneliner show jobs | grep Comment=ours >tasks
	[[ $(grep -c 'ArrayTaskId=[0-5] .*JobState=COMPLETED' tasks) == 6 ]]
	slurm_is_idle
}

@test "a killed sweep cancels its array, and resumes with the unfinished runs" {
	sweep=(cmstorm sweep slow.ini --vary 'seed=1,2,3,4,5,6' -o out --slurm)
	"${sweep[@]}" -j 1 >/dev/null 2>&1 3>&- &
	eventually finished_runs out
	kill -KILL $!
	eventually slurm_is_idle
	eventually nothing_is_left
	finished=$(finished_runs out | wc -l)
	((finished < 6))

	run -0 "${sweep[@]}"
	[[ $output == *"is an array of $((6 - finished))"* ]]
	holds '[.runs[].result.seed] == [1, 2, 3, 4, 5, 6]' out/results.json
}

@test "a task that is cancelled from outside is reported, not waited for" {
	cmstorm sweep slow.ini --vary seed=1,2 -o out --slurm --sbatch=--hold >/dev/null 2>said 3>&- &
	eventually grep -q 'is an array' said
	scancel --partition=test
	status=0
	wait $! || status=$?
	((status == 3))
	grep '2 of 2 runs gave no result' said
}

@test "Slurm's refusal is passed on" {
	run -3 cmstorm sweep slow.ini --vary seed=1,2 -o out --slurm --sbatch=--partition=none
	[[ $output == *"sbatch failed"*"partition"* ]]
}

@test "a directory with a % in its name, and a collapse gets the memory that it needs" {
	cmstorm sweep "$ROOT/tests/cli/cases/slurm-mem.ini" --vary seed=1 -o 'p%j' --slurm \
		--sbatch=--comment=collapse
	[[ -e p%j/slurm.log ]]
	asked=$(scontrol --oneliner show jobs | grep -oP 'MinMemoryNode=\K\d+(?=M.*Comment=collapse)')
	((asked >= 434))
}

@test "a task whose run breaks shows as failed" {
	mkdir broken
	ln -s /bin/false broken/ibsim
	PATH=$PWD/broken:$PATH run -3 cmstorm sweep slow.ini --vary seed=1 -o out --slurm \
		--sbatch=--comment=breaks
	scontrol --oneliner show jobs | grep 'JobState=FAILED.*Comment=breaks'
}

@test "a site that allows only small arrays runs more in each task" {
	slurm_stop
	slurm_start "$BATS_FILE_TMPDIR/small" MaxArraySize=3
	run -0 cmstorm sweep slow.ini --vary "seed=$(seq -s , 12)" -o out --slurm
	slurm_stop
	[[ $output == *"is an array of 3"* ]]
	holds '[.runs[].result.seed] == [range(1; 13)]' out/results.json
}
