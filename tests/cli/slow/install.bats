#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# What is installed works for an ordinary user, with no checkout and no cache.

load ../common
load ../kernel

setup() {
	unset MAKEFLAGS MAKELEVEL
	# Not bats's directory, which only its owner may enter.
	scratch=$(mktemp -d)
	chmod 755 "$scratch"
}

teardown() {
	rm -rf "$scratch"
}

as_user() {
	local switch=()

	((EUID)) || switch=(setpriv --reuid nobody --regid nogroup --clear-groups)
	"${switch[@]}" env -i -C / HOME=/nonexistent PATH=/usr/bin:/bin "$@"
}

# works_in PREFIX
works_in() {
	run as_user "$1/bin/cmstorm" run "$1/share/doc/cmstorm/examples/slow-responder.ini" --json
	[ "$status" -eq 0 ]
	[[ $output =~ \"established\":\ *[1-9] ]]
	for name in cmstorm cmstat cmload; do
		as_user "$1/bin/$name" --version
		zgrep -qi "^\.TH \"\?$name" "$1/share/man/man1/$name".1*
		grep -q "^complete .* $name" "$1/share/bash-completion/completions/$name"
	done
	ls "$1"/share/man/{man5/cmstorm-scenario.5,man7/ib_cm.7}*
	[ -s "$1/share/doc/cmstorm/cm-cluster.rst" ]
	[ -s "$1/share/doc/cmstat/cmstat-fleet.rst" ]
}

@test "make dist and make install, with no git and under a strict umask; make uninstall leaves no file" {
	git rev-parse HEAD || skip "this is not a git checkout"
	mkdir "$scratch/clone"
	tar -C "$scratch/clone" --strip-components 1 -xf "$(make -s dist BUILD="$scratch")"
	(umask 077 && make -s -j"$(nproc)" -C "$scratch/clone" install PREFIX="$scratch/my prefix")
	rm -rf "$scratch/clone"
	works_in "$scratch/my prefix"

	make uninstall PREFIX="$scratch/my prefix"
	[ -z "$(find "$scratch/my prefix" ! -type d)" ]
}

@test "make deb: lintian finds no error, and the packaged programs work" {
	command -v lintian || skip "lintian is not installed"
	make deb BUILD="$scratch/build"
	lintian --fail-on error "$scratch"/build/deb/*.changes
	for name in cmstorm cmstat cmload; do
		dpkg-deb -x "$scratch/build/deb/$name"_*.deb "$scratch/root"
	done
	works_in "$scratch/root/usr"
}

@test "make rpm: rpmlint finds nothing, and the packaged programs work" {
	command -v rpmlint || skip "rpmlint is not installed"
	debian_kernel 6.1
	make rpm BUILD="$scratch/build" KDIR="$KDIR"
	run rpmlint -c packaging/rpm/rpmlint.toml "$scratch"/build/rpm/*.rpm
	[[ $status == 0 && $output == *"5 packages"*" 0 errors, 0 warnings"* ]]
	for name in cmstorm cmstat cmload; do
		rpm2cpio "$scratch/build/rpm/$name"-*.rpm | cpio -id --quiet -D "$scratch/root"
	done
	works_in "$scratch/root/usr"
}
