/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* All that OpenSM has decided for a fabric, in one block that later runs find in the cache. */
#ifndef CMSTORM_FABRIC_ROUTES_H
#define CMSTORM_FABRIC_ROUTES_H

#include <cmstorm/protocol.h>

#include "topology/cabling.h"

/**
 * struct routes - the block, in which the forwarding tables follow @lids
 * @checksum: of the rest, in the cache
 * @engine: the routing engine that made them
 * @paths: from hosts 0 and 1 to host 0
 * @n_nodes: switches and hosts
 * @n_switches: switches
 * @n_blocks: of each forwarding table
 * @lids: of each switch and host, by index
 */
struct routes {
	char checksum[64];
	char engine[32];
	struct storm_path paths[2];
	uint32_t n_nodes;
	uint32_t n_switches;
	uint32_t n_blocks;
	uint16_t lids[];
};

/* The forwarding table of the switch with an index: a port for each LID. */
static inline uint8_t *routes_table(struct routes *routes, size_t index)
{
	return (uint8_t *)(routes->lids + routes->n_nodes) + index * routes->n_blocks * LFT_BLOCK;
}

/* An empty block, for g_free(). */
struct routes *routes_new(const struct topology *topology);

/* A name for all that routes depend on, for g_free(). NULL, with @error set, on failure. */
char *routes_key(const struct topology *topology, const char *routing, GError **error);

/* Replaces an empty block by the one in the cache. False if that has none, or a damaged one. */
bool routes_load(const char *key, struct routes **routes);

/* The cache only saves time, so this cannot fail. The blocks that were used longest ago may go. */
void routes_store(const char *key, struct routes *routes);

#endif /* CMSTORM_FABRIC_ROUTES_H */
