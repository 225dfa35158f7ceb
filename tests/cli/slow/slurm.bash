# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# A Slurm cluster of one node, with its own configuration, ports and munge key.
# It listens on the loopback alone, and knows nothing of a site's Slurm.

host_addresses() {
	getent ahostsv4 "$(hostname)" | cut -d ' ' -f 1
}

# Prints why it cannot run here, if it cannot.
slurm_obstacle() {
	local program

	for program in munged mungekey slurmctld slurmd sbatch ss; do
		if ! PATH=$PATH:/usr/sbin command -v "$program" >/dev/null; then
			echo "$program is not installed"
			return
		fi
	done
	# The daemons bind either to every address or to that of the host's name.
	if [[ ! $(host_addresses) ]] || grep -qv '^127\.' <(host_addresses); then
		echo "this host's name does not resolve to the loopback"
	fi
}

free_port() {
	local port

	while port=$((20000 + RANDOM % 10000)) && [[ $(ss -Htan "sport = :$port") ]]; do :; done
	echo "$port"
}

# Usage: slurm_daemon NAME COMMAND...
slurm_daemon() {
	PATH=$PATH:/usr/sbin "${@:2}" >"$SLURM_HOME/$1.out" 2>&1 </dev/null 3>&- &
	echo $! >"$SLURM_HOME/$1.started"
}

# Usage: slurm_start DIRECTORY [LINE OF slurm.conf]...
slurm_start() {
	local name address

	address=$(host_addresses | sed -n 1p)
	for name in $(compgen -e | grep -E '^(SLURM|SBATCH|SQUEUE|SCANCEL|SINFO)_'); do
		unset "$name"
	done
	export SLURM_HOME=$1 SLURM_CONF=$1/slurm.conf
	mkdir -p "$1/state" "$1/spool"
	cat >"$SLURM_CONF" <<-END
		ClusterName=cmstorm-test
		SlurmctldHost=$(hostname -s)($address)
		SlurmctldPort=$(free_port)
		SlurmdPort=$(free_port)
		CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
		SlurmUser=$(id -un)
		SlurmdUser=$(id -un)
		AuthType=auth/munge
		CredType=cred/munge
		AuthInfo=socket=$1/munge.socket
		StateSaveLocation=$1/state
		SlurmdSpoolDir=$1/spool
		SlurmctldPidFile=$1/slurmctld.pid
		SlurmdPidFile=$1/slurmd.pid
		ProctrackType=proctrack/linuxproc
		TaskPlugin=task/none
		MpiDefault=none
		MailProg=/bin/true
		SelectType=select/cons_tres
		SelectTypeParameters=CR_CPU
		SchedulerParameters=batch_sched_delay=0,sched_interval=1
		SlurmdParameters=config_overrides
		NodeName=node NodeHostname=$(hostname -s) NodeAddr=$address CPUs=2 RealMemory=4096
		PartitionName=test Nodes=node Default=YES State=UP
	END
	printf '%s\n' "${@:2}" >>"$SLURM_CONF"

	PATH=$PATH:/usr/sbin mungekey --create --keyfile "$1/munge.key"
	# --force: the test's directory is private, and munged wants its socket open to all.
	slurm_daemon munged munged --foreground --force --key-file "$1/munge.key" \
		--socket "$1/munge.socket" --pid-file "$1/munged.pid" --seed-file "$1/munged.seed"
	eventually test -S "$1/munge.socket"
	slurm_daemon slurmctld slurmctld -D
	slurm_daemon slurmd slurmd -D -N node
	eventually slurm_is_idle
}

slurm_is_idle() {
	[[ $(sinfo --noheader --format=%T) == idle && ! $(squeue --noheader) ]]
}

slurm_stop() {
	local name pid

	[[ ${SLURM_HOME-} ]] || return 0
	[[ -e $SLURM_HOME/slurmd.started ]] || return 0
	scancel --partition=test && eventually slurm_is_idle
	for name in slurmd slurmctld munged; do
		pid=$(cat "$SLURM_HOME/$name.started") || continue
		kill "$pid" && eventually has_ended "$pid"
		rm "$SLURM_HOME/$name.started"
	done
}
