#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# make variant, and cmstorm search on faults that were planted in stock.

load ../common
load ../sweeps

setup() {
	enter_scratch
}

# variant NAME [ARGUMENT]...: builds build/variants/NAME.ko here, for the fast guest.
variant() {
	env -u MAKEFLAGS make -s -C "$ROOT" variant BUILD="$PWD/build" NAME="$1" "${@:2}"
}

# search_planted NAME: leaves the JSON in $output.
search_planted() {
	variant "$1" PATCH="tests/cli/variants/$1.patch"
	run -1 --separate-stderr cmstorm search --module "build/variants/$1.ko" --count 300 -o finds --json
}

# Each find is small. Those with an [expect] fail with the module, and pass on stock.
finds_stand() {
	local file

	for file in finds/*.ini; do
		(($(grep -c '^[a-z]' "$file") <= 14))
	done
	run -1 cmstorm run finds/*.ini --tap
	[[ $output == *"not ok"* && $(grep '^ok' <<<"$output" | grep -cv SKIP) == 0 ]]
	run -0 cmstorm run finds/*.ini --tap --set hosts.module=stock
}

@test "search finds an MRA that is too short" {
	search_planted short-mra
	holds '.kinds.gives_up_sooner.found > 0'
	finds_stand
}

@test "search finds an RTU that is never sent again" {
	search_planted no-second-rtu
	holds '.kinds.loses_more.found > 0'
	finds_stand
}

@test "search finds a try that is missing" {
	search_planted one-try-less
	holds '.kinds.gives_up_sooner.found > 0'
	finds_stand
}

@test "search finds nothing in our module, in stock, or in stock from a tree" {
	variant tree KSRC="$("$ROOT/scripts/guest-kernel" source)"
	for module in patched stock build/variants/tree.ko; do
		run -0 --separate-stderr cmstorm search --module $module --count 300 --json
		holds '.storms >= 290 and .finds == []'
	done
}

@test "a module that leaks or never ends is a find, and run --tap goes on after it" {
	printf '[expect]\ntime_s = 0\n' >next.ini
	for fault in leak endless; do
		rm -rf finds
		search_planted $fault
		holds '[.finds[].kind] == ["breaks"]'
		run -3 cmstorm run finds/*.ini next.ini --tap
		[[ $output == *"not ok 1"*"Kernel panic"*$'\nok 2 - next.ini' ]]
	done
	nothing_is_left
}

@test "a module that loops is stopped" {
	variant loop PATCH=tests/cli/variants/loop.patch
	run -3 cmstorm run slow.ini --set hosts.module=build/variants/loop.ko
	[[ $output == *"does loop.ko loop?"* ]]
	nothing_is_left
}

@test "a tree's cm.c is the one that is built, and its errors are the compiler's" {
	mkdir -p tree/drivers/infiniband/core
	cp "$("$ROOT/scripts/guest-kernel" source)"/drivers/infiniband/core/cm[._]* tree/drivers/infiniband/core
	patch -d tree -p1 <"$ROOT/sim/examples/naive-mra.patch"
	variant mine KSRC="$PWD/tree"
	cmstorm run slow.ini --set hosts.module=build/variants/mine.ko --set expect.connections.established=1

	echo 'int broken = undeclared;' >>tree/drivers/infiniband/core/cm.c
	run -2 variant mine KSRC="$PWD/tree"
	[[ $output == *"cm.c:"*"error: "*undeclared* && ! -e build/variants/mine.ko ]]
}

@test "a variant can be for the newest kernel" {
	variant new KERNEL=latest KSRC="$("$ROOT/scripts/guest-kernel" latest-source)"
	cmstorm run slow.ini --set hosts.module=build/variants/new.ko --set fabric.kernel=latest \
		--set expect.mads.req=16
	run -2 cmstorm run slow.ini --set hosts.module=build/variants/new.ko
	[[ $output == *"kernel = latest"* ]]
}

# In a directory of links to the checkout, with a build/ of its own.
@test "the developer's page leads from a patch to a verdict" {
	local line

	ln -s "$ROOT"/{Makefile,drivers,include,lib,scripts,sim,tools} .
	mkdir build
	ln -s "$(cd "$ROOT" && realpath "$BUILD")"/{bin,lib} build
	while IFS= read -r line; do
		if [[ $line == '$ '* ]]; then
			run env -u MAKEFLAGS bash -c "${line:2}"
			((status <= 1))
		else
			sed -E 's/SHA-256 [0-9a-f]+/SHA-256 /' <<<"$output" | grep -xF -- "$line"
		fi
	done < <(sed -n 's/^  \([^ ]\)/\1/p' <(sed '/^Limits/,$d' "$ROOT/Documentation/infiniband/cm-variants.rst"))
	cmstorm run build/slow.ini --set hosts.module=build/variants/mine.ko --debug-guest \
		--set expect.connections.established=1
}
