/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The processes that have IDs of the CM. */
#ifndef HOST_PROCESS_H
#define HOST_PROCESS_H

#include "model/ids.h"

GHashTable *processes_new(void);
const struct process *processes_find(GHashTable *processes, int thread, const char *comm);

#endif
