# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash disable=SC2154
# A built module as it is installed: stripped, and signed if SIGN_KEY and SIGN_CERT are set.
# All here needs read_kernel of target-kernel.sh first.

# key_id CERTIFICATE: as the kernel names the key: by its identifier, or else its serial number.
key_id() {
	local form=DER text

	! grep -qe '-BEGIN ' "$1" || form=PEM
	text=$(openssl x509 -inform $form -in "$1" -noout -serial -ext subjectKeyIdentifier 2>/dev/null) ||
		die "$1 is no certificate, or openssl is not installed"
	tail -n 1 <<<"${text,,}" | sed 's/^serial=//; s/[ :]//g'
}

check_signing_variables() {
	[[ ${SIGN_KEY:+given} == "${SIGN_CERT:+given}" ]] || die "signing takes both SIGN_KEY and SIGN_CERT"
}

# finish_module O DIR: fills DIR for will-load from the result of "make module".
finish_module() {
	check_signing_variables
	install -D -m 644 -t "$2" "$1"/ib_cm.{ko,symvers}
	"${cross}strip" --strip-debug "$2/ib_cm.ko"
	[[ ${SIGN_KEY-} ]] || return 0
	key_id "$SIGN_CERT" >"$2/key-id"
	"$kdir/scripts/sign-file" sha256 "$SIGN_KEY" "$SIGN_CERT" "$2/ib_cm.ko"
}
