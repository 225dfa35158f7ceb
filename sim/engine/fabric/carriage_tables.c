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

/* One block of a forwarding table. */
struct forwarding {
	uint8_t ports[LFT_BLOCK];
	bool read;
};

/* Returns the port that a switch sends a LID to, or -1 with @error set. */
static int look_up(struct subnet *subnet, const struct node *node, uint16_t lid, GError **error)
{
	struct forwarding **table = &subnet->tables[node->index];
	struct forwarding *block;

	if (subnet->routes)
		return routes_table(subnet->routes, node->index)[lid];
	if (!*table)
		*table = g_new0(struct forwarding, subnet->n_lids / LFT_BLOCK + 1);
	block = &(*table)[lid / LFT_BLOCK];
	if (!block->read &&
	    !query_forwarding(subnet->sim, node, lid / LFT_BLOCK, 1, block->ports, error))
		return -1;
	block->read = true;
	return block->ports[lid % LFT_BLOCK];
}

static bool walk(struct subnet *subnet, struct fabric_packet *packet, GError **error)
{
	const struct node *from = topology_host(subnet->topology, packet->from);
	const struct node *to = subnet_addressee(subnet, packet);
	const struct port *out = host_port(from);

	packet->to = -1;
	if (!to)
		return true;
	for (int hops = 0; to != from && out->peer->type == NODE_SWITCH; hops++) {
		const struct node *node = out->peer;
		int port = look_up(subnet, node, packet->dlid, error);

		if (port < 0)
			return false;
		if (hops == MAX_SWITCH_HOPS || (unsigned int)port > node->n_ports)
			return true;
		out = &node->ports[port];
		if (!out->peer || subnet->inactive[out->cable])
			return true;
	}
	if (to == from || out->cable == host_port(to)->cable)
		packet->to = to->index - subnet->topology->n_switches;
	return true;
}

bool carry_by_tables(struct subnet *subnet, struct fabric_packet *packets, unsigned int count,
		     GError **error)
{
	for (unsigned int i = 0; i < count; i++)
		if (!walk(subnet, &packets[i], error))
			return false;
	return true;
}

void forget_tables(struct subnet *subnet)
{
	for (unsigned int i = 0; i < subnet->topology->n_switches; i++)
		g_clear_pointer(&subnet->tables[i], g_free);
}
