/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The management MADs that cmstorm itself sends. Each returns false if the fabric broke. */
#ifndef CMSTORM_QUERY_H
#define CMSTORM_QUERY_H

#include <cmstorm/protocol.h>

#include "engine/fabric/ibsim.h"

/* Reads @count blocks of a switch's linear forwarding table, each of LFT_BLOCK ports. */
bool query_forwarding(struct ibsim *sim, const struct node *node, unsigned int first,
		      unsigned int count, uint8_t *ports, GError **error);

/* Finds out whether a port is in the state Active. */
bool query_port_active(struct ibsim *sim, const struct node *node, unsigned int port, bool *active,
		       GError **error);

/* Asks the SA, which runs on @sm and has @sm_lid, for one reversible path, as rdma_cm does. */
bool query_path(struct ibsim *sim, const struct node *sm, uint16_t sm_lid, const struct node *from,
		const struct node *to, struct storm_path *path, GError **error);

#endif /* CMSTORM_QUERY_H */
