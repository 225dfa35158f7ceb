#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# scripts/install-packages, against stand-ins for apt and dpkg, with a /usr/sbin of its own.

@test "installing packages starts no service, enables none, and leaves no policy behind" {
	unshare -rm mount -t tmpfs none /usr/sbin || skip "user namespaces are not allowed here"
	bin=$BATS_TEST_TMPDIR
	cat >"$bin/dpkg-query" <<-'END'
		#!/bin/sh
		[ "$1" != -L ] || printf '/etc/init.d%s\n' '' /unregistered /opensm
	END
	cat >"$bin/apt-get" <<-'END'
		#!/bin/sh
		/usr/sbin/policy-rc.d opensm start
		ours=$?
		env -i /usr/sbin/policy-rc.d cron restart
		echo "ours $ours, others $?" >&2
	END
	cat >"$bin/update-rc.d" <<-'END'
		#!/bin/sh
		[ -e "/etc/rc2.d/S01$1" ] && echo "update-rc.d $*"
	END
	chmod +x "$bin"/*

	# shellcheck disable=SC2016
	PATH=$bin:$PATH run unshare -rm sh -ec '
		mount -t tmpfs none /usr/sbin
		mount -t tmpfs none /etc/rc2.d
		touch /etc/rc2.d/S01opensm
		scripts/install-packages build
		echo "left: $(ls /usr/sbin)."'
	[[ $status == 0 && $output == *"ours 101, others 0"*"update-rc.d opensm disable"*"left: ." ]]
}
