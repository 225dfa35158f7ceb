# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# cmstat check, on copies of hosts. tests/vm has the same findings on live ones.

load common
load cmstat/host

setup() {
	stock_host
	healthy_traffic 100
	BEFORE=$BATS_TEST_TMPDIR/before.json
}

@test "prompt connections are healthy, with either module" {
	finds 0 ''
	patch_host
	run -0 cmstat check --root "$ROOT"
	[[ $output == Healthy* ]]
}

@test "a little loss is healthy" {
	count tx_msgs/req=104 tx_retries/req=4 rx_msgs/req=103 rx_duplicates/req=3
	finds 0 ''
}

@test "a host that made no connection does not use the CM" {
	healthy_traffic 0
	finds 1 cm-unused
	rm -r "$ROOT/sys/module/ib_cm" "${ROOT:?}/$PORT"/cm_*
	finds 1 cm-unused
	is '.findings[0].evidence == ["ib_cm is not loaded."]'
}

@test "iWARP does not use the CM" {
	rm -r "${ROOT:?}/$PORT"/cm_*
	put sys/class/infiniband/mlx5_0/node_type '4: RNIC'
	put "$PORT/link_layer" Ethernet
	finds 1 cm-unused
}

@test "field report, linux-rdma 2013: two thirds are retries, and peers are alive" {
	healthy_traffic 0
	count tx_msgs/{req=395,rep=375,rtu=108} tx_retries/{req=270,rep=255} rx_msgs/mra=270
	finds 1 peers-slow
	run -1 cmstat check --root "$ROOT"
	[[ $output == *"mlx5_0 port 1: peers are alive but slow"* ]]
	[[ $output == *"270 of 395 REQs sent were retries (68 %)"* ]]
	[[ $output == *"255 of 375 REPs sent were retries (68 %)"* ]]
	[[ $output == *"with 270 MRAs"*"cm_response_timeout=22"* ]]
}

@test "field report, linux-rdma 2019: 23,000 DREQ retries for 16,000 connections" {
	healthy_traffic 0
	count tx_msgs/dreq=39000 tx_retries/dreq=23000 rx_msgs/drep=16000
	finds 1 teardown-slow
	is '.findings[0] | .line == "options ib_cm cm_response_timeout=22" and (.advice | test("no MRA"))'
}

@test "field report, Linux 97cb7e40c696: 248 ranks connect to a backlog of 128" {
	put proc/sys/net/rdma_ucm/max_backlog 128
	# 120 REQs are dropped once, and accepted at their second try.
	count rx_msgs/{req=368,rtu=248} tx_msgs/rep=248
	finds 1 backlog-overflow
	is '.findings[0].line == "net.rdma_ucm.max_backlog = 1024"'
}

@test "field report, libfabric 3017: ranks that fail to resolve routes never reach the CM" {
	cmstat --root "$ROOT" --json >"$BEFORE"
	finds 1 cm-unused --since "$BEFORE"
	is '.findings[0].advice | test("routes")'
}

@test "one request that spent its tries shows among 100,000 that came up" {
	healthy_traffic 100000
	count tx_msgs/req=100016 tx_retries/req=15
	finds 1 peers-slow
	is '.findings[0] | (.summary | test("out of reach")) and
	    (.evidence[2] | test("^1 of 100001 .* 98.3 s, in 16 tries"))'
}

@test "the advised timeout is above the one in force, and within range" {
	count tx_msgs/req=200 tx_retries/req=100 rx_msgs/mra=100
	for pair in 22:24 30:31 10:20; do
		patch_host "cm_response_timeout=${pair%:*}"
		finds 1 peers-slow
		is ".findings[0].line == \"options ib_cm cm_response_timeout=${pair#*:}\""
	done
}

@test "duplicates show a slow host, and the fix depends on its module" {
	count rx_msgs/req=400 rx_duplicates/req=300
	finds 1 host-slow
	is '.findings[0] | .needs_module and .where == "shell" and (.advice | test("Install.*no option"))'
	patch_host auto_mra=N
	finds 1 host-slow
	is '.findings[0].advice | test("Take auto_mra=N out")'
	patch_host
	count pending/max_wait_ms=120000
	finds 1 host-slow
	is '.findings[0].line == null'
	count pending/max_wait_ms=1500000
	finds 1 host-slow
	is '.findings[0].line == "options ib_cm mra_service_timeout=26"'
}

@test "requests that may still wait in a backlog are not called dropped" {
	count rx_msgs/req=200 rx_duplicates/req=50
	finds 1 host-slow
}

@test "parked and dropped requests are overflows of the backlog and the table" {
	patch_host max_pending=100000
	count pending/{parked=1500,dropped=40000}
	finds 1 'backlog-overflow pending-overflow'
	is '[.findings[].line] == ["net.rdma_ucm.max_backlog = 4096", "options ib_cm max_pending=262144"]'
}

@test "each port is judged by itself" {
	add_port mlx5_1
	finds 0 ''
	count tx_msgs/req=16 tx_retries/req=15
	finds 1 peers-slow
	is '.findings[0].device == "mlx5_1"'
}

@test "our module is installed, and the stock one is loaded" {
	put lib/modules/6.1.0-39-amd64/updates/dkms/ib_cm.ko ''
	finds 1 module-not-loaded
	is '.findings[0].line | test("^dkms autoinstall")'
	put lib/modules/6.1.0-40-amd64/updates/dkms/ib_cm.ko.xz ''
	finds 1 module-not-loaded
	is '.findings[0].line | test("^depmod")'
	patch_host
	finds 0 ''
}

@test "ours is installed and no ib_cm is loaded, or no rdma_cm on it: that is no unused CM" {
	patch_host
	rm "$ROOT/proc/sys/net/rdma_ucm/max_backlog"
	finds 1 module-not-loaded
	is '.findings[0].summary | test("rdma_cm is not")'
	put sys/module/rdma_cm/refcnt 0
	finds 0 ''

	rm -r "$ROOT/sys/module/ib_cm" "$ROOT/$PORT"/cm_*
	finds 1 cm-unused
	put lib/modules/6.1.0-40-amd64/extra/ib-cm/ib_cm.ko ''
	put sys/kernel/security/lockdown 'none [integrity] confidentiality'
	finds 1 module-not-loaded
	is '.findings[0].evidence[1] | test("Secure Boot")'
}

@test "each way of installing is noticed with no option set: OFED's update, DKMS's failure, a package" {
	put usr/src/ib-cm-0.1.0/dkms.conf ''
	finds 1 module-not-loaded
	is '.findings[0].line | test("^dkms autoinstall")'

	put sys/module/mlx_compat/refcnt 1
	for file in ib_core.ko ib_cm.ko ib_cm.ko.stock; do
		put "lib/modules/6.1.0-40-amd64/extra/mlnx-ofa_kernel/core/$file" ''
	done
	finds 1 module-not-loaded
	is '.findings[0] | (.advice | test("^An update")) and (.line | test("^make install-ofed"))'

	rm "$ROOT"/lib/modules/*/extra/*/core/*.stock
	put usr/lib/ib-cm/ib_cm.ko ''
	put var/lib/ib-cm/refused/6.1.0-40-amd64 'the module is for another build'
	cmstat --root "$ROOT" --json >"$BATS_TEST_TMPDIR/snapshot"
	run -1 cmstat check --json --snapshot "$BATS_TEST_TMPDIR/snapshot"
	is '.findings[0] | (.evidence[1] | test("another build")) and .line == "/usr/lib/ib-cm/select"'
}

@test "a link that is left in weak-updates is no installation" {
	mkdir -p "$ROOT/lib/modules/6.1.0-40-amd64/weak-updates"
	ln -s /lib/modules/gone/extra/ib_cm.ko "$ROOT/lib/modules/6.1.0-40-amd64/weak-updates"
	finds 0 ''
}

@test "SUSE is told of its rule, and not sent to the kmod" {
	put etc/os-release ID=sles ID_LIKE=suse
	put etc/modprobe.d/ofed.conf 'options rdma_cm cma_response_timeout=23'
	finds 1 ofed-option
	is '.findings[0].advice | test("allow_unsupported_modules") and (test("kmod") | not)'
}

@test "a vendor's ib_cm is not taken for ours" {
	put lib/modules/6.1.0-40-amd64/updates/dkms/ib_cm.ko ''
	put lib/modules/6.1.0-40-amd64/updates/dkms/ib_core.ko ''
	finds 0 ''
}

@test "without /lib in the copy, our options show that our module is meant" {
	put etc/modprobe.d/ib_cm.conf 'options ib_cm cm_response_timeout=17s'
	finds 1 module-not-loaded
	patch_host cm_response_timeout=22
	finds 0 ''
	is '.notes == []'
	patch_host
	finds 0 ''
	is '.notes[0].line == "echo 22 > /sys/module/ib_cm/parameters/cm_response_timeout"'
}

@test "an old OFED option is translated, however its file was saved" {
	mkdir -p "$ROOT/etc/modprobe.d"
	for text in '# OFED\noptions rdma_cm cma_response_timeout=23\n' \
		'\xef\xbb\xbf\r\noptions rdma-cm  cma-response-timeout="23"\r\n' \
		'\n  Options\tRDMA_CM unify_tcp_port_space=1 \\\n cma_response_timeout=23 # why'; do
		printf '%b' "$text" >"$ROOT/etc/modprobe.d/ofed.conf"
		finds 1 ofed-option
		is '.findings[0] | .line == "options ib_cm cm_response_timeout=23" and
		    (.evidence[0] | startswith("/etc/modprobe.d/ofed.conf:2 "))'
	done
}

@test "an OFED option that modprobe does not see, or that the kernel has, is no finding" {
	put etc/modprobe.d/a.conf '# options rdma_cm cma_response_timeout=22'
	put etc/modprobe.d/b.conf.bak 'options rdma_cm cma_response_timeout=22'
	put lib/modprobe.d/a.conf 'options rdma_cm cma_response_timeout=22'
	finds 0 ''
	put proc/cmdline 'ro root=/dev/a.b rdma_cm.cma_response_timeout=22'
	finds 1 ofed-option
	put sys/module/rdma_cm/parameters/cma_response_timeout 22
	finds 0 ''
}

@test "a value that would fail the next load is found beforehand" {
	patch_host
	for option in cm_response_timeout={32,17x} max_cm_retries=16 auto_mra=maybe max_pending=0; do
		put etc/modprobe.d/ib_cm.conf "options ib_cm $option"
		finds 1 bad-option
	done
}

@test "a link's MTU is flagged up to the byte that the kernel needs" {
	put "$PORT/link_layer" Ethernet
	put "$PORT/gid_attrs/ndevs/0" ens1
	put sys/class/net/ens1/mtu 1500
	finds 1 roce-mtu
	is '.findings[0] | (.evidence[0] | test("1024 bytes")) and .line == "ip link set dev ens1 mtu 4200"'
	put sys/class/net/ens1/mtu 4191
	finds 1 roce-mtu
	put sys/class/net/ens1/mtu 4192
	finds 0 ''
	put sys/class/net/ens1/mtu 1500
	put "$PORT/state" '1: DOWN'
	finds 1 port-down
}

@test "an interface's name stays a word in the advised command" {
	put "$PORT/link_layer" Ethernet
	put "$PORT/gid_attrs/ndevs/0" 'a;b'
	put 'sys/class/net/a;b/mtu' 1500
	finds 1 roce-mtu
	is ".findings[0].line == \"ip link set dev 'a;b' mtu 4200\""
}

@test "SMC-R's buffer settings are explained where the kernel has them" {
	put proc/sys/net/smc/smcr_max_send_wr 16
	put proc/sys/net/smc/smcr_max_recv_wr 48
	finds 0 ''
	is '.notes[] | select(.id == "smc-buffers") | (.evidence[0] | test("16 .* 48")) and
	    (.advice | test("mismatch"))'
	put proc/sys/net/smc/smcr_max_send_wr 256
	finds 1 smc-buffers
	is '.findings[0].line == "net.smc.smcr_max_recv_wr = 768"'
}

@test "--since leaves old trouble out, and takes a stored snapshot" {
	patch_host
	count tx_msgs/{req=495,rep=475,rtu=208} tx_retries/{req=270,rep=255} rx_msgs/mra=270 \
		pending/parked=7
	finds 1 'peers-slow backlog-overflow'
	finds 0 '' --since tests/cli/cmstat/snapshot-1.json
	{ echo 'node1$ cmstat --json' && cat tests/cli/cmstat/snapshot-1.json && echo 'node1$'; } |
		sed 's/$/\r/' >"$BEFORE"
	finds 0 '' --since "$BEFORE"
}

@test "--since counts from 0 after the module was loaded again" {
	cmstat --root "$ROOT" --json >"$BEFORE"
	healthy_traffic 0
	count tx_msgs/req=16 tx_retries/req=15
	finds 1 peers-slow --since "$BEFORE"
	is '.findings[0].evidence[0] | test("^15 of 16")'
}

@test "--since refuses another boot, another format and a damaged file" {
	refuses() {
		cmstat --root "$ROOT" --json | jq "$1" >"$BEFORE"
		run -2 cmstat check --root "$ROOT" --since "$BEFORE"
		[[ $output == *"$2"* ]]
	}
	refuses '.boot_id = "other"' 'another host or an earlier boot'
	refuses '.version = 2' 'format 2'
	refuses '.ports[0].sent.req = "many"' 'ports[0].sent is missing or damaged'
	refuses '.ports' 'before.json:'
}

@test "it cannot tell without ports, or from half a copy" {
	rm "$ROOT/$PORT/cm_tx_retries/req"
	finds 2 ''
	is '.verdict == "unknown" and .unknown[0].id == "counters-missing"'
	rm -r "$ROOT/sys/class"
	finds 2 ''
	is '.unknown[0].id == "no-ports"'
}

@test "the failover parameters are shown, and a bad list is found before it fails the load" {
	stock_host
	patch_host failover_timeout=18 failover_services=987,srp
	healthy_traffic 10
	run -0 cmstat --root "$ROOT" --json
	is '.parameters | [.failover_timeout, .failover_services] == [18, "987,srp"]'

	put etc/modprobe.d/ib_cm.conf 'options ib_cm failover_timeout=18 failover_services='
	finds 0 ''
	put etc/modprobe.d/ib_cm.conf 'options ib_cm failover_services=987,lustre'
	finds 1 bad-option
}

@test "advice to wait longer protects storage, unless failover_timeout does already" {
	stock_host
	patch_host failover_timeout=-1 failover_services=987
	count tx_msgs/req=1600 tx_retries/req=1500
	run -1 cmstat check --root "$ROOT"
	[[ $output == *cm_response_timeout=22* && $output == *failover_timeout=20* ]]
	patch_host failover_timeout=20
	run -1 cmstat check --root "$ROOT"
	[[ $output == *cm_response_timeout=22* && $output != *failover_timeout* ]]
}

@test "a longer timeout comes with a line that keeps storage's, and says what it costs" {
	patch_host failover_timeout=-1 failover_services=987
	count tx_msgs/req=200 tx_retries/req=100 rx_msgs/mra=100
	finds 1 peers-slow
	is '.findings[0] | .also[0].line == "options ib_cm failover_timeout=20" and .needs_module and
	    .hosts == "this host" and (.cost | test("after 295 s, not 98 s"))'
}

@test "few repeats since the boot can be judged only with --since" {
	healthy_traffic 2000000
	cmstat --root "$ROOT" --json >"$BEFORE"
	count rx_msgs/{req=2001900,rtu=2000100} tx_msgs/rep=2000100 rx_duplicates/req=1800
	finds 2 ''
	is '.unknown[0] | .id == "needs-since" and (.advice | test("--since"))'
	finds 1 host-slow --since "$BEFORE"
}

@test "a spare port with no link is no finding, but one that has lost it is" {
	add_port mlx5_1
	put "$PORT/state" '1: DOWN'
	put "$PORT/counters/link_downed" 0
	finds 0 ''
	cmstat --root "$ROOT" --json >"$BEFORE"
	put "$PORT/counters/link_downed" 1
	put "$PORT/state" '2: INIT'
	finds 1 port-down --since "$BEFORE"
	is '.findings[0].advice | test("subnet manager")'
}

@test "a module that is switched off is named, also on a healthy host" {
	patch_host auto_mra=N
	finds 0 ''
	is '.notes[0] | .id == "module-off" and .line == "echo 1 > /sys/module/ib_cm/parameters/auto_mra"'
}

@test "a misspelt parameter is named" {
	patch_host
	put etc/modprobe.d/ib_cm.conf 'options ib_cm cm_reponse_timeout=22'
	finds 1 bad-option
	is '.findings[0].advice | test("did you mean \"cm_response_timeout")'
}

@test "a healthy verdict names the causes of UNREACHABLE outside the CM" {
	run -0 cmstat check --root "$ROOT"
	[[ $output == *ADDR_ERROR*ROUTE_ERROR*UNREACHABLE*P_Key*firewall* ]]
}

@test "a snapshot is judged as its host is, and one of the first release opens" {
	put etc/modprobe.d/cm.conf 'options rdma_cm cma_response_timeout=22' 'options cifs password=x'
	count rx_msgs/req=400 rx_duplicates/req=300
	finds 1 'host-slow ofed-option'
	expected=$output
	cmstat --root "$ROOT" --json >"$BEFORE"
	run -1 cmstat check --snapshot "$BEFORE" --json
	[[ $output == "$expected" ]]
	run ! grep password "$BEFORE"

	run -1 cmstat check --snapshot tests/cli/cmstat/snapshot-1.json --json
	is '.module == "patched" and .findings[0].id == "peers-slow"'
}

@test "two hosts at once are a usage error" {
	run -2 cmstat check --root "$ROOT" --root "$ROOT"
	[[ $output == *"--root is given twice"* ]]
	run -2 cmstat check --root "$ROOT" --snapshot x
	[[ $output == *"not both"* ]]
}

@test "findings as metrics: each series once" {
	patch_host
	put etc/modprobe.d/ib_cm.conf 'options ib_cm max_pending=0 max_cm_retries=16'
	count tx_msgs/rej=200 rx_msgs/req=300
	run -1 cmstat check --root "$ROOT" --prometheus
	grep -x 'ib_cm_check_status 1' <<<"$output"
	grep -x 'ib_cm_finding{device="",port="",id="bad-option",kind="finding",role="none"} 2' <<<"$output"
	grep -x 'ib_cm_finding_blame{device="mlx5_0",port="1",id="host-rejects",.*role="culprit"} 3200' <<<"$output"
	(($(grep -c bad-option <<<"$output") == 1))
}
