/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef CMSTORM_SANDBOX_CORES_H
#define CMSTORM_SANDBOX_CORES_H

#include <glib.h>
#include <sched.h>

/* The cores that this process may run on: Slurm or taskset can leave it fewer than there are. */
static inline unsigned int usable_cores(void)
{
	cpu_set_t cores;

	return sched_getaffinity(0, sizeof(cores), &cores) ? g_get_num_processors() :
							     (unsigned int)CPU_COUNT(&cores);
}

#endif /* CMSTORM_SANDBOX_CORES_H */
