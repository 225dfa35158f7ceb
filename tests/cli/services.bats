# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# Scenarios with [service NAME] sections, from the command line.

load common
load sweeps

setup() {
	enter_scratch
	cat >two.ini <<-END
		[fabric]
		nodes = oss1,cn[1-4]
		[service Lustre]
		port = 987
		servers = oss1
		accept_time = 1s
		[service beegfs]
		port = 8003
		servers = oss1
		listener = user
		accept_time = 100ms
		connections = 2
	END
}

@test "each service has a result of its own, and they add up to the storm's" {
	run -0 --separate-stderr cmstorm run two.ini --json
	holds '[.services[] | .name, .connections.established, .time_s] == ["Lustre", 4, 4, "beegfs", 8, 0.8]'
	holds '.connections.requested == 12 and .time_s == 4 and .accept_limit_s == 4'
	holds '.services[0] | keys == ["connect_time_s", "connections", "name", "time_s"]'
	holds '.services[0].connect_time_s == {min: 1, p50: 2, p90: 4, p99: 4, max: 4}'
	run -0 cmstorm run two.ini
	[[ $(prose) == *"5 patched hosts, 2 services"*"Services Lustre: 4 of 4 established, after 4.0 s"* ]]
}

@test "[expect] names a service or gives its number, and the result says how each line fared" {
	run -1 --separate-stderr cmstorm run two.ini --json --set expect.services.LUSTRE.time_s=4 \
		--set 'expect.services.1.time_s=< 0.5'
	holds '.expect == [{key: "services.lustre.time_s", expected: "4", actual: 4, held: true},
		{key: "services.1.time_s", expected: "< 0.5", actual: 0.8, held: false}]'
	run -2 cmstorm run two.ini --set expect.services.luster.time_s=4
	[[ $output == *'unknown service "luster"; did you mean "Lustre"?'* ]]
	run -2 cmstorm run two.ini --set expect.services.lustre.mads.req=4
	[[ $output == *"of the whole storm"* ]]
}

@test "a service's backlog, deadline, timeout and time to listen are its own" {
	local beegfs=(cmstorm run two.ini --json --set hosts.module=stock --set 'service lustre.accept_time=0')

	run -0 "${beegfs[@]}" --set 'service beegfs.backlog=1' --set 'service beegfs.deadline=2s'
	holds '[.services[].connections.failed] == [0, 6] and .failures.deadline == 6 and .time_s == 2'
	run -0 "${beegfs[@]}" --set 'service beegfs.listen_at=1s'
	holds '[.services[].connections.rejected] == [0, 8]'
	run -0 "${beegfs[@]}" --set 'script.at 0s=crash hosts oss1' --set 'service beegfs.response_timeout=22'
	holds '[.services[].time_s | round] | .[0] < 105 and .[1] > 290'
}

@test "a key that has no effect on the services gets a note" {
	run -0 cmstorm run two.ini --set hosts.accept_time=5s --set job.dial=both
	[[ $output == *"[service Lustre] keeps its own accept_time, from two.ini:6"* ]]
	[[ $output == *"job.dial=both: this is ignored, as there is no job"* ]]
}

@test "a client that goes down in its pause makes no further attempt" {
	run -0 --separate-stderr cmstorm run two.ini --json --debug-guest --set hosts.listen_at=15s \
		--set job.redials=3 --set job.redial_pause=10s --set 'script.at 5s=crash hosts cn1'
	holds '.services[0].connections | [.established, .rejected, .redials] == [3, 1, 6]'
}

@test "attempts that were rejected are not said to have passed a deadline" {
	run -0 cmstorm run two.ini --set hosts.listen_at=1min --set job.redials=20 \
		--set job.redial_pause=5s --set job.deadline=5s
	[[ $(prose) == *"12 of 12 established"* && $output != *clients-withdrew* ]]
}

@test "a server with no way back is not taken for a slow one, in either carriage" {
	run -0 cmstorm run two.ini --set 'hosts oss1.loss_out=100%' --set fabric.carriage=tables
	[[ $(prose) == *"12 lost: messages are lost or late on their way [mads-lost]"* ]]
	for carriage in ibsim tables; do
		cmstorm run two.ini --set 'hosts oss1.loss_in=30%' --set fabric.carriage=$carriage --json |
			jq -e 'select(.mads.dropped > 0) | del(.fabric)' >$carriage.json
	done
	cmp ibsim.json tables.json
}

# The example's own [expect] holds patched to a longest wait of 1 s: see tests/scenarios/run.
@test "in the power event, the hung NVMe listener delays Lustre on stock" {
	local example=$ROOT/sim/examples/power-event.ini

	(($(wc -l <"$example") < 40))
	run -1 --separate-stderr cmstorm run "$example" --json --set hosts.module=stock
	holds '.services[0] | .name == "lustre" and .connect_time_s.max > 120'
	run -0 cmstorm run "$example" --set hosts.module=stock --set 'script.at 0s='
}
