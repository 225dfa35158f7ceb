# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# cmstorm import. slow/import.bats has the round trip of 200 random storms.

load common
load sweeps

setup() {
	enter_scratch
}

# capture SET...: of slow.ini, into cm.pcap.
capture() {
	cmstorm run slow.ini --pcap cm.pcap "${@/#/--set=}"
}

has_line() {
	grep -E "^$1 +# $2" again.ini
}

@test "a stalled listener with a backlog comes back, and each line says where it is from" {
	capture hosts.module=stock fabric.hosts=5 job.ranks_per_host=8 job.port=7000 \
		'hosts 0.'{listener=user,backlog=4,accept_time=200ms} 'script.at 0s=stall hosts 0 for 3min'
	run -0 cmstorm import cm.pcap -o again.ini
	[[ $output =~ lost\ +28\ +28 && $output == *"simulation agrees"* ]]
	has_line 'backlog = 4' measured
	has_line 'accept_time = 200ms' measured
	has_line 'port = 7000' measured
	has_line 'at 0ms = stall hosts lid[0-9]+ for 180s' measured
	has_line 'topology = fat-tree' assumed
	run ! grep -vE '^(#|\[|$)|# (measured|assumed)' again.ini
}

@test "retries that come early show patched clients, and those on time show stock ones" {
	for module in stock patched; do
		capture hosts.module=$module fabric.hosts=4 job.ranks_per_host=8 'hosts 0.module=stock'
		cmstorm import cm.pcap -o again.ini
		[[ $(sed -n '/^\[hosts\]/{n;p}' again.ini) == "module = $module "*"# measured"* ]]
	done
}

@test "a short MRA shows a patched storage server, and one of 24 shows no module" {
	capture job.port=4420 job.ranks_per_host=8 'hosts 0.'{listener=kernel,accept_time=60s}
	run -0 cmstorm import cm.pcap -o again.ini
	[[ $output == *"simulation agrees"* ]]
	has_line 'module = patched' measured
	capture
	run -0 cmstorm import cm.pcap -o again.ini
	[[ $output == *"simulation agrees"* ]]
	run ! has_line '(module|listener) = [a-z]+' measured
}

@test "a capture at one host, with the names of a dump" {
	cp "$ROOT/tests/dumps/lab.ibnetdiscover" .
	for id in 1 2 3; do
		printf '%s\n' "100000.0 4 12 REQ $id 0" "10000$id.0 12 4 REP $id $id" "10000$id.0 4 12 RTU $id $id"
	done | sort -sn | cm-pcap ibdump >cm.pcap
	run -0 cmstorm import cm.pcap -o again.ini --topology lab.ibnetdiscover --json
	holds '.agrees and .result.time_s == 3 and (.result.worst_hosts[0].name | startswith("node10"))'
	has_line 'nodes = node\[1,10\]' measured

	run -2 cmstorm import cm.pcap -o again.ini --topology "$ROOT/tests/cli/cases/two-hosts.net_dump"
	[[ $output == *"no host with the address lid:4"* ]]
}

@test "the listener's own capture of a mesh is enough for what it lost" {
	capture hosts.module=stock fabric.hosts=6 job.pattern=mesh 'hosts 0.accept_time=30s'
	lid=$(cmstat capture cm.pcap --json | jq -r '.listeners[0].address[4:]') || true
	tshark -r cm.pcap -Y "infiniband.lrh.slid == $lid || infiniband.lrh.dlid == $lid" -F pcap -w one.pcap
	run -0 cmstorm import one.pcap -o again.ini --json
	holds '.agrees and .capture.requested == 5 and .result.connections.failed == 2'
}

@test "it says so where the simulation differs" {
	capture 'hosts 0.accept_time=0' job.ranks_per_host=50 fabric.loss=20%
	run -0 cmstorm import cm.pcap -o again.ini
	[[ $output == *"does NOT agree"* ]]
}

# promise_holds SET...: the module, as tune's first fix, takes the time on slow.ini that tune says.
promise_holds() {
	local promised

	promised=$(cmstorm tune again.ini --json 2>/dev/null | jq -e '.cures[0] | select(.needs_module) | .time_s')
	run -0 --separate-stderr cmstorm run slow.ini --json "${@/#/--set=}" --set hosts.module=patched
	holds ".all_connected_s and (.time_s / $promised - 1 | fabs) < 0.01"
}

@test "requests that waited for another's end do not keep their captured times" {
	sets=(hosts.module=stock fabric.hosts=3 job.{ranks_per_host=2,dial=both,max_in_flight=1}
		'hosts 0.'{listener=kernel,accept_time=5s} 'hosts 1-2.accept_time=20s'
		'script.at 0s=stall hosts 0 for 3min')
	capture "${sets[@]}"
	run -0 cmstorm import cm.pcap -o again.ini --json
	holds '.agrees'
	has_line 'max_in_flight = 1' measured
	promise_holds "${sets[@]}"
}

@test "of requests that end at one instant, each is followed by one to the next listener" {
	capture hosts.{module=stock,listener=user} job.{pattern=mesh,ranks_per_host=4,max_in_flight=1} \
		fabric.hosts=4 'hosts 0.'{listener=user,accept_time=5s}
	cmstorm import cm.pcap -o again.ini
	has_line 'max_in_flight = 1' measured
	# As in the mesh, no rank connects to a listener twice.
	[[ $(grep -v '^#' again.pairs | cut -d' ' -f1,2 | sort -u | wc -l) == 96 ]]
}

@test "an accept that began at a retry does not count towards the accept time" {
	capture hosts.module=stock fabric.hosts=5 'hosts 0.'{listener=user,accept_time=1ms,backlog=1} \
		'script.at 5s=stall hosts 0 for 10s'
	cmstorm import cm.pcap -o again.ini
	has_line 'accept_time = 1ms' measured
}

# import_messages LINE...: imports a capture of these lines for cm-pcap.
import_messages() {
	printf '%s\n' "$@" | sort -sn | cm-pcap ibdump >cm.pcap
	run -0 cmstorm import cm.pcap -o again.ini --json
}

@test "a REP or an RTU that was lost or read late is no agreement, though the figures match" {
	slow=('0 3 2 REQ 3 0' '6.2 3 2 REQ 3 0' '6.2 2 3 MRA 3 3' '60 2 3 REP 3 3' '60 3 2 RTU 3 3')
	prompt=('1 1 4 REQ 1 0' '1 4 1 REP 1 1' '1 1 4 RTU 1 1')
	import_messages "${slow[@]}" "${prompt[@]}"
	holds '.agrees'
	import_messages "${slow[@]}" '64.2 2 3 REP 3 3' '64.2 3 2 RTU 3 3' "${prompt[@]}"
	holds '.agrees == false and (.summary | test("figures match.*1 of 2 requests, first from lid3 to lid2"))'
	import_messages "${slow[@]::4}" '64.2 2 3 REP 3 3' '64.2 3 2 RTU 3 3' "${prompt[@]}"
	holds '.agrees == false and (.summary | test("figures match.*a REP or an RTU was lost"))'
	import_messages '0 1 4 REQ '{1,2,3}' 0' '0 4 1 REP '{'1 1','2 2','3 3'} '0 1 4 RTU '{'1 1','2 2'} '3 1 4 RTU 3 3'
	holds '.agrees == false and (.summary | test("figures match.*lid1 confirmed a REP only at 3.0 s"))'
}

@test "a ring that drops REQs and changes no figure shows in the REPs, and the advice brings them back" {
	storm=(hosts.{module=stock,listener=kernel,accept_time=10ms} fabric.hosts=5 job.{pattern=mesh,ranks_per_host=2}
		'hosts 0.'{listener=kernel,accept_time=1s})
	capture "${storm[@]}"
	run -0 cmstorm import cm.pcap -o again.ini --json
	holds '.agrees'
	capture "${storm[@]}" 'hosts 0.'{mad_rate=100,ring_size=8}
	run -0 cmstorm import cm.pcap -o again.ini --json
	holds '.agrees == false and (.summary | test("figures match.*sends 61 REPs, and the capture has only 49"))'
	run -0 cmstorm run again.ini --json --set 'hosts lid2.mad_rate=100' --set 'hosts lid2.ring_size=8'
	holds '.mads.dropped > 0 and .mads.rep < 54'
}

@test "clients that waited with different timeouts are no agreement" {
	import_messages '0 1 2 REQ 1 0 timeout=22' '6 2 1 REP 1 1' '6 1 2 RTU 1 1' \
		'0 3 4 REQ 3 0 timeout=21' '6 4 3 REP 3 3' '6 3 4 RTU 3 3'
	holds '.agrees == false and (.summary | test("figures match.*lid1 asked for response_timeout 22"))'
}

@test "an adapter's ACK delay does not make a stock client's retries look early" {
	# A packet lifetime of 16 and an ACK delay of 16 give an ACK timeout of 18, and tries of 4.6 s.
	import_messages {0,4.7,9.4}' 1 2 REQ 1 0 ack_timeout=18' '10 2 1 REP 1 1' '10 1 2 RTU 1 1'
	has_line 'module = stock' assumed
}

@test "a client's new attempts are one connection" {
	sets=(hosts.module=stock job.{ranks_per_host=4,redials=2,redial_pause=10s}
		'hosts 0.accept_time=2s' 'script.at 0s=stall hosts 0 for 6min')
	capture "${sets[@]}"
	run -0 cmstorm import cm.pcap -o again.ini --json
	holds '.agrees and .capture.requested == 4 and .result.connections.redials == 8'
	promise_holds "${sets[@]}"
}

@test "a request that may or may not be a new attempt is no agreement" {
	printf '1 0 0\n1 0 130s\n' >late.pairs
	capture hosts.module=stock job.pairs=late.pairs 'hosts 0.accept_time=1s' \
		'script.at 0s=stall hosts 0 for 2min'
	run -0 cmstorm import cm.pcap -o again.ini --json
	holds '.agrees == false and (.summary | test("figures match.*at 130.0 s, after another had failed"))'
}

@test "a few uneven accepts are no agreement, and many are" {
	sets=(hosts.module=stock 'hosts 0.listener=user')
	capture "${sets[@]}" job.ranks_per_host=12 'hosts 0.accept_time=100ms..2s'
	run -0 cmstorm import cm.pcap -o again.ini --json
	holds '.agrees == false and (.summary | test("12 accepts of lid[0-9]+ .*the next launch may differ"))'
	capture "${sets[@]}" job.ranks_per_host=600 'hosts 0.accept_time=2ms..40ms'
	run -0 cmstorm import cm.pcap -o again.ini --json
	holds '.agrees'
}

@test "a stall that begins after the fixed storm's end does not excuse uneven accepts" {
	capture hosts.module=stock fabric.hosts=3 job.ranks_per_host=2 \
		'hosts 0.'{listener=user,accept_time=100ms..2s,backlog=1} 'script.at 5s=stall hosts 0 for 10s'
	run -0 cmstorm import cm.pcap -o again.ini --json
	holds '.agrees == false and (.summary | test("figures match.*the next launch may differ"))'
}

@test "uneven accepts that keep the requests' order show a kernel listener" {
	for kind in kernel deferred; do
		capture hosts.module=stock fabric.hosts=4 job.{pattern=mesh,ranks_per_host=8} \
			'hosts 0.'{listener=$kind,accept_time=100ms..2s} 'script.at 0s=stall hosts 0 for 3min'
		cmstorm import cm.pcap -o again.ini
		grep -A1 '^\[hosts lid2' again.ini | grep "listener = $kind"
	done
}

@test "a rejection counts also if it came too late for its client" {
	capture hosts.module=stock 'hosts 0.reject=100%'
	cmstorm import cm.pcap -o again.ini
	has_line 'reject = 100.0000%' measured
}

@test "a REP that a full ring dropped is no agreement" {
	capture fabric.hosts=10 job.dial=both hosts.listener=user \
		'hosts 0.'{listener=user,accept_time=200ms,mad_rate=100,ring_size=16}
	run -0 cmstorm import cm.pcap -o again.ini --json
	holds '.agrees == false and .capture.time_s > 4'
}

@test "a host that waits for the retries of what it has dropped is no agreement" {
	capture hosts.module=stock fabric.hosts=11 job.ranks_per_host=8 \
		'hosts 0.'{listener=kernel,accept_time=200ms,mad_rate=20,ring_size=8} 'script.at 0s=stall hosts 0 for 60s'
	run -0 cmstorm import cm.pcap -o again.ini --json
	holds '.agrees == false and (.summary | test("paused until the next retries came"))'
}

@test "a job's MRAs do not make a patched storage listener a user one with a backlog" {
	capture hosts.module=stock fabric.hosts=5 job.{pattern=mesh,ranks_per_host=4,port=987\,40000} \
		'hosts 0.'{module=patched,listener=kernel,accept_time=30s}
	cmstorm import cm.pcap -o again.ini
	has_line 'listener = kernel' assumed
	run ! has_line 'backlog = [0-9]+' measured
}

@test "services that share their servers come back, each with its own pace, beside a job" {
	cat >both.ini <<-EOF
		[fabric]
		hosts = 6
		[job]
		pattern = ring
		port = 40000
		skew = 1s
		[service lustre]
		port = 987
		servers = 0-1
		skew = 0
		accept_time = 300ms
		response_timeout = 22
		[service nvme]
		port = 4420-4421
		servers = 0-1
		clients = 2-4
		skew = 0
		connections = 4
		max_in_flight = 4
		accept_time = 20ms
		[script]
		at 0s = stall hosts 0 service nvme for 1min
	EOF
	cmstorm run both.ini --pcap cm.pcap
	run -0 cmstorm import cm.pcap -o again.ini --json
	holds '.agrees and [.result.services[] | .name, .connections.established] == ["port987", 8, "port4420", 48]'
	output=$(sed -n '/^\[service/,/^$/s/ *#.*//p' again.ini | xargs)
	[[ $output == "port = 987 "*"response_timeout = 22 "*"accept_time = 300ms port = 4420-4421 "* ]]
	[[ $output == *"connections = 4 max_in_flight = 4 response_timeout = 20 "*"accept_time = 20ms" ]]
	has_line 'at 0ms = stall hosts lid[0-9]+ service port4420 for 60s' measured
	[[ $(grep -vc '^#' again.pairs) == 6 ]]
	run ! grep -vE '^(#|\[|$)|# (measured|assumed)' again.ini
}

@test "no input is replaced, and a capture without requests leaves the older scenario" {
	capture
	cp cm.pcap x.pairs
	run -2 cmstorm import cm.pcap -o cm.pcap
	run -2 cmstorm import x.pairs -o x.ini
	[[ $output == *"cannot write x.pairs: it is an input"* ]]
	cmp cm.pcap x.pairs
	echo '0 1 2 DREQ 1 2' | cm-pcap ibdump >cm.pcap
	run -2 cmstorm import cm.pcap -o slow.ini --force
	[[ $output == *"has no request"* ]]
	grep 120s slow.ini
	run -2 cmstorm import cm.pcap
}
