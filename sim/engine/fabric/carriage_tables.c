// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Walks the switches' forwarding tables, hop by hop as ibsim does. Where
 * they can change, a block of a table is read from ibsim when a MAD first needs
 * it: a large fabric has hundreds of thousands, and most storms use few of them.
 */
#include "engine/fabric/carriage.h"
#include "engine/fabric/query.h"

/* ibsim gives up on a packet after this many switches. */
#define MAX_SWITCH_HOPS 16

/* Returns the port that a switch sends a LID to, or -1 with @error set. */
static int look_up(struct fabric *fabric, const struct node *node, uint16_t lid, GError **error)
{
	uint8_t *table = routes_table(fabric->routes, node->index);
	size_t block = lid / LFT_BLOCK;
	bool *known = &fabric->known[(size_t)node->index * fabric->routes->n_blocks + block];

	if (fabric->sim && !*known) {
		if (!query_forwarding(fabric->sim, node, block, 1, table + block * LFT_BLOCK, error))
			return -1;
		*known = true;
	}
	return table[lid];
}

static bool walk(struct fabric *fabric, struct fabric_packet *packet, GError **error)
{
	const struct node *from = topology_host(fabric->topology, packet->from);
	const struct node *to = fabric_addressee(fabric, packet);
	const struct port *out = host_port(from);

	packet->to = -1;
	if (!to)
		return true;
	for (int hops = 0; to != from && out->peer->type == NODE_SWITCH; hops++) {
		const struct node *node = out->peer;
		int port = look_up(fabric, node, packet->dlid, error);

		if (port < 0)
			return false;
		if (hops == MAX_SWITCH_HOPS || (unsigned int)port > node->n_ports)
			return true;
		out = &node->ports[port];
		if (!out->peer || fabric->inactive[out->cable])
			return true;
	}
	if (to == from || out->cable == host_port(to)->cable)
		packet->to = to->index - fabric->topology->n_switches;
	return true;
}

bool carry_by_tables(struct fabric *fabric, struct fabric_packet *packets, unsigned int count,
		     GError **error)
{
	for (unsigned int i = 0; i < count; i++)
		if (!walk(fabric, &packets[i], error))
			return false;
	return true;
}
