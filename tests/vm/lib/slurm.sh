# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# shellcheck shell=bash
# Slurm on the guests a and b, after join_cluster. For a test to source.

have_slurm() {
	have_program munged slurmctld slurmd srun
	head -c 128 /dev/urandom >"$WORK/munge.key"
}

# In each guest.
start_slurm() {
	mkdir -p /etc/slurm /run/munge /run/slurm/{state,spool}
	cat >/etc/slurm/slurm.conf <<-END
		ClusterName=guests
		SlurmctldHost=a
		SlurmUser=root
		StateSaveLocation=/run/slurm/state
		SlurmdSpoolDir=/run/slurm/spool
		ProctrackType=proctrack/linuxproc
		TaskPlugin=task/none
		MailProg=/bin/true
		MessageTimeout=60
		SlurmdParameters=config_overrides
		NodeName=a,b CPUs=8
		PartitionName=all Nodes=a,b Default=YES State=UP
	END
	# No cgroup is used, but slurmd fails unless it finds one or is told of one.
	echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf
	install -m 600 "$WORK/munge.key" /run/munge.key
	munged --force --key-file /run/munge.key --log-file /run/munge.log --seed-file /run/munge.seed
	[[ $GUEST != a ]] || slurmctld -D &>"$WORK/slurmctld.log" &
	slurmd -D &>"$WORK/slurmd-$GUEST.log" &
	wait_until 200 nodes_are_idle
}

nodes_are_idle() {
	[[ $(sinfo --noheader --format='%D %T' 2>&1) == '2 idle' ]]
}
