/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A private OpenSM on a private ibsim. It sweeps only when told, so routes never move unseen. */
#ifndef CMSTORM_OPENSM_H
#define CMSTORM_OPENSM_H

#include <stdio.h>

#include "engine/fabric/ibsim.h"

/**
 * struct opensm - a running OpenSM
 * @daemon: its process
 * @log: its log, read as far as its last sweep
 * @routing_used: the engine that made the last routes, interned; NULL if there is no switch
 */
struct opensm {
	struct daemon daemon;
	FILE *log;
	const char *routing_used;
};

/* The text of its configuration file, for g_free(). */
char *opensm_config(const char *routing);

/**
 * opensm_start - start OpenSM and wait for SUBNET UP
 * @sim: the ibsim that it manages, on which no other OpenSM runs
 * @node: the switch or adapter that it runs on
 * @routing: its routing engine
 * @error: set on failure
 *
 * Ports that have a LID keep it.
 *
 * Return: OpenSM, or NULL.
 */
struct opensm *opensm_start(struct ibsim *sim, const struct node *node, const char *routing,
			    GError **error);

/* Ends it. @sm may be NULL. */
void opensm_stop(struct opensm *sm);

/* Has it discover and route the subnet again, and waits for SUBNET UP. */
bool opensm_sweep(struct opensm *sm, GError **error);

/* Fills in the LID that it gave each switch and host, by the node's index. */
bool opensm_read_lids(const struct opensm *sm, const struct topology *topology, uint16_t *lids,
		      GError **error);

#endif /* CMSTORM_OPENSM_H */
