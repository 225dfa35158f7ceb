# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# cmstat's command line, and its commands show, watch and nvme.

load common
load cmstat/host

setup() {
	stock_host
}

@test "show gives stock's counters, and its timeouts in seconds" {
	count tx_msgs/req=395 tx_retries/req=270 rx_msgs/req=7 rx_duplicates/req=2
	run -0 cmstat --root "$ROOT"
	[[ $output == "ib_cm: stock"*"mlx5_0 port 1: InfiniBand, ACTIVE"* ]]
	[[ $output == *"20 (4.096 s): a silent peer has 16 x 6.144 s = 98.3 s"* ]]
	[[ $output =~ REQ\ +395\ +270\ +7\ +2 && $output != *Pending* ]]
}

@test "show gives the patched module's parameters and counters" {
	patch_host cm_response_timeout=22 max_cm_retries=3 mra_lease=N
	count pending/parked=76
	run -0 cmstat show --root "$ROOT"
	[[ $output == *"4 x 18.43 s = 73.7 s"* && $output =~ parked\ +76 ]]
	run -0 cmstat --root "$ROOT" --json
	is '.module == "patched" and .timeouts == {response_s: 16.384, mra_service_s: 65.536, max_s: null}
	    and .parameters.mra_lease == false and .ports[0].pending.parked == 76'
}

@test "the wait follows RoCE's packet lifetime, and NVIDIA's timeout" {
	put "$PORT/link_layer" Ethernet
	run -0 cmstat --root "$ROOT" --json
	is '.ports[0].req_wait.try_s == 6.144'
	put proc/sys/kernel/osrelease 6.12.9
	run -0 cmstat --root "$ROOT" --json
	is '.ports[0].req_wait.try_s == 4.608'
	put sys/module/mlx_compat/refcnt 1
	run -0 cmstat --root "$ROOT" --json
	is '.timeouts.response_s == 16.384'
}

@test "an answer to a duplicate counts once, though the kernel counts it twice" {
	count tx_msgs/{mra=21,rtu=12} tx_retries/{mra=10,rtu=1}
	run -0 cmstat --root "$ROOT" --json
	is '.ports[0].sent | .mra == 11 and .rtu == 11'
}

@test "the counters of a kernel before 5.14 are found" {
	count tx_msgs/req=5
	mkdir -p "$ROOT/sys/class/infiniband_cm/mlx5_0/1"
	mv "$ROOT/$PORT"/cm_* "$ROOT/sys/class/infiniband_cm/mlx5_0/1"
	run -0 cmstat --root "$ROOT" --json
	is '.ports[0].sent.req == 5'
}

@test "a counter reads the same padded by tar or saved by Windows" {
	for text in '42\n\0\0\0' '\xef\xbb\xbf42\r\n\r\n' 42; do
		printf '%b' "$text" >"$ROOT/$PORT/cm_tx_msgs/req"
		run -0 cmstat --root "$ROOT" --json
		is '.ports[0].sent.req == 42'
	done
}

@test "a counter that is no number is an error that names its file" {
	for text in many -1 '1 2' 99999999999999999999; do
		count "tx_msgs/req=$text"
		run -2 cmstat check --root "$ROOT"
		[[ $output == "cmstat: $ROOT/$PORT/cm_tx_msgs/req:1: \"$text\" is not a number"* ]]
	done
}

@test "promtool accepts the metrics, whatever a device is called" {
	command -v promtool >/dev/null || skip "promtool (package prometheus) is not installed"
	cmstat --root "$ROOT" --prometheus | promtool check metrics
	add_port $'a"b\\c\n\xff'
	patch_host max_timeout=21
	cmstat --root "$ROOT" --prometheus | promtool check metrics
}

@test "the metrics have the counters, and times in seconds" {
	patch_host
	count tx_retries/req=270 pending/max_wait_ms=1500
	run -0 cmstat --root "$ROOT" --prometheus
	grep -qxF 'ib_cm_retries_total{device="mlx5_0",port="1",message="req"} 270' <<<"$output"
	grep -qxF 'ib_cm_pending_max_wait_seconds{device="mlx5_0",port="1"} 1.5' <<<"$output"
}

@test "watch gives rates that add up to what was counted meanwhile" {
	local sample total=0 watcher

	count tx_msgs/req=1000
	exec {watcher}< <(exec cmstat watch --root "$ROOT" --json --interval 50ms --count 600 3>&-)
	read -r -u "$watcher" output
	is '.ports[0].sent_per_s.req == 0'
	echo 1030 >"$ROOT/new"
	mv "$ROOT/new" "$ROOT/$PORT/cm_tx_msgs/req"
	while ((total == 0)) && read -r -u "$watcher" sample; do
		total=$(jq '.ports[0].sent_per_s.req * .interval_s | round' <<<"$sample")
	done
	kill $!
	((total == 30))
	run -0 cmstat watch --root "$ROOT" --interval 0.01 --count 2
	((${#lines[@]} == 4))
	[[ ${lines[3]} == *" mlx5_0/1 "* ]]
}

@test "nvme: 100 subsystems do not fit where 51 do, and the advised options fit" {
	run -1 cmstat nvme --subsystems 100 --queues 10 --max-mr 67000
	[[ $output == *"131200 memory regions"*"only 51 do"* ]]
	[[ $output == *"--nr-io-queues=10 --queue-size=63"*"--nr-io-queues=4 --queue-size=128"* ]]
	run -0 cmstat nvme --subsystems 100 --queues 10 --queue-size 63 --max-mr 67000
	run -1 cmstat nvme --subsystems 100 --queues 10 --queue-size 64 --max-mr 67000
}

@test "nvme: an exact fit fits, and some numbers fit in no way" {
	run -0 cmstat nvme --subsystems 100 --queues 10 --max-mr 131200 --json
	is '.fits and .choices[0].options == "--nr-io-queues=10 --queue-size=128"'
	run -1 cmstat nvme --subsystems 100 --queues 10 --max-mr 4799
	[[ $output == *"No options help"*"99 fit"* ]]
}

@test "nvme: advice does not count on a device's very last regions" {
	run -1 cmstat nvme --subsystems 8 --queues 2 --max-mr 1024 --json
	is '.choices[0].queue_size == 47'
}

@test "nvme: there is a queue for each online CPU" {
	put sys/devices/system/cpu/online 0-3,8,10-11
	run -0 cmstat nvme --root "$ROOT" --subsystems 1 --max-mr 1000 --json
	is '.queues == 7'
	run -2 cmstat nvme --root "$ROOT" --subsystems 1
	[[ $output == *"give --max-mr"* ]]
}

@test "a bad command line gets status 2 and its cause" {
	while IFS=: read -r words cause; do
		# shellcheck disable=SC2086 # several words
		run -2 cmstat $words
		[[ $output == "cmstat: "*"$cause"* ]]
	done <<-END
		chek:unknown command "chek"
		--bogus:unknown option "--bogus"
		-x:unknown option "-x"
		--root:--root needs a value
		--json=1:--json takes no value
		--root=:the value is empty
		--root Makefile:is not a directory
		--root tests:no RDMA port in tests/sys
		--json --prometheus:not both
		check --all:not an option of "cmstat check"
		check now:unexpected argument "now"
		capture:needs a FILE
		watch --interval 0:is not a time
		watch --interval 5parsecs:is not a time
		watch --interval nan:is not a time
		nvme:needs --subsystems
		nvme --subsystems 1 --queue-size 15:from 16 to 1024
	END
}

@test "output that cannot be written is an error" {
	to_full_disk() { "$@" >/dev/full; }
	run -2 to_full_disk cmstat --root "$ROOT" --prometheus
	[[ $output == *"No space left"* ]]
}

@test "the man page and the completion know every command and option" {
	rst2man --strict tools/cmstat/cmstat.1.rst >/dev/null
	# shellcheck source=/dev/null
	. tools/cmstat/cmstat.bash-completion
	commands=$(cmstat --help | sed -n 's/^cmstat \([a-z]*\).*/\1/p')
	[[ $commands == *check* ]]
	for command in $commands; do
		COMP_WORDS=(cmstat "${command:0:2}") COMP_CWORD=1 && _cmstat
		[[ ${COMPREPLY[*]} == "$command" ]]
		for option in $(cmstat "$command" --help | grep -oE '^ +--[a-z-]+'); do
			grep -qe "$option" tools/cmstat/cmstat.1.rst
			COMP_WORDS=(cmstat "$command" --) COMP_CWORD=2 && _cmstat
			[[ " ${COMPREPLY[*]} " == *" $option "* ]]
		done
	done
}

@test "the manual explains every cause of a capture" {
	ids=$(grep -ohP '(OUTCOME_[A-Z_]+|>outcome), "\K[a-z-]+(?=")' lib/advice/capture.c)
	(($(wc -l <<<"$ids") > 10))
	for id in $ids; do
		grep -qF "\`\`$id\`\`" Documentation/infiniband/cmstat{,-fleet}.rst
	done
}
