/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The two ways to move MADs between hosts. They must deliver alike. */
#ifndef CMSTORM_CARRIAGE_H
#define CMSTORM_CARRIAGE_H

#include "engine/fabric/fabric.h"
#include "engine/fabric/opensm.h"
#include "engine/fabric/routes.h"

/**
 * struct fabric - a routed fabric
 * @topology: its cabling
 * @carriage: how its MADs travel
 * @routing: the engine that was asked for
 * @sim: its ibsim; NULL once all of @routes is known, and cannot change
 * @sm: OpenSM, while there is @sim
 * @sm_node: where that runs
 * @routes: the LIDs, and the forwarding tables
 * @known: while there is @sim, whether each block of each table has been read into @routes
 * @hosts: each host's node, by LID; NULL for other LIDs
 * @pulled: for each cable, whether it is out
 * @inactive: for each cable, whether it is out, or in but not yet brought up by OpenSM
 */
struct fabric {
	const struct topology *topology;
	enum fabric_carriage carriage;
	const char *routing;
	struct ibsim *sim;
	struct opensm *sm;
	const struct node *sm_node;
	struct routes *routes;
	bool *known;
	const struct node *hosts[UINT16_MAX + 1];
	bool *pulled;
	bool *inactive;
};

/* As fabric_carry(): every MAD crosses ibsim. */
bool carry_through_ibsim(struct fabric *fabric, struct fabric_packet *packets, unsigned int count,
			 GError **error);

/* As fabric_carry(): MADs follow the tables that OpenSM wrote into ibsim's switches. */
bool carry_by_tables(struct fabric *fabric, struct fabric_packet *packets, unsigned int count,
		     GError **error);

/**
 * fabric_addressee - the host that a packet is for
 * @fabric: the fabric
 * @packet: the packet
 *
 * A port that is not Active sends nothing but to itself. ibsim overlooks that.
 *
 * Return: its node, or NULL if no host has the LID or the packet cannot leave.
 */
static inline const struct node *fabric_addressee(const struct fabric *fabric,
						  const struct fabric_packet *packet)
{
	const struct node *from = topology_host(fabric->topology, packet->from);
	const struct node *to = fabric->hosts[packet->dlid];

	return to == from || !fabric->inactive[host_port(from)->cable] ? to : NULL;
}

#endif /* CMSTORM_CARRIAGE_H */
