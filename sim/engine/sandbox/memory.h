/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* How much memory this process and its children can have. */
#ifndef CMSTORM_MEMORY_H
#define CMSTORM_MEMORY_H

#include <stdint.h>

#define MIB (1ULL << 20)

/* Bytes: the machine's memory, or a control group's limit (Slurm's, a container's) if less. */
uint64_t memory_limit(void);

/**
 * memory_cgroup_limit - the least limit on a process's control group and on those above it
 * @membership: the text of /proc/PID/cgroup
 * @mount: where the groups are mounted, usually /sys/fs/cgroup
 *
 * Return: bytes, or UINT64_MAX if there is none.
 */
uint64_t memory_cgroup_limit(const char *membership, const char *mount);

#endif /* CMSTORM_MEMORY_H */
