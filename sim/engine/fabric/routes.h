/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* All that OpenSM has decided for a fabric, in one block that later runs find in the cache. */
#ifndef CMSTORM_FABRIC_ROUTES_H
#define CMSTORM_FABRIC_ROUTES_H

#include "engine/fabric/cache.h"
#include "engine/fabric/fabric.h"
#include "topology/cabling.h"

/**
 * struct routes - the block's start. Its arrays follow, in the order of the functions below.
 * @head: the cache's
 * @engine: the routing engine that made them
 * @paths: from hosts 0 and 1 to host 0
 * @n_nodes: switches and hosts
 * @n_hosts: hosts
 * @n_blocks: of each forwarding table
 */
struct routes {
	char head[CACHE_HEAD];
	char engine[32];
	struct storm_path paths[2];
	uint32_t n_nodes;
	uint32_t n_hosts;
	uint32_t n_blocks;
};

/* The LID of each switch and host, by index. */
static inline uint16_t *routes_lids(struct routes *routes)
{
	return (uint16_t *)(routes + 1);
}

/* The forwarding table of the switch with an index: a port for each LID. */
static inline uint8_t *routes_table(struct routes *routes, size_t index)
{
	return (uint8_t *)(routes_lids(routes) + routes->n_nodes) +
	       index * routes->n_blocks * LFT_BLOCK;
}

/* An empty block, for g_free(). */
struct routes *routes_new(const struct topology *topology, unsigned int n_lids);

/* A name for all that routes depend on, for g_free(). NULL, with @error set, on failure. */
char *routes_key(const struct topology *topology, const char *routing, GError **error);

/* The block in the cache, for g_free(), or NULL. */
struct routes *routes_load(const char *key);

void routes_store(const char *key, struct routes *routes);

#endif /* CMSTORM_FABRIC_ROUTES_H */
