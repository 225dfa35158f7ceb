#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# scripts/install-packages, against stand-ins for apt and dpkg, with a /usr/sbin of its own.

load common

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
	# shellcheck disable=SC2016
	printf '#!/bin/sh\necho "Package: $2"\n' >"$bin/apt-cache"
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

# without_apt PROGRAM...: a PATH with the programs of this system but apt and those.
without_apt() {
	bin=$BATS_TEST_TMPDIR/bin
	mkdir "$bin"
	ln -s /usr/bin/* "$bin"
	(cd "$bin" && rm apt-get dpkg-query "$@")
}

@test "without apt it names what is missing, and passes once that is there" {
	without_apt flex
	printf '#!/bin/sh\ncase "$*" in *jansson* | *libnl*) exit 1; esac\n' >"$BATS_TEST_TMPDIR/pkg-config"
	chmod +x "$BATS_TEST_TMPDIR/pkg-config"
	PATH=$BATS_TEST_TMPDIR:$bin run make -s demo
	[[ $status != 0 && $output == *"Missing: the program flex"*"the library jansson"* ]]
	[[ $output == *$'\n  dnf install flex jansson-devel libnl3-devel\n'* ]]

	ln -s /usr/bin/flex "$bin"
	PATH=$bin run scripts/install-packages build
	[[ $status == 0 && -z $output ]]
}

@test "where no package has the guest's source, it asks for a tarball, and is content with one" {
	unshare -rm mount -t tmpfs none /usr/src || skip "user namespaces are not allowed here"
	without_apt
	PATH=$bin run unshare -rm sh -c 'mount -t tmpfs none /usr/src
		scripts/install-packages build || KSRC=linux.tar.xz scripts/install-packages build'
	[[ $status == 0 && $output == "The guest needs the source of Linux 6.12."*"KSRC=TARBALL"* ]]
	((${#lines[@]} == 1))
}
