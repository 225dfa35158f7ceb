/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The management MADs that cmstorm itself sends. Each returns false if the fabric broke. */
#ifndef CMSTORM_QUERY_H
#define CMSTORM_QUERY_H

#include "engine/fabric/fabric.h"
#include "engine/fabric/ibsim.h"

/* Reads @count blocks of a switch's linear forwarding table, each of LFT_BLOCK ports. */
bool query_forwarding(struct ibsim *sim, const struct node *node, unsigned int first,
		      unsigned int count, uint8_t *ports, GError **error);

/* Finds out whether a port is in the state Active. */
bool query_port_active(struct ibsim *sim, const struct node *node, unsigned int port, bool *active,
		       GError **error);

/**
 * struct path_query - questions to the SA
 * @sm: the node that OpenSM runs on
 * @sm_lid: its LID
 * @topology: the fabric
 * @first: the host at which the first path starts
 * @count: how many paths there are, from hosts in a row
 * @to: the host at which all end
 */
struct path_query {
	const struct node *sm;
	uint16_t sm_lid;
	const struct topology *topology;
	unsigned int first;
	unsigned int count;
	unsigned int to;
};

/* Asks for one reversible path from each start, as rdma_cm does. */
bool query_paths(struct ibsim *sim, const struct path_query *query, struct fabric_path *paths,
		 GError **error);

#endif /* CMSTORM_QUERY_H */
