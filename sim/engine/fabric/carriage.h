/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The two ways to move MADs between hosts. They must deliver alike. */
#ifndef CMSTORM_CARRIAGE_H
#define CMSTORM_CARRIAGE_H

#include "engine/fabric/fabric.h"
#include "engine/fabric/ibsim.h"
#include "engine/fabric/routes.h"

/**
 * struct subnet - what the carriages know of a running fabric
 * @topology: its cabling
 * @sim: its ibsim; NULL if there are @routes
 * @routes: all of its forwarding tables, or NULL
 * @hosts: each host's node, by LID; NULL for other LIDs
 * @n_lids: the length of @hosts
 * @inactive: for each cable, whether it is out, or in but not yet brought up by OpenSM
 * @tables: for each switch, NULL or the blocks of its forwarding table that have been read
 */
struct subnet {
	const struct topology *topology;
	struct ibsim *sim;
	struct routes *routes;
	const struct node **hosts;
	unsigned int n_lids;
	bool *inactive;
	struct forwarding **tables;
};

/* As fabric_carry(): every MAD crosses ibsim. */
bool carry_through_ibsim(struct subnet *subnet, struct fabric_packet *packets, unsigned int count,
			 GError **error);

/* As fabric_carry(): MADs follow the tables that OpenSM wrote into ibsim's switches. */
bool carry_by_tables(struct subnet *subnet, struct fabric_packet *packets, unsigned int count,
		     GError **error);

/* Drops what has been read of the tables, once OpenSM may have changed them. */
void forget_tables(struct subnet *subnet);

/**
 * subnet_addressee - the host that a packet is for
 * @subnet: the fabric
 * @packet: the packet
 *
 * A port that is not Active sends nothing but to itself. ibsim overlooks that.
 *
 * Return: its node, or NULL if no host has the LID or the packet cannot leave.
 */
static inline const struct node *subnet_addressee(const struct subnet *subnet,
						  const struct fabric_packet *packet)
{
	const struct node *from = topology_host(subnet->topology, packet->from);
	const struct node *to = packet->dlid < subnet->n_lids ? subnet->hosts[packet->dlid] : NULL;

	return to == from || !subnet->inactive[host_port(from)->cable] ? to : NULL;
}

#endif /* CMSTORM_CARRIAGE_H */
