# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# What a test can call on the host; kernel.sh adds have_patched_module and
# build_module. $WORK is the test's own directory, which its guests share.

PATH=$PWD/build/bin:$PWD/build/tests/tools:$PATH:/usr/sbin:/sbin:/usr/libexec:/usr/lib/qemu
declare -A QEMU_PID=()

# skip REASON: ends the test.
skip() {
	printf 'skip %s\nend\n' "$1" >&3
	exit 0
}

# have_program NAME...: skips the test unless all are there.
have_program() {
	local program

	for program; do
		command -v "$program" >/dev/null || skip "$program is not installed"
	done
}

# note TEXT: a figure or remark for the reader, as a comment in the TAP.
note() {
	echo "note ${*//$'\n'/ }" >&3
}

# check TEXT COMMAND...: passes if COMMAND does. The test goes on either way.
# As in any condition, set -e is off in a function of the host's that it calls.
check() {
	if "${@:2}"; then
		echo "pass $1" >&3
	else
		echo "fail $1" >&3
	fi
}

# check_equal TEXT EXPECTED ACTUAL
check_equal() {
	check "$1" test "$2" = "$3"
	[[ $2 == "$3" ]] || note "expected \"$2\", got \"$3\""
}

# check_range TEXT LEAST MOST ACTUAL, in whole numbers. MOST may be empty.
check_range() {
	check "$1 ($4)" test "$4" -ge "$2" -a "$4" -le "${3:-$4}"
}

# median FILE, of its numbers.
median() {
	sort -n "$1" | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'
}

# share TAG DIR ro|rw: for start_guest, to whose array qemu it adds.
share() {
	local readonly=on caching=always user=-r

	[[ $3 == ro ]] || readonly=off caching=none
	if [[ ${SHARE_MODULES[0]} == 9p ]]; then
		qemu+=(-virtfs "local,mount_tag=$1,path=${2//,/,,},readonly=$readonly,$SHARE_9P")
		return
	fi
	# virtiofsd must be root, has no read-only mode, and ends with its guest. It locks
	# a file in /run that is named after the socket, so each gets a /run of its own.
	((EUID)) || user=''
	mkdir "$WORK/$name/$1.mount"
	# shellcheck disable=SC2016
	env -C "$WORK/$name" unshare -m $user sh -ec 'mount --bind -o "$3" "$2" "$1.mount"
		mount -t tmpfs run /run
		exec setpriv --pdeathsig KILL virtiofsd --socket-path="$1.socket" \
			-o "source=$PWD/$1.mount,cache=$4,sandbox=chroot,log_level=warn"' - "$@" $caching 3>&- &
	until [[ -S $WORK/$name/$1.socket ]]; do
		kill -0 $! || return
		sleep 0.1
	done
	qemu+=(-chardev "socket,id=$1,path=$name/$1.socket" -device "vhost-user-fs-pci,chardev=$1,tag=$1")
}
SHARE_9P=security_model=none,multidevs=remap

# start_guest NAME ADDRESS CABLE [OPTION]...
# CABLE is QEMU's options for a netdev with the id n, or empty.
start_guest() {
	local name=$1 address=$2 cable=$3 cpus=2 memory=1G append='' qemu=()

	shift 3
	while (($#)); do
		case $1 in
		--cpus) cpus=$2 ;;
		--memory) memory=$2 ;;
		--append) append=$2 ;;
		--icount) qemu+=(-icount "shift=$2") ;;
		*) echo "boot: unknown option $1" >&2 && return 2 ;;
		esac
		shift 2
	done

	[[ -e $WORK/initrd ]] || make_initramfs "$WORK/initrd"
	mkdir "$WORK/$name"
	mkfifo "$WORK/$name"/jobs.{in,out}
	share usr "$SYSTEM/usr" ro
	share etc "$SYSTEM/etc" ro
	share checkout "$PWD" ro
	share cache "$CACHE" ro
	share work "$WORK" rw
	[[ ${SHARE_MODULES[0]} == 9p ]] ||
		qemu+=(-object "memory-backend-memfd,id=ram,size=$memory,share=on" -M memory-backend=ram)
	# shellcheck disable=SC2206 # its words have no blanks
	[[ -z $cable ]] ||
		qemu+=($cable -device "virtio-net-pci,netdev=n,mac=02:00:00:00:00:0${address##*.},romfile=")
	[[ $cable != *server=on* || ! ${CAPTURE-} ]] ||
		qemu+=(-object "filter-dump,id=dump,netdev=n,file=link.pcap,maxlen=400")
	if [[ $MACHINE == arm64 ]]; then
		# This board has one serial port of its own.
		qemu=(qemu-system-aarch64 -M virt -cpu neoverse-n1 -serial "file:$name/console"
			-chardev "pipe,id=jobs,path=$name/jobs" -device "pci-serial,chardev=jobs" "${qemu[@]}")
		append+=" console=ttyAMA0 JOBS_TTY=ttyS0"
	else
		qemu=(qemu-system-x86_64 -cpu max -serial "file:$name/console" -serial "pipe:$name/jobs"
			"${qemu[@]}")
		append+=" console=ttyS0 JOBS_TTY=ttyS1"
	fi
	append+=" loglevel=5 panic=-1 oops=panic mitigations=off no_timer_check"
	append+=" GUEST=$name ADDRESS=$address SERIES=$SERIES"

	# Paths are relative to $WORK because a socket's must be short.
	env -C "$WORK" setpriv --pdeathsig KILL "${qemu[@]}" -nodefaults -display none \
		-accel tcg -smp "$cpus" -m "$memory" -no-reboot \
		-kernel "$KERNEL_ROOT/boot/vmlinuz-$RELEASE" -initrd initrd -append "$append" 3>&- &
	QEMU_PID[$name]=$!
}

# await TEST...: waits for a condition of test(1), as long as all guests live.
await() {
	local name

	until test "$@"; do
		for name in "${!QEMU_PID[@]}"; do
			kill -0 "${QEMU_PID[$name]}" 2>/dev/null && continue
			echo "guest $name has died:" >&2
			kernel_logs_are_clean && tail -n 25 "$WORK/$name/console" >&2
			return 1
		done
		sleep 0.1
	done
}

await_guests() {
	local name

	for name; do
		await -e "$WORK/$name/ready"
		on "$name" add_rxe
	done
}

# socket_netdev ID PATH on|off
socket_netdev() {
	echo "-netdev stream,id=$1,addr.type=unix,addr.path=$2,server=$3"
}

# boot NAME [--cpus N] [--memory SIZE] [--append KERNEL-ARGUMENTS] [--icount N]
# A guest on its own, with rxe0 at 192.0.2.1, and no ib_cm loaded yet.
# With --icount, its clock gives each instruction 2^N ns, however busy the host is.
boot() {
	start_guest "$1" 192.0.2.1 '' "${@:2}"
	await_guests "$1"
}

# boot_pair NAME NAME [OPTION]...: two guests on one cable, 192.0.2.1 and 192.0.2.2.
# If the test sets CAPTURE=1, what crosses it is in $WORK/link.pcap.
boot_pair() {
	rm -f "$WORK/link"
	start_guest "$1" 192.0.2.1 "$(socket_netdev n link on)" "${@:3}"
	await -S "$WORK/link"
	start_guest "$2" 192.0.2.2 "$(socket_netdev n link off)" "${@:3}"
	await_guests "$1" "$2"
}

# boot_four [OPTION]...: the guests a to d, 192.0.2.1 to 4, on a hub in a's QEMU.
boot_four() {
	local name hub='-netdev hubport,id=n,hubid=0' number=1

	for name in b c d; do
		rm -f "$WORK/link-$name"
		hub+=" $(socket_netdev $name "link-$name" on) -netdev hubport,id=to-$name,hubid=0,netdev=$name"
	done
	start_guest a 192.0.2.1 "$hub" "$@"
	for name in b c d; do
		await -S "$WORK/link-$name"
		start_guest $name 192.0.2.$((++number)) "$(socket_netdev n "link-$name" off)" "$@"
	done
	await_guests a b c d
}

# on GUEST COMMAND...: runs a program, or a function of the test or of guest.sh,
# under set -euo pipefail, and gives its output and status. Several may run at
# once. What it leaves in the background lives on in the guest.
on() {
	local job

	job=$(mktemp "$WORK/$1/job.XXXXXX")
	printf '%q ' "${@:2}" >"$job"
	echo "[$SECONDS s] $1: ${*:2}" >>"$WORK/commands"
	echo "${job##*/}" 1<>"$WORK/$1/jobs.in"
	await -s "$job.status" || return
	cat "$job.out"
	cat "$job.err" >&2
	return "$(<"$job.status")"
}

# stop_guests: pulls the plug on all. Others can be booted after, under new names.
stop_guests() {
	((${#QEMU_PID[@]})) || return 0
	kill -KILL "${QEMU_PID[@]}" 2>/dev/null || true
	wait "${QEMU_PID[@]}" 2>/dev/null || true
	QEMU_PID=()
}

kernel_logs_are_clean() {
	local bad='BUG|WARNING:|Oops|Call Trace|Kernel panic|blocked for more than|detected stall'

	! grep -hE -A 25 -m 1 "$bad" "$WORK"/*/console >&2
}
