#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The alert rules, the dashboard and the timer, with Prometheus's and systemd's own programs.

load ../common
load ../sweeps
load ../cmstat/host
load ../cmstat/jobs
load slurm

setup() {
	command -v promtool >/dev/null || skip "prometheus is not installed"
	cd "$BATS_TEST_TMPDIR" || return
	servers=()
}

teardown() {
	((${#servers[@]} == 0)) || { kill "${servers[@]}" && wait "${servers[@]}"; } || true
}

# series SNAPSHOT VALUES: a host's findings as input for promtool, with @ for each value.
series() {
	{ cmstat check --snapshot "$1" --prometheus || true; } | sed 's/^\(ib_cm_check_status\) /\1{} /' |
		jq -R --arg host "$(basename "$1" .json)" --arg values "$2" 'select(startswith("#") | not) |
		   split(" ") as [$name, $value] |
		   { series: ($name | sub("{"; "{instance=\"\($host)\",")), values: ($values | gsub("@"; $value)) }'
}

# fires 'ALERT[@HOST]...' VALUES SCENARIO [OPTION]...: exactly these, in the seventh minute.
fires() {
	local file

	cmstorm run "${@:3}" --snapshots job
	for file in job/*.json; do
		[[ ! -s $file ]] || series "$file" "$2"
	done | jq -s --arg rules "$BATS_CWD/packaging/prometheus/cmstat.rules.yml" --arg alerts "$1" '{
		rule_files: [$rules],
		tests: [{ interval: "1m", input_series: ., promql_expr_test: [{
			expr: "group by (alertname, instance) (ALERTS{alertstate=\"firing\"})", eval_time: "7m",
			exp_samples: [$alerts | split(" ")[] | split("@") |
				{ labels: "{alertname=\"\(.[0])\", instance=\"\(.[1] // "")\"}" | sub(", instance=\"\""; ""),
				  value: 1 }] }] }] }' >test.yml
	promtool test rules test.yml
}

@test "alerts fire on three culprits and on none of their 57 victims, and not on a passing state" {
	ini=$BATS_CWD/tests/cli/cmstat/three-culprits.ini
	fires 'CmCulprit@node7 CmCulprit@node23 CmCulprit@node41' '@x10' "$ini"
	fires '' '_x5 @x5' "$ini"
}

@test "a listener that misses its clients' deadline stands out, and they do not" {
	fires CmCulprit@node0 '@x10' "$BATS_CWD/tests/cli/cases/deadline.ini"
}

@test "a host that crashed gives one alert for all its victims, and a healthy job none" {
	printf '[fabric]\nhosts = 12\n[job]\npattern = mesh\n' >mesh.ini
	fires CmVictimsWithoutCulprit '@x10' mesh.ini --set 'script.at 0s=crash hosts 3'
	fires '' '@x10' mesh.ini
}

# node_alerts 'ALERT...' [SERIES VALUES]...: exactly these fire for the node cn1, after 40 minutes.
node_alerts() {
	jq -n --arg rules "$BATS_CWD/packaging/prometheus/cmstat.rules.yml" --arg alerts "$1" '{
		rule_files: [$rules],
		tests: [{ interval: "1m",
			input_series: [$ARGS.positional | _nwise(2) |
				{ series: (.[0] | sub("{"; "{instance=\"cn1\",")), values: .[1] }],
			promql_expr_test: [{
				expr: "group by (alertname) (ALERTS{alertstate=\"firing\", instance=\"cn1\"})",
				eval_time: "40m",
				exp_samples: [$alerts | split(" ")[] | { labels: "{alertname=\"\(.)\"}", value: 1 }] }] }]
	}' --args "${@:2}" >test.yml
	promtool test rules test.yml
}

@test "a node that is back on stock or has no ib_cm gives an alert, and one that was never patched none" {
	stock_host
	cmstat --root "$ROOT" --prometheus | grep -x 'ib_cm_loaded 1'
	node_alerts '' 'ib_cm_patched{}' 0x40 'ib_cm_loaded{}' 1x40
	node_alerts CmBackOnStock 'ib_cm_patched{}' '1x9 0x30' 'ib_cm_loaded{}' 1x40
	node_alerts CmBackOnStock 'ib_cm_patched{}' 0x40 'ib_cm_finding{id="module-not-loaded"}' 1x40
	rm -r "$ROOT/sys/module/ib_cm" "$ROOT/$PORT"/cm_*
	cmstat --root "$ROOT" --prometheus | grep -x 'ib_cm_loaded 0'
	node_alerts CmMissing 'ib_cm_patched{}' '1x9 0x30' 'ib_cm_loaded{}' '1x9 0x30'
}

@test "metrics that vanish or grow old give an alert, unless the node is down" {
	mtime='node_textfile_mtime_seconds{file="/var/lib/prometheus/node-exporter/ib_cm.prom"}'
	node_alerts '' 'ib_cm_check_status{}' 0x40 "$mtime" 0+60x40 'up{}' 1x40
	node_alerts CmExporterSilent 'ib_cm_check_status{}' 0x40 "$mtime" 0x40 'up{}' 1x40
	node_alerts CmExporterSilent 'ib_cm_check_status{}' '0x9 stale' 'up{}' 1x40
	node_alerts '' 'ib_cm_check_status{}' '0x9 stale' 'up{}' '1x9 0x30'
}

answers() {
	curl -sf --noproxy '*' "http://$address/api/v1/query" --data-urlencode "query=$1" |
		jq -e '.data.result | length > 0'
}

@test "every query of the dashboard has data, once Prometheus has scraped node_exporter" {
	command -v prometheus-node-exporter >/dev/null || skip "node_exporter is not installed"
	stock_host
	patch_host
	configure "$PWD"
	mkdir -p spool/window
	cmstat --root "$ROOT" --json >spool/window/1000000000.json
	count rx_msgs/req=150 tx_msgs/{rej=150,req=16} tx_retries/req=15
	"$BATS_CWD/packaging/systemd/cmstat-export"
	promtool check metrics <textfiles/ib_cm.prom

	exporter=127.0.0.1:$(free_port) address=127.0.0.1:$(free_port)
	cat >prometheus.yml <<-END
		global: { scrape_interval: 1s, evaluation_interval: 1s }
		rule_files: [$BATS_CWD/packaging/prometheus/cmstat.rules.yml]
		scrape_configs: [{ job_name: node, static_configs: [{ targets: ['$exporter'] }] }]
	END
	prometheus-node-exporter --web.listen-address "$exporter" --collector.disable-defaults \
		--collector.textfile --collector.textfile.directory textfiles 3>&- &
	servers+=($!)
	prometheus --config.file prometheus.yml --web.listen-address "$address" \
		--storage.tsdb.path data 3>&- &
	servers+=($!)

	eventually answers 'rate(ib_cm_sent_total[5m]) and on () ALERTS{alertname="CmCulprit"}'
	mapfile -t queries < <(jq -r '.panels[].targets[].expr' "$BATS_CWD/packaging/grafana/ib-cm.json")
	((${#queries[@]} >= 10))
	for query in "${queries[@]}"; do
		echo "$query"
		answers "$query"
	done
}

@test "systemd accepts the installed timer and its service" {
	command -v systemd-analyze >/dev/null || skip "systemd is not installed"
	env -u MAKEFLAGS make -s -C "$BATS_CWD" install-cmstat PREFIX="$PWD/my prefix"
	run -0 systemd-analyze verify --man=no "my prefix"/lib/systemd/system/cmstat-export.{service,timer}
	[[ $output != *cmstat* ]]
}
