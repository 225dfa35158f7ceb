# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# A storage server of each kind of listener, with stock and with patched clients.

# result NAME LISTENER SERVER CLIENTS FILTER [OPTION]...: of tests/scenarios/failover-NAME.ini.
result() {
	local json status=0

	json=$(cmstorm run "tests/scenarios/failover-$1.ini" --json --set fabric.carriage=tables \
		--set "hosts 0.listener=$2" --set "hosts 0.module=$3" --set "hosts.module=$4" \
		"${@:6}" 2>/dev/null) || status=$?
	((status <= 1)) && jq -e "$5" <<<"${json:?}"
}

# keeps_all SEEDS HOSTS RANKS ACCEPT-TIME. Stock clients time out, and must connect again. That
# is sure to end only with a kernel listener: any other wastes accepts on its own queue, as on stock.
keeps_all() {
	local -A redials=([stock]=100 [patched]=0)
	local listener clients seed

	for listener in kernel deferred user; do
		for clients in stock patched; do
			[[ $clients == patched || $listener == kernel ]] || continue
			for seed in $(seq "$1"); do
				echo "$listener, $clients clients, $4, seed $seed"
				result storm "$listener" patched "$clients" \
					'.connections | .established == .requested' --seed "$seed" \
					--set "fabric.hosts=$2" --set "job.ranks_per_host=$3" \
					--set "hosts 0.accept_time=$4" --set "job.redials=${redials[$clients]}"
			done
		done
	done
}
