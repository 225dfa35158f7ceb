# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# No output replaces an input or a good older file, and a full disk or guest ends the run.

load common
load sweeps

setup() {
	enter_scratch
}

# with_disk SIZE SCRIPT: in a namespace of its own, where ./disk has that much room.
with_disk() {
	unshare -rm true || skip "user namespaces are not allowed here"
	mkdir -p disk
	# shellcheck disable=SC2016
	run unshare -rm bash -c 'mount -t tmpfs -o "size=$0" none disk && eval "$1"' "$@"
}

@test "an output that is an input, under any name, is refused" {
	cp "$ROOT/tests/dumps/lab.ibnetdiscover" dump
	echo '1 0' >list
	printf '[fabric]\ntopology = dump\n[job]\npairs = list\n' >storm.ini
	ln -s dump link
	ln list hard
	sums=$(cksum storm.ini dump list)
	for file in storm.ini ./dump link hard; do
		for command in 'run --pcap' 'run --report' 'compare --report' 'sweep --report' 'tune --report'; do
			# shellcheck disable=SC2086
			run -2 cmstorm $command $file storm.ini
			[[ $output == *"cannot write $file: it is the scenario"* ]]
		done
	done
	run -2 cmstorm run storm.ini --pcap out --report ./out
	[[ $(cksum storm.ini dump list) == "$sums" && ! -e out ]]
}

@test "a full disk is status 3 with its cause, and the older file stays" {
	for option in --pcap --report; do
		with_disk 16k "echo old >disk/file; cmstorm run slow.ini --set job.ranks_per_host=9 $option disk/file >/dev/null
			echo status \$?; cat disk/*; ls -A disk"
		[[ $output == *$'cannot write disk/file: No space left on device\nstatus 3\nold\nfile' ]]
	done
	with_disk 8k 'cmstorm sweep slow.ini --vary seed=1,2,3 -o disk/out'
	[[ $status == 3 && $output == *"No space left"* ]]
	with_disk 16k 'TMPDIR=disk cmstorm run slow.ini --set fabric.hosts=40'
	[[ $status == 3 && $output == *[Nn]"o space"* ]]
}

@test "a run that breaks leaves the older capture, and a new one keeps a link and its mode" {
	echo old >real
	chmod 640 real
	ln -s real link
	TMPDIR=$PWD/none run -3 cmstorm run slow.ini --pcap link
	[[ $(<real) == old ]]
	cmstorm run slow.ini --pcap link
	[[ -L link && $(stat -c %a real) == 640 && $(stat -c %s real) -gt 1000 ]]
}

@test "a guest that runs out of memory ends, with status 3" {
	# shellcheck disable=SC2016
	with_disk 4k 'mount -t tmpfs none /sys/fs/cgroup && mkdir /sys/fs/cgroup/memory &&
		echo 128000000 | tee /sys/fs/cgroup/{memory.max,memory/memory.limit_in_bytes} &&
		timeout 300 cmstorm run "$ROOT/tests/cli/cases/slurm-mem.ini"'
	[[ $status == 3 && $output == *"outgrown the guest's"* ]]
	cmstorm run "$ROOT/tests/cli/cases/slurm-mem.ini"
}

@test "a varied value is no formula in the CSV" {
	echo '1 0' | tee '=2+2.txt' >plain.txt
	run -0 --separate-stderr cmstorm sweep slow.ini --vary 'job.pairs==2+2.txt,plain.txt' -o out
	[[ ${lines[1]} == "'=2+2.txt,"* && ${lines[2]} == plain.txt,* ]]
}
