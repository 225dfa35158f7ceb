/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The listeners and connections of the live host. */
#ifndef HOST_IDS_H
#define HOST_IDS_H

#include "model/host.h"

/* ids.c */
bool ids_read(struct cm_host *host, bool all, GError **error);
void ids_read_stuck(struct cm_host *host);

/* resources.c */
bool resources_read(struct cm_host *host, GHashTable *indexes, GError **error);
enum cm_id_state resources_qp_state(GHashTable *indexes, const struct cm_id *id);

/* view.c */
bool view_read(struct cm_host *host);

/* process.c */
GHashTable *processes_new(void);
const struct process *processes_find(GHashTable *processes, int thread, const char *comm);

#endif
