#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# make apply and make patches. That each patch builds is in slow/series.bats.

load common
load kernel

export GIT_{AUTHOR,COMMITTER}_NAME=test GIT_{AUTHOR,COMMITTER}_EMAIL=test@example.org

setup() {
	need_source 6.12
	tree=$BATS_TEST_TMPDIR/linux
	patches=$BATS_TEST_TMPDIR/patches
}

# new_tree SERIES: a repository at $tree, and the series for it in $patches.
new_tree() {
	rm -rf "$tree"
	cp -r "$(source_tree "$1")" "$tree"
	git -C "$tree" init -q
	git -C "$tree" add .
	git -C "$tree" commit -qm base
	git -C "$tree" tag base
	make patches KSRC="$tree" O="$patches"
}

@test "git am of the series and make apply give the same tree, with all our files" {
	need_source 6.1
	for series in 6.1 6.12; do
		new_tree $series
		git -C "$tree" am "$patches"/*.patch
		git -C "$tree" tag series
		git -C "$tree" checkout -q base
		make apply KSRC="$tree"
		git -C "$tree" add .
		git -C "$tree" diff --cached --exit-code series
	done
	for file in drivers/infiniband/core/cm_*.[ch] include/rdma/*.h; do
		if [[ $file == *_hooks.h ]]; then
			[[ ! -e $tree/$file && $(<"$tree/${file%/*}/cm.c") == *"$(sed '1,/^ \*\/$/d' "$file")"* ]]
			continue
		fi
		cmp "$file" "$tree/$file"
		[[ $file != *.c ]] ||
			grep -qw "$(basename "$file" .c).o" "$tree/drivers/infiniband/core/Makefile"
	done
	grep -q '^config INFINIBAND_CM_AUTO_MRA' "$tree/drivers/infiniband/Kconfig"
	grep -q '^   connection_manager$' "$tree/Documentation/infiniband/index.rst"
}

@test "each of the small fixes applies alone, and changes only cm.c" {
	new_tree 6.12
	for patch in "$patches"/000[1-4]-*; do
		git -C "$tree" reset -q --hard base
		git -C "$tree" am "$patch"
		[[ $(git -C "$tree" diff --name-only base) == drivers/infiniband/core/cm.c ]]
	done
}

@test "the timeouts and the MRA apply without each other" {
	new_tree 6.12
	git -C "$tree" am "$patches"/00{05,06,07,15}-*
	run ! grep -q cm_pending "$tree"/drivers/infiniband/core/{cm.c,Makefile}
	grep -q cm_timeout.o "$tree"/drivers/infiniband/core/Makefile

	git -C "$tree" reset -q --hard base
	git -C "$tree" am "$patches"/00{0[1-9],1[0-4]}-*
	run ! grep -qE 'cm_timeout[._]' "$tree"/drivers/infiniband/core/{cm.c,Makefile}
	grep -q cm_listener.o "$tree"/drivers/infiniband/core/Makefile
}

@test "each patch has under 500 lines, and each but the fixes a figure" {
	new_tree 6.12
	grep -q '^Fixes: c1cf6d9f743a (".*")$' "$patches"/0001-*
	for patch in "$patches"/*.patch; do
		(($(wc -l <"$patch") < 500))
		[[ $patch == */000[1-4]-* ]] || sed '1,/^$/d; /^---$/,$d' "$patch" | grep -qE '[0-9]|five|seven'
	done
	run ! grep -E '^\+.*(_hooks\.h|cmstorm|cmstat|cmload|stock|\bpatched|tests/|cm-[a-z]+\.rst)' "$patches"/*
}

@test "the subjects take a version and a prefix" {
	new_tree 6.12
	make patches KSRC="$tree" O="$patches" SERIES_VERSION=3 SERIES_PREFIX=RFC
	grep -q '^Subject: \[RFC PATCH v3 01/' "$patches"/0001-*
	run ! make patches KSRC="$tree" O="$patches" SERIES_VERSION=v3
	[[ $output == *'SERIES_VERSION takes a number such as 2, not "v3"'* ]]
}

# locks_first CM_C: cm_find_remote_id() reads the tree's root once, and after it has locked.
locks_first() {
	[ "$(sed -n '/^static.*cm_find_remote_id(/,/^}/p' "$1" | grep -oE 'spin_lock_irq|remote_id_table' |
		xargs)" = "spin_lock_irq remote_id_table" ]
}

@test "the search by remote ID locks first, whether or not the kernel has mended that" {
	local cm=drivers/infiniband/core/cm.c root='node = cm.remote_id_table.rb_node;'
	local faulty="s/\*node\( = .*\)\?;/*$root/; /^\t$root/d"
	local mended="s/\*$root/*node;/; s/^\twhile (node) {/\t$root\n&/"

	for edit in "$faulty" "$faulty; $mended"; do
		new_tree 6.12
		sed -i "/^static.*cm_find_remote_id(/,/^}/{ $edit }" "$tree/$cm"
		run locks_first "$tree/$cm"
		[[ $edit == "$faulty" && $status == 1 || $edit != "$faulty" && $status == 0 ]]
		scripts/stage-module "$tree" "$BATS_TEST_TMPDIR/module"
		locks_first "$BATS_TEST_TMPDIR/module/cm.c"
		make apply KSRC="$tree"
		locks_first "$tree/$cm"
	done
}

@test "make apply takes a tree laid out as OFED's, with no Kconfig and no index" {
	new_tree 6.12
	rm "$tree"/{drivers/infiniband/Kconfig,Documentation/infiniband/index.rst}
	echo 0123abc >"$tree/compat_version"
	make apply KSRC="$tree"
	grep -q cm_queue_request "$tree/drivers/infiniband/core/cm.c"
	grep -q -- -DCONFIG_INFINIBAND_CM_AUTO_MRA=1 "$tree/drivers/infiniband/core/Makefile"
}

# MAINTAINERS covers the new files' directories already.
@test "the series is clean under checkpatch --strict, and signed off only on request" {
	new_tree 6.12
	run ! grep -q Signed-off-by "$patches"/*
	GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=user.name GIT_CONFIG_VALUE_0="A Tester" \
		GIT_CONFIG_KEY_1=user.email GIT_CONFIG_VALUE_1=test@example.org \
		env -u GIT_AUTHOR_NAME -u GIT_COMMITTER_NAME \
		make patches KSRC="$tree" O="$patches" SIGNOFF=1
	cd "$tree"
	scripts/checkpatch.pl --no-tree --strict -q --ignore FILE_PATH_CHANGES,UNKNOWN_COMMIT_ID "$patches"/*
}

@test "make apply changes nothing in a tree that it cannot change wholly" {
	new_tree 6.12
	sed -i '/INFINIBAND_VIRT_DMA/d' "$tree/drivers/infiniband/Kconfig"
	run ! make apply KSRC="$tree"
	[[ $output == *"Kconfig has no line like"* ]]
	[ "$(git -C "$tree" status --porcelain)" = " M drivers/infiniband/Kconfig" ]
}

@test "make apply refuses a second time, no tree and a tarball" {
	new_tree 6.12
	make apply KSRC="$tree"
	run ! make apply KSRC="$tree"
	[[ $output == *"has the change already"* ]]
	run ! make apply
	[[ $output == *"make apply KSRC=DIR"* ]]
	run ! make apply KSRC=/usr/src/linux-source-6.12.tar.xz
	[[ $output == *"needs an unpacked tree"* ]]
}
