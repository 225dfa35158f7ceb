# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2034
# What the tests of cmstat share. For a test to source.

# as_nobody COMMAND..., in a guest. The checkout may be closed to other users.
as_nobody() {
	[[ -e /tmp/$1 ]] || install -m 755 "$(command -v "$1")" /tmp/
	setpriv --reuid 65534 --regid 65534 --clear-groups "/tmp/$1" "${@:2}"
}

# diagnose GUEST [OPTION]...: prints the status of cmstat check and its findings' IDs.
diagnose() {
	local status=0

	on "$1" as_nobody cmstat check --json "${@:2}" >"$WORK/check.json" || status=$?
	cat "$WORK/check.json" >&2
	jq -r --arg status $status '[$status, .findings[].id] | join(" ")' "$WORK/check.json"
}

# finding ID FILTER: part of a finding of the last diagnosis.
finding() {
	jq -r --arg id "$1" "first(.findings[] | select(.id == \$id)) | $2" "$WORK/check.json"
}

# unpack_driver NAME: the source of drivers/infiniband/sw/NAME, into $WORK/NAME.
unpack_driver() {
	local tarball=/usr/src/linux-source-$SERIES.tar.xz dir

	[[ -f $tarball ]] || skip "linux-source-$SERIES is not installed"
	dir=$CACHE/soft-drivers-$SERIES-$(stat -Lc %s-%Y "$tarball")
	cached "$dir" tar -xf "$tarball" --strip-components=4 \
		"linux-source-$SERIES/drivers/infiniband/sw"
	cp -r "$dir/$1" "$WORK/"
}
