/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What a topology is made of, for the files of this stage alone. */
#ifndef CMSTORM_CABLING_H
#define CMSTORM_CABLING_H

#include <stdint.h>

#include "base/table.h"
#include "topology/topology.h"

#define UNICAST_LIDS 0xbfffU
#define MAX_PORT 254U
#define MAX_LMC 7U
#define LFT_BLOCK 64U /* LIDs in a block of a forwarding table */

enum node_type {
	NODE_SWITCH,
	NODE_ADAPTER,
	NODE_ROUTER,
};

/**
 * struct port - one port of a node
 * @peer: the node at the other end of its cable, or NULL
 * @guid: an adapter's port GUID
 * @cable: the cable's number, once the topology is finished
 * @line: where a dump lists it, or 0
 * @lid: an adapter's first LID in the dump, or 0
 * @lmc: it has 2 to this power of them
 * @peer_port: the port at the other end
 */
struct port {
	struct node *peer;
	uint64_t guid;
	unsigned int cable;
	unsigned int line;
	uint16_t lid;
	uint8_t lmc;
	uint8_t peer_port;
};

/**
 * struct node - a switch, channel adapter or router
 * @description: valid UTF-8
 * @guid: its node GUID; 0 if none is known, until the topology is finished
 * @ports: indexed by port number, so one longer than @n_ports
 * @n_ports: its highest port
 * @index: its place in the topology's nodes, once that is finished
 * @line: where a dump lists it, or 0
 * @type: what it is
 */
struct node {
	char *description;
	uint64_t guid;
	struct port *ports;
	unsigned int n_ports;
	unsigned int index;
	unsigned int line;
	enum node_type type;
};

/**
 * struct cable - a cable, by the end that comes first among the nodes
 * @node: that end's node
 * @port: and its port
 */
struct cable {
	const struct node *node;
	unsigned int port;
};

/**
 * struct topology - a fabric's cabling
 * @nodes: struct node *. Once finished: the switches, the hosts, then the rest, each in order.
 * @cables: struct cable
 * @n_switches: how many of @nodes are switches
 * @n_hosts: and how many are hosts
 * @n_lids: LIDs that the subnet needs
 * @inactive_line: the first line of its dump with a port that has no LID, and is left out; or 0
 */
struct topology {
	GPtrArray *nodes;
	GArray *cables;
	unsigned int n_switches;
	unsigned int n_hosts;
	unsigned int n_lids;
	unsigned int inactive_line;
};

/* Makes a topology without nodes. */
struct topology *topology_new(void);

/* Adds a node without cables, and takes over @description. */
struct node *topology_add_node(struct topology *topology, enum node_type type,
			       unsigned int n_ports, char *description);

/* Gives a node more ports, if it has fewer than @n_ports. */
void node_grow(struct node *node, unsigned int n_ports);

/* Orders the nodes and numbers the cables. Each cable must be entered at both of its ends. */
void topology_finish(struct topology *topology);

/* Puts a finished topology's hosts in another order. */
void topology_renumber(struct topology *topology, struct node *const *hosts);

/* A node's lowest cabled port, or 0 if it has none. */
unsigned int node_first_port(const struct node *node);

/**
 * topology_parts - find out which hosts can reach each other
 * @topology: a finished topology
 * @pulled: for each cable, whether it is out; NULL if all are in
 *
 * Only switches forward, and a host has only its lowest cabled port.
 *
 * Return: for each switch and host, by index, the lowest index in its part; for g_free().
 */
unsigned int *topology_parts(const struct topology *topology, const bool *pulled);

static inline struct node *topology_node(const struct topology *topology, unsigned int index)
{
	return g_ptr_array_index(topology->nodes, index);
}

static inline struct node *topology_host(const struct topology *topology, unsigned int host)
{
	return topology_node(topology, topology->n_switches + host);
}

static inline const struct cable *topology_cable(const struct topology *topology,
						 unsigned int number)
{
	return &g_array_index(topology->cables, struct cable, number);
}

/* A GUID as dumps and scenarios have it. */
static inline struct figure guid_name(uint64_t guid)
{
	struct figure name;

	g_snprintf(name.text, sizeof(name.text), "0x%016" G_GINT64_MODIFIER "x", (guint64)guid);
	return name;
}

/* The port that a host uses. */
static inline struct port *host_port(const struct node *host)
{
	return &host->ports[node_first_port(host)];
}

#endif /* CMSTORM_CABLING_H */
