#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# cmstorm compare

load common
load sweeps

setup() {
	enter_scratch
}

@test "compare prints three columns and a verdict, and holds only the last to [expect]" {
	run -0 --separate-stderr cmstorm compare slow.ini --set expect.connections.established=1
	grep -E '^ +stock +long timeout +patched$' <<<"$output"
	grep -E '^ +Connections up +0 +1 +1$' <<<"$output"
	grep -E '^ +MRAs +0 +0 +[1-3]$' <<<"$output"
	[[ $(prose) == *"The module fixes this storm. Stock loses the connection; patched keeps"* ]]
	nothing_is_left
}

@test "compare's results are those of run, whatever range sections say of the module" {
	printf '[hosts 0-1]\nmodule = patched\noptions = mra_service_timeout=25\n' >>slow.ini
	run -1 --separate-stderr cmstorm compare slow.ini --json --seed 7 --set expect.mads.req=16
	holds '.version == 1 and .verdict == "better" and .patched_hosts == 2'
	holds '[.stock, .long_timeout | .mads.req, .mads.mra] == [16, 0, 7, 0]'
	holds ".patched == $(cmstorm run slow.ini --json --seed 7 --set expect.mads.req=16 2>/dev/null)"
}

@test "compare says when the module is not needed" {
	run -0 --separate-stderr cmstorm compare slow.ini --json --set 'hosts 0.accept_time=1s'
	holds '.verdict == "same" and (.summary | startswith("This storm does not need the module"))'
}

@test "compare says when the module makes things worse, and why the connection is lost" {
	run -0 --separate-stderr cmstorm compare slow.ini --json \
		--set 'script.at 15s=crash hosts 0'
	holds '.verdict == "worse" and .patched.time_s > .stock.time_s'
	holds '.summary | test("saves no connection.*slower.*host 0: this host went down")'
}

@test "compare does not call a scenario patched that has no patched host" {
	run -0 --separate-stderr cmstorm compare slow.ini --set hosts.module=stock
	[[ $(prose) == *"No host of this scenario has the module"* ]]
}

@test "compare leaves out the long timeout where every client has it, and lowers none" {
	run -0 --separate-stderr cmstorm compare slow.ini --set job.response_timeout=22 --report page.html
	grep -E '^ +stock +patched$' <<<"$output"
	[[ $(prose) == *"have a long timeout already"* && $(prose) != *"Stock with a long"* ]]
	run ! grep '>long timeout<' page.html

	printf '[service %s]\nport = %s\nservers = 0\nresponse_timeout = %s\n' a 987 24 b 4420 22 >>slow.ini
	run -0 --separate-stderr cmstorm compare slow.ini --json
	holds 'has("long_timeout") | not'
	run -0 --separate-stderr cmstorm compare slow.ini --json --set 'service b.response_timeout=18' \
		--set 'script.at 0s=crash hosts 0'
	holds '[.stock, .long_timeout | .services[0].time_s > 1000] | all'
	holds '.stock.services[1].time_s < 60 and .long_timeout.services[1].time_s > 290'
}

@test "compare weighs each service, though the storm as a whole takes as long" {
	local storm=$ROOT/tests/scenarios/services-share-cm.ini

	run -0 --separate-stderr cmstorm compare "$storm"
	grep -E '^ +lustre: connections up +24 +24 +24$' <<<"$output"
	[[ $(prose) == *"saves time here."*"as fast."*"For lustre, stock takes 60.0 s and patched"* ]]
	cmstorm run "$storm" --json >after.json
	run -1 --separate-stderr cmstorm run "$storm" --json --set hosts.module=stock
	run -0 cmstorm compare after.json <(echo "$output") --json
	holds '.verdict == "worse" and (.summary | startswith("The change costs time here"))'
}

@test "compare refuses bad input before it runs anything" {
	run -2 cmstorm compare slow.ini --set 'hosts 5.lanes=2'
	[[ $output == *"hosts 5"* && $output != *"Connections up"* ]]
}

# Writes before.json and after.json.
store_results() {
	cmstorm run slow.ini --json --set hosts.module=stock >before.json
	cmstorm run slow.ini --json >after.json
}

@test "compare weighs two stored results, in their order" {
	store_results
	run -0 cmstorm compare before.json after.json
	grep -E '^ +Connections up +0 +1$' <<<"$output"
	[[ $(prose) == *"The change fixes this storm. The first run loses the connection"* ]]
	run -0 cmstorm compare after.json --json before.json
	holds ".verdict == \"worse\" and .after == $(<before.json)"
}

@test "compare credits the module only where real hosts gained it, and nothing else changed" {
	samples=$BATS_TEST_DIRNAME/samples
	run -0 cmstorm compare "$samples"/cmload-{stock,patched}.json --report page.html
	[[ $(prose) == *"After: 2 real hosts, 2 with the module."*"The module saves time here."* ]]
	[[ $output != *nan* && $(grep -c '<svg' page.html) == 2 ]]
	grep 'The module saves time here' page.html

	jq '.real.digest = "other" | .worst_hosts[0].name = "<b>"' "$samples/cmload-patched.json" >other.json
	run -0 cmstorm compare "$samples/cmload-stock.json" other.json --report page.html
	[[ $(prose) == *"Their scenarios differ."*"The change saves time here."* ]]
	grep '&lt;b&gt;' page.html
}

@test "a result reads the same from a terminal's log, and from the first release" {
	store_results
	run -0 cmstorm compare before.json after.json
	clean=$output
	{ printf '\357\273\277$ srun cmload storm.ini\nnote: x\n' && cat after.json && echo 'srun: done'; } |
		sed 's/$/\r/' >log.txt
	run -0 cmstorm compare before.json log.txt
	[[ $output == "$clean" ]]
	run -0 cmstorm compare "$BATS_TEST_DIRNAME"/samples/result-v1.json{,} --json
	holds '.verdict == "same"'
}

@test "compare refuses what is no result, another storm, and a report in a result's place" {
	store_results
	head -n 9 after.json >cut.json
	run -2 cmstorm compare before.json cut.json
	[[ $output == *cut.json:9:* ]]
	run -2 cmstorm compare before.json slow.ini
	[[ $output == *"slow.ini: it holds no JSON"* ]]
	run -2 cmstorm compare before.json <(cmstorm compare slow.ini --json)
	[[ $output == *"it has no connections.requested"* ]]
	run -2 cmstorm compare before.json <(jq '.connections.requested = 2' after.json)
	[[ $output == *"not the same storm"* ]]
	run -2 cmstorm compare before.json after.json --report after.json
	jq -e .version after.json
}
