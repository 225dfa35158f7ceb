# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
# What modprobe is told in the node or image $root, and whether our module takes that.
# Nodes have no compiler, so this repeats the rules of include/rdma/cm_params.h.
# tests/cli/module-options.bats holds the two together.

# modprobe_files: in the order that modprobe reads them. A file hides later ones of its name.
modprobe_files() {
	find "$root"/{etc,run,usr/local/lib,usr/lib,lib}/modprobe.d/ -maxdepth 1 -name '[^.]*.conf' \
		-printf '%f\t%p\n' 2>/dev/null | LC_ALL=C sort -su -t $'\t' -k 1,1 | cut -f 2 || true
}

# modprobe_lines: each as FILE:LINE, a tab, and the text with its continuations.
# shellcheck disable=SC2016
modprobe_lines() {
	modprobe_files | xargs -rd '\n' awk '
		FNR == 1 { text = "" }
		text == "" { place = FILENAME ":" FNR }
		sub(/\\$/, "") { text = text $0; next }
		{ print place "\t" text $0; text = "" }' 2>/dev/null || true
}

# cm_options: each of ib_cm's as FILE:LINE, a tab, and NAME=VALUE without its quotes.
cm_options() {
	{
		modprobe_lines | sed -En 's/\t[ \t]*options[ \t]+ib[-_]cm[ \t]/\t/p'
		[[ $root ]] || grep -soP '(?<![^ ])ib[-_]cm\.\K([^ "]|"[^"]*")+' /proc/cmdline |
			sed 's|^|/proc/cmdline:1\t|' || true
	} | awk '{
		rest = substr($0, index($0, "\t") + 1)
		place = substr($0, 1, index($0, "\t"))
		for (; match(rest, /([^ \t\r"]|"[^"]*")+/); rest = substr(rest, RSTART + RLENGTH)) {
			word = substr(rest, RSTART, RLENGTH)
			gsub(/"/, "", word)
			print place word
		}
	}'
}

# is_number TEXT LEAST MOST
is_number() {
	[[ ! $1 =~ [0-9]{17} && $1 =~ ^\+?0*([0-9]{1,10})$ ]] &&
		((BASH_REMATCH[1] >= $2 && BASH_REMATCH[1] <= $3))
}

# An exponent, or a duration that is rounded up to one
is_timeout() {
	local -A unit_us=([us]=1 [ms]=1000 [s]=1000000 [min]=60000000)
	local unit milli

	if [[ $1 =~ ^[0-9]{1,10}$ ]]; then
		is_number "$1" 8 31
	else
		[[ ${1,,} =~ ^([0-9]{1,10})(\.([0-9]{0,3}))?\ ?(us|ms|s|min)$ ]] || return
		unit=${unit_us[${BASH_REMATCH[4]}]} milli=${BASH_REMATCH[3]}000
		is_number $((10#${BASH_REMATCH[1]} * unit + 10#${milli:0:3} * (unit / 1000))) \
			$(((4096 << 7) / 1000 + 1)) $(((4096 << 31) / 1000))
	fi
}

is_services() {
	local rest="$1," item count=0

	[[ $1 == *[^[:space:]]* ]] || return 0
	while [[ $rest ]]; do
		read -r item <<<"${rest%%,*}"
		rest=${rest#*,}
		[[ ${item,,} != srp ]] || continue
		((++count <= 32)) || return
		[[ ! ${item,,} =~ ^0x[0-9a-f]{1,16}$ ]] || continue
		[[ $item =~ ^[0-9]{1,16}(-[0-9]{1,16})?$ ]] && is_number "${item%-*}" 1 65535 &&
			is_number "${item#*-}" $((10#${item%-*})) 65535 || return
	done
}

# takes_option NAME[=VALUE]: the kernel ignores a name that the module does not have.
takes_option() {
	local name=${1%%=*} value=${1#*=}

	case ${name//-/_} in
	auto_mra | mra_lease) [[ $1 != *=* || ${value,,} =~ ^([ynft01]|o[nf]) ]] ;;
	cm_response_timeout | failover_timeout | max_timeout) [[ $value == -1 ]] || is_timeout "$value" ;;
	mra_service_timeout) is_timeout "$value" ;;
	max_cm_retries) [[ $value == -1 ]] || is_number "$value" 0 15 ;;
	max_pending) is_number "$value" 1 2147483647 ;;
	failover_services) is_services "$value" ;;
	esac
}
