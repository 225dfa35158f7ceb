// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Builds a topology, in an order that does not depend on the order of a dump's lines. */
#include "topology/cabling.h"

#include <string.h>

/* An EUI-64 with the bit for "locally administered", so it is no vendor's. */
#define MADE_UP_GUIDS 0x0200000000000000ULL

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

enum role {
	ROLE_SWITCH,
	ROLE_HOST,
	ROLE_OTHER,
};

static void free_node(void *data)
{
	struct node *node = data;

	g_free(node->description);
	g_free(node->ports);
	g_free(node);
}

struct topology *topology_new(void)
{
	struct topology *topology = g_new0(struct topology, 1);

	topology->nodes = g_ptr_array_new_with_free_func(free_node);
	topology->cables = g_array_new(false, false, sizeof(struct cable));
	return topology;
}

void topology_free(struct topology *topology)
{
	if (!topology)
		return;
	g_ptr_array_unref(topology->nodes);
	g_array_unref(topology->cables);
	g_free(topology);
}

struct node *topology_add_node(struct topology *topology, enum node_type type,
			       unsigned int n_ports, char *description)
{
	struct node *node = g_new0(struct node, 1);

	node->type = type;
	node->description = description;
	node->n_ports = n_ports;
	node->ports = g_new0(struct port, n_ports + 1);
	g_ptr_array_add(topology->nodes, node);
	return node;
}

void node_grow(struct node *node, unsigned int n_ports)
{
	if (n_ports <= node->n_ports)
		return;
	node->ports = g_renew(struct port, node->ports, n_ports + 1);
	memset(&node->ports[node->n_ports + 1], 0, (n_ports - node->n_ports) * sizeof(struct port));
	node->n_ports = n_ports;
}

unsigned int node_first_port(const struct node *node)
{
	for (unsigned int port = 1; port <= node->n_ports; port++)
		if (node->ports[port].peer)
			return port;
	return 0;
}

/* A switch with SHARP shows its reduction engine as an adapter of this name. */
static enum role role_of(const struct node *node)
{
	if (node->type == NODE_SWITCH)
		return ROLE_SWITCH;
	if (node->type == NODE_ADAPTER && node_first_port(node) &&
	    !strcasestr(node->description, "Aggregation Node"))
		return ROLE_HOST;
	return ROLE_OTHER;
}

/* Runs of digits compare as numbers of any length. strverscmp() puts "010" before "9". */
static int compare_descriptions(const char *a, const char *b)
{
	while (*a || *b) {
		size_t a_digits, b_digits;
		int order;

		if (!g_ascii_isdigit(*a) || !g_ascii_isdigit(*b)) {
			if (*a != *b)
				return COMPARE((unsigned char)*a, (unsigned char)*b);
			a++;
			b++;
			continue;
		}
		a += strspn(a, "0");
		b += strspn(b, "0");
		a_digits = strspn(a, "0123456789");
		b_digits = strspn(b, "0123456789");
		order = COMPARE(a_digits, b_digits) ?: memcmp(a, b, a_digits);
		if (order)
			return order;
		a += a_digits;
		b += b_digits;
	}
	return 0;
}

/* While they are sorted, the nodes hold their role in place of their index. */
static int compare_nodes(const void *left, const void *right)
{
	const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;

	if (a->index != b->index)
		return COMPARE(a->index, b->index);
	return compare_descriptions(a->description, b->description) ?: COMPARE(a->guid, b->guid);
}

static void order_nodes(struct topology *topology)
{
	for (unsigned int i = 0; i < topology->nodes->len; i++) {
		struct node *node = topology_node(topology, i);

		node->index = role_of(node);
		topology->n_switches += node->index == ROLE_SWITCH;
		topology->n_hosts += node->index == ROLE_HOST;
	}
	g_ptr_array_sort(topology->nodes, compare_nodes);
	for (unsigned int i = 0; i < topology->nodes->len; i++)
		topology_node(topology, i)->index = i;
}

static void number_cables(struct topology *topology, struct node *node)
{
	for (unsigned int number = 1; number <= node->n_ports; number++) {
		const struct cable cable = { node, number };
		struct port *port = &node->ports[number];

		if (!port->peer)
			continue;
		topology->n_lids += node->type != NODE_SWITCH;
		if (port->peer->index < node->index ||
		    (port->peer == node && port->peer_port < number))
			continue;
		port->cable = topology->cables->len;
		port->peer->ports[port->peer_port].cable = port->cable;
		g_array_append_val(topology->cables, cable);
	}
}

/* The CM tells hosts apart by their GUIDs, and a hand-written file may lack or repeat them. */
static void claim_guid(GHashTable *taken, uint64_t *guid, uint64_t spare)
{
	while (!*guid || g_hash_table_contains(taken, guid))
		*guid = spare++;
	g_hash_table_add(taken, guid);
}

static void complete_guids(const struct topology *topology)
{
	g_autoptr(GHashTable) nodes = g_hash_table_new(g_int64_hash, g_int64_equal);
	g_autoptr(GHashTable) ports = g_hash_table_new(g_int64_hash, g_int64_equal);

	for (unsigned int i = 0; i < topology->n_hosts; i++) {
		struct node *host = topology_host(topology, i);
		uint64_t spare = MADE_UP_GUIDS + ((i + 1ULL) << 8);

		claim_guid(nodes, &host->guid, spare);
		claim_guid(ports, &host_port(host)->guid, spare + 1);
	}
}

static void number_all_cables(struct topology *topology)
{
	g_array_set_size(topology->cables, 0);
	topology->n_lids = topology->n_switches;
	for (unsigned int i = 0; i < topology->nodes->len; i++)
		number_cables(topology, topology_node(topology, i));
}

void topology_finish(struct topology *topology)
{
	order_nodes(topology);
	number_all_cables(topology);
	complete_guids(topology);
}

void topology_renumber(struct topology *topology, struct node *const *hosts)
{
	for (unsigned int i = 0; i < topology->n_hosts; i++) {
		hosts[i]->index = topology->n_switches + i;
		topology->nodes->pdata[hosts[i]->index] = hosts[i];
	}
	number_all_cables(topology);
}

static unsigned int find_part(unsigned int *parts, unsigned int index)
{
	while (parts[index] != index) {
		parts[index] = parts[parts[index]];
		index = parts[index];
	}
	return index;
}

static bool carries(const struct topology *topology, const struct node *node, unsigned int port)
{
	if (node->type == NODE_SWITCH)
		return true;
	return node->index < topology->n_switches + topology->n_hosts &&
	       port == node_first_port(node);
}

unsigned int *topology_parts(const struct topology *topology, const bool *pulled)
{
	unsigned int count = topology->n_switches + topology->n_hosts;
	unsigned int *parts = g_new(unsigned int, count + 1);

	for (unsigned int i = 0; i < count; i++)
		parts[i] = i;
	for (unsigned int i = 0; i < topology->cables->len; i++) {
		const struct cable *cable = topology_cable(topology, i);
		const struct port *port = &cable->node->ports[cable->port];
		unsigned int a, b;

		if ((pulled && pulled[i]) || !carries(topology, cable->node, cable->port) ||
		    !carries(topology, port->peer, port->peer_port))
			continue;
		a = find_part(parts, cable->node->index);
		b = find_part(parts, port->peer->index);
		parts[MAX(a, b)] = MIN(a, b);
	}
	for (unsigned int i = 0; i < count; i++)
		parts[i] = find_part(parts, i);
	return parts;
}
