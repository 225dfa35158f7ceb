// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "engine/sandbox/cores.h"

#include <glib.h>
#include <sched.h>

/* How many claims this process has on each. */
static unsigned int claims[CPU_SETSIZE];

unsigned int usable_cores(void)
{
	cpu_set_t cores;

	return sched_getaffinity(0, sizeof(cores), &cores) ? g_get_num_processors() :
							     (unsigned int)CPU_COUNT(&cores);
}

/* The search begins at our own, which the scheduler has found free of other programs. */
int core_claim(void)
{
	int own = sched_getcpu(), best = own;
	cpu_set_t cores;

	if (own < 0 || sched_getaffinity(0, sizeof(cores), &cores))
		return ANY_CORE;
	for (int core = 0; core < CPU_SETSIZE; core++)
		if (CPU_ISSET(core, &cores) && claims[core] < claims[best])
			best = core;
	claims[best]++;
	return best;
}

void core_release(int core)
{
	if (core != ANY_CORE)
		claims[core]--;
}

/* Failing costs only time. */
void core_bind(int pid, int core)
{
	cpu_set_t cores;

	CPU_ZERO(&cores);
	if (core == ANY_CORE)
		sched_getaffinity(0, sizeof(cores), &cores);
	else
		CPU_SET(core, &cores);
	sched_setaffinity(pid, sizeof(cores), &cores);
}
