#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# scripts/install-packages, against stand-ins for apt and dpkg, with a /usr/sbin of its own.

@test "installing packages starts no service, enables none, and leaves no policy behind" {
	unshare -rm mount -t tmpfs none /usr/sbin || skip "user namespaces are not allowed here"
	bin=$BATS_TEST_TMPDIR
	cat >"$bin/dpkg-query" <<-'END'
		#!/bin/sh
		[ "$1" != -L ] || printf '/etc/init.d\n/etc/init.d/opensm\n'
	END
	cat >"$bin/apt-get" <<-'END'
		#!/bin/sh
		/usr/sbin/policy-rc.d opensm start
		ours=$?
		env -i /usr/sbin/policy-rc.d cron restart
		echo "ours $ours, others $?" >&2
	END
	printf '#!/bin/sh\necho "update-rc.d $*"\n' >"$bin/update-rc.d"
	chmod +x "$bin"/*

	# shellcheck disable=SC2016
	PATH=$bin:$PATH run unshare -rm sh -ec \
		'mount -t tmpfs none /usr/sbin; scripts/install-packages build; echo "left: $(ls /usr/sbin)."'
	[[ $status == 0 && $output == *"ours 101, others 0"*"update-rc.d opensm disable"*"left: ." ]]
}
