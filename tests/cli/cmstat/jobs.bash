# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# For the scripts that call cmstat: it reads the copy in $ROOT, and they keep to one directory.

# configure DIRECTORY [LINE]...
configure() {
	mkdir -p "$1/bin" "$1/jobs" "$1/textfiles"
	printf '#!/bin/sh\nexec %q "$@" %s\n' "$(command -v cmstat)" \
		"\$([ \"\$1\" = check ] || echo --root $ROOT)" >"$1/bin/cmstat"
	printf '#!/bin/sh\necho "$*" >>%q\n' "$1/messages" >"$1/bin/logger"
	chmod +x "$1"/bin/{cmstat,logger}
	export CMSTAT_CONFIG=$1/config
	printf '%s\n' "PATH=$1/bin:\$PATH" "CMSTAT_JOBS=$1/jobs" "CMSTAT_SPOOL=$1/spool" \
		"CMSTAT_TEXTFILES=$1/textfiles" "${@:2}" >"$CMSTAT_CONFIG"
}
