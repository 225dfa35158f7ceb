#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# cmstorm sweep, on this machine.

load common
load sweeps

setup() {
	enter_scratch
}

# Usage: column NAME FILE. Its values on one line; no field before it may hold a comma.
column() {
	awk -F, -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i; next }
			      { printf "%s ", $at }' "$2"
}

# The sample of format 1, as "out", made to look as if this build's guest had run it.
stored_directory() {
	local sample=$ROOT/tests/cli/samples/v1.sweep

	cmstorm sweep slow.ini --vary seed=1 -o fresh >/dev/null
	cp -r "$sample" out
	jq ".guest = $(jq .guest fresh/sweep.json)" "$sample/sweep.json" >out/sweep.json
}

# Usage: stop_and_resume SIGNAL STATUS
stop_and_resume() {
	local sweep=(cmstorm sweep slow.ini --vary 'seed=1,2,3,4' -j1 -o out) status=0

	# A shell starts its background jobs with SIGINT ignored.
	env --default-signal=INT "${sweep[@]}" >/dev/null 2>said 3>&- &
	eventually grep -q '^\[1/4\]' said
	eventually storm_processes
	kill "-$1" $!
	wait $! || status=$?
	((status == $2))
	eventually nothing_is_left

	finished_runs out | xargs stat -c '%n %y' >before
	(($(wc -l <before) < 4))
	"${sweep[@]}" >resumed.csv 2>said
	grep "$(wc -l <before) of 4 runs are there already" said
	cut -d ' ' -f 1 before | xargs stat -c '%n %y' | cmp - before
	[[ $(column seed resumed.csv) == "1 2 3 4 " ]]
	[[ $(column connections.established resumed.csv) == "1 1 1 1 " ]]
}

@test "sweep runs the grid, to CSV and JSON, with the results of run" {
	cmstorm sweep slow.ini --vary 'hosts 0.accept_time=1s, 120s' \
		--vary hosts.module=stock,patched -o out >printed.csv
	cmp printed.csv out/results.csv
	[[ $(column 'hosts 0.accept_time' printed.csv) == "1s 1s 120s 120s " ]]
	[[ $(column connections.established printed.csv) == "1 1 0 1 " ]]
	holds '.runs[2].settings == { "hosts 0.accept_time": "120s", "hosts.module": "stock" }' \
		out/results.json
	holds ".runs[2].result == $(cmstorm run slow.ini --json --set hosts.module=stock)" \
		out/results.json
	nothing_is_left
}

@test "each service has its own columns" {
	printf '[service %s]\nport = %s\nservers = 0\nlistener = deferred\naccept_time = %s\n' a 987 1s b 988 2s >two.ini
	cmstorm sweep two.ini --vary 'service b.connections=1,3' -o out >printed.csv
	[[ $(column services.a.time_s printed.csv) == "1.0 1.0 " ]]
	[[ $(column services.b.connections.established printed.csv) == "1 3 " ]]
	[[ $(column id printed.csv) == "$(jq -j '.runs[].id + " "' out/results.json)" ]]
}

@test "runs that are the same storm are simulated once, and [expect] is judged afresh" {
	sweep=(cmstorm sweep slow.ini --json --compare --vary 'hosts.options=auto_mra=N,auto_mra=Y')
	run -0 --separate-stderr "${sweep[@]}"
	holds '[.runs[].result.connections.established] == [0, 1, 0, 0, 1, 1]'
	[[ $(finished_runs slow-*.sweep | wc -l) == 4 ]]

	run -1 --separate-stderr "${sweep[@]}" --set expect.connections.established=1
	holds '[.runs[].expect] == [null, null, "failed", null, null, "held"]'
	# shellcheck disable=SC2154
	[[ $stderr == *"4 of 4 runs are there already"*"auto_mra=N"*"failed in 1 of 6"* ]]
}

@test "an interrupted sweep resumes" {
	stop_and_resume INT 130
}

@test "a killed sweep leaves nothing running, and resumes" {
	stop_and_resume KILL 137
}

@test "a stored directory is read, a cut-off result is run again, and commas are quoted" {
	stored_directory
	run -0 --separate-stderr cmstorm sweep slow.ini --vary hosts.module=stock,patched -o out
	[[ $stderr == *"2 of 2 runs are there already"* ]]
	[[ $(column connections.established out/results.csv) == "0 1 " ]]

	truncate -s 200 "out/runs/$(jq -r '.runs[1].id' out/results.json).json"
	run -0 --separate-stderr cmstorm sweep slow.ini --vary hosts.module=stock,patched -o out
	[[ $stderr == *"1 of 2 runs are there already"* ]]
	[[ $(column connections.established out/results.csv) == "0 1 " ]]

	run -0 --separate-stderr cmstorm sweep slow.ini -o out \
		--vary 'script.at 0s=crash hosts 0\,1'
	[[ ${lines[1]} == '"crash hosts 0,1",'* ]]
}

@test "a directory of a changed scenario, another build, a later format or other files is left alone" {
	cp -r "$ROOT/tests/cli/samples/v1.sweep" out
	run -2 cmstorm sweep slow.ini --vary seed=1 -o out
	[[ $output == *"another build of the module"* ]]
	run -2 cmstorm sweep slow.ini --vary seed=1 -o out --set 'hosts 0.accept_time=121s'
	[[ $output == *"out: this directory holds a sweep of another scenario"* ]]
	diff -r -x sweep.lock out "$ROOT/tests/cli/samples/v1.sweep"

	run -2 flock out/sweep.lock cmstorm sweep slow.ini --vary seed=1 -o out
	[[ $output == *"another sweep is at work"* ]]

	sed -i 's/"version": 1/"version": 2/' out/sweep.json
	run -2 cmstorm sweep slow.ini --vary seed=1 -o out
	[[ $output == *"does not know the directory's format"* ]]

	run -2 cmstorm sweep slow.ini --vary seed=1 -o .
	[[ $output == *"holds other files"* && ! -e sweep.lock ]]
}

@test "a change in a file that the scenario names is a change of the scenario" {
	printf '1 0\n' >pairs
	sweep=(cmstorm sweep slow.ini --set job.pattern=pairs --set job.pairs=pairs --vary seed=1 -o out)
	run -0 "${sweep[@]}"
	printf '0 1\n' >pairs
	run -2 "${sweep[@]}"
	[[ $output == *"another scenario"* ]]
}

@test "a run that breaks is reported, and tried again by the same command" {
	TMPDIR=$PWD/absent run -3 cmstorm sweep slow.ini --vary seed=1 -o out
	[[ $output == *"seed=1: "*/absent*"1 of 1 runs gave no result"* ]]
	holds '.runs[0].result == null' out/results.json
	run -0 cmstorm sweep slow.ini --vary seed=1 -o out
}

@test "bad input in any run is refused before the first, and makes no directory" {
	while IFS='|' read -r vary message; do
		run -2 cmstorm sweep slow.ini --vary "$vary" --vary job.retries=1,2 -o out
		[[ $output == *"$message"* && ! -e out ]]
	done <<-END
		hosts.acept_time=1s|--vary hosts.acept_time=1s: unknown key "acept_time"; did you mean
		hosts.accept_time=1s,2|--vary hosts.accept_time=2:
		fabric.hosts=2,1000000|with fabric.hosts=1000000
		fabric.hosts|expected SECTION.KEY=A,B,C
		job.retries=3|varied twice
		seed=1,x|a seed is a whole number
		seed=$(seq -s, 5001)|the limit of 10000 runs
	END
	run -2 cmstorm sweep slow.ini
	[[ $output == *"needs a key to vary"* ]]
}
