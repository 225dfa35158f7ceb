/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The cores that this process and its children may run on. */
#ifndef CMSTORM_SANDBOX_CORES_H
#define CMSTORM_SANDBOX_CORES_H

#define ANY_CORE (-1)

/* How many: Slurm or taskset can leave it fewer than the machine has. */
unsigned int usable_cores(void);

/* The one on which this process has fewest claims, or ANY_CORE; for core_release(). */
int core_claim(void);
void core_release(int core);

/* Keeps a process, and the children that it starts from now on, on @core. */
void core_bind(int pid, int core);

#endif /* CMSTORM_SANDBOX_CORES_H */
