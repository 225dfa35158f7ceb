#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# The check of modprobe.d before an installation agrees with the module's own parsers, as
# cmstorm has them, and with modprobe.

load common

setup() {
	root=$BATS_TEST_TMPDIR
	. scripts/node-options.sh
}

@test "it takes the values that the module takes, and no others" {
	local many verdicts=''

	many=$(seq -s , 32)
	printf '[job]\npattern = incast\n' >"$root/storm.ini"
	for option in {cm_response_timeout,mra_service_timeout}={-1,-2,7,8,031,32,17s,17S,1.5min,1.2345s,.5s} \
		max_timeout={524us,525us,0.5ms,146min,147min,8796s,8797s,0x10,s,''} \
		max_cm_retries={-1,0,15,16,1e1} max_pending={0,1,2147483647,2147483648,0x10000} \
		{auto_mra,mra-lease}={Y,n,0,2,on,off,o,true,maybe} \
		failover_services={'',SRP,0,65535,65536,1-1,9-8,1-,-1,0x,0Xab,0x11112222333344445,1\,,\,1,1\,\,2} \
		failover_services="$many"{,\,srp,\,33}; do
		run cmstorm run "$root/storm.ini" --set fabric.carriage=tables --set "hosts.options=$option"
		verdicts+=$status
		takes_option "$option" && ours=0 || ours=2
		((ours == status)) || { echo "$option: $ours, but cmstorm says $status $output" && false; }
	done
	[[ $verdicts == *0* && $verdicts == *2* ]]
}

@test "it finds the options that modprobe finds" {
	mkdir -p "$root"/{etc,lib}/modprobe.d
	echo 'options ib_cm hidden=1' >"$root/lib/modprobe.d/a.conf"
	echo 'options ib_cm early=1' >"$root/lib/modprobe.d/0.conf"
	echo 'options ib_cm backup=1' >"$root/etc/modprobe.d/b.conf.bak"
	printf '%s\n' '# options ib_cm comment=1' $' options\tib-cm a=1 \\' ' b="2" # c=3' 'Options ib_cm d=4' \
		'options ib_cm_other e=5' >"$root/etc/modprobe.d/a.conf"
	wanted=$(/sbin/modprobe -C "$root/etc/modprobe.d" -C "$root/lib/modprobe.d" -c 2>/dev/null |
		sed -n 's/^options ib_cm //p' | xargs)
	[[ $(cm_options | cut -f 2 | xargs) == "$wanted" && $wanted == 'early=1 a=1 b=2 # c=3' ]]
	[[ $(cm_options | tail -n 1) == "$root/etc/modprobe.d/a.conf:2"$'\t'c=3 ]]
}
