# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# cmstat fleet, on the snapshots of simulated storms.

load common
load cmstat/host

setup_file() {
	cmstorm run tests/cli/cmstat/three-culprits.ini --snapshots "$BATS_FILE_TMPDIR/job"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp -r "$BATS_FILE_TMPDIR/job" .
}

# storm SECTION.KEY=VALUE...: 8 hosts, whose snapshots are then in job.
storm() {
	printf '[fabric]\nhosts = 8\n' >storm.ini
	cmstorm run storm.ini "${@/#/--set=}" --snapshots job
}

# finds_the_three PATH [OPTION]...
finds_the_three() {
	run -1 cmstat fleet --json "$@"
	is '[.culprits[].hostname] | (.[:2] | sort) + .[2:] == ["node23", "node7", "node41"]'
}

@test "three culprits and 57 victims fit on one screen" {
	finds_the_three job
	is '(.victims | length) == 57 and .unknown == [] and .verdict == "findings"'
	run -1 cmstat fleet job
	((${#lines[@]} <= 40))
	[[ $output == *"It needs no option."*"On node[7,23,41], run:"*"Cost: "* ]]
	[[ $output == *"Victims: node[0-6,8-22,24-40,42-59]"*"node[0-59]: stock, Linux 6.12"* ]]
}

@test "an entry's findings are those of check" {
	finds_the_three job
	entry=$(jq -c '.culprits[0]' <<<"$output")
	run -1 cmstat check --json --snapshot "job/$(jq -r .hostname <<<"$entry").json"
	is "(.findings | sort) == ($entry.findings | sort)"
}

@test "files as clush, pdsh and srun leave them" {
	mkdir outdir rcopy tasks
	for file in job/*.json; do
		name=$(basename "$file" .json)
		sed 's/$/\r/' "$file" >"outdir/$name.cluster.example"
		cp "$file" "rcopy/cm.json.$name"
		cp "$file" "tasks/${name#node}-0.json"
		cp "$file" "tasks/${name#node}-1.json"
		awk -v name="$name" '{ print NR "\t" name ": " $0 }' "$file" >>lines
	done
	echo 'a log' >tasks/slurm-1.out
	{ echo '$ pdsh -a cmstat --json' && sort -sn lines | cut -f 2-; } >pdsh.txt
	sed 's/^node//' pdsh.txt >srun.txt
	for path in outdir rcopy tasks pdsh.txt srun.txt; do
		finds_the_three $path
		is '.hosts == 60 and .unknown == []'
	done

	printf '%s\n' 'node60: ssh: connect to host node60: No route to host' \
		'pdsh@head: node60: ssh exited with exit code 255' 'srun: error: node60' >>pdsh.txt
	finds_the_three pdsh.txt
	is '[.unknown[].hostname] == ["node60"]'
}

@test "hosts that are missing, rebooted or cut off are named, and the rest is judged" {
	mkdir before
	for file in job/*.json; do
		jq '(.ports[] | .sent, .retries, .received, .duplicates)[] = 0' "$file" >"before/${file#job/}"
	done
	rm job/node1.json
	: >job/node2.json
	truncate -s 700 job/node3.json
	sed -i 's/cmstorm-4-/other-/' job/node4.json
	finds_the_three job --since before
	is '[.unknown[] | .hostname, .findings[0].id] == ["node1", "snapshot-missing", "node2",
	    "snapshot-missing", "node3", "snapshot-damaged", "node4", "host-rebooted"]'
	is '.unknown[2].findings[0].evidence[0] | test("^job/node3.json:[0-9]+: ")'
	mv before job
	run -1 cmstat fleet job
	[[ $output == *"node[1-2]: it left no snapshot"* ]]
}

@test "snapshots of the first release are named after their files" {
	mkdir old
	cp "$BATS_CWD/tests/cli/cmstat/snapshot-1.json" old/cn01.json
	run -1 cmstat fleet old --json
	is '[.culprits[], .victims[] | .hostname] == ["cn01"]'
}

@test "a healthy job, with an idle host and two setups" {
	storm 'hosts 2-3.module=stock' 'hosts 7.options=cm_response_timeout=22'
	jq '.hostname = "spare" | (.ports[] | .sent, .received)[] = 0' job/node1.json >job/spare.json
	run -0 cmstat fleet job --json
	is '.verdict == "healthy" and .culprits + .victims + .unknown == [] and
	    [.setups[].hosts] == ["node[0-1,4-6],spare", "node[2-3]", "node7"] and
	    (.setups[2].setup | test("cm_response_timeout=22"))'
}

@test "a host that crashed is the likeliest cause, and no other is blamed" {
	storm job.pattern=mesh 'script.at 0s=crash hosts 3'
	run -1 cmstat fleet job --json
	is '.culprits == [] and [.unknown[].hostname] == ["node3"] and .findings[0].id == "culprit-unseen"'
}

@test "a link that was down is a culprit only if messages were lost" {
	storm 'script.at 0s=unlink hosts 0' 'script.at 10s=relink hosts 0'
	run -1 cmstat fleet job --json
	is '[.culprits[] | .hostname, .findings[0].id] == ["node0", "link-flapped"]'
	storm 'script.at 5s=unlink hosts 0' 'script.at 10s=relink hosts 0'
	cmstat fleet job
}

@test "a slow server without a snapshot makes no client a culprit" {
	storm job.ranks_per_host=8 hosts.module=stock 'hosts 0.accept_time=1s'
	mkdir server
	mv job/node0.json server
	run -1 cmstat fleet job --json
	is '.culprits == [] and (.findings[0].advice | test("storage servers"))'
	run -1 cmstat fleet server --json
	is '[.culprits[].hostname] == ["node0"]'
}

@test "no snapshots, and no directory" {
	mkdir empty
	run -2 cmstat fleet empty
	[[ $output == *"empty has no snapshot"* ]]
	run -2 cmstat fleet job --since empty
	run -2 cmstat fleet none
	[[ $output == *none*"No such file"* ]]
}

@test "a capture's listeners are named by the snapshots" {
	cmstorm run "$BATS_CWD/tests/cli/cmstat/three-culprits.ini" --pcap cm.pcap
	run -1 cmstat capture cm.pcap --names job --json
	is '[.listeners[:3][].hostname] | sort == ["node23", "node41", "node7"]'
}

@test "--snapshots changes no result, and replaces only its own files" {
	ini=$BATS_CWD/sim/examples/verify.ini
	cmp <(cmstorm run "$ini" --json) <(cmstorm run "$ini" --json --snapshots job)
	[[ -s job/node0.json && ! -e job/node59.json ]]
	echo '{}' >job/mine.json
	run -2 cmstorm run "$ini" --snapshots job
	[[ $output == *"mine.json is no snapshot"* && -s job/node0.json ]]
}
