// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The smallest non-blocking fat tree for a number of hosts. A switch below the
 * top has half of its ports for the level below, then half for the level above.
 * OpenSM's ftree engine takes a tree only if all switches of a level are cabled
 * alike, but for the number of hosts on a leaf, which must not be 0.
 */
#include "base/error.h"
#include "topology/cabling.h"

/* Three levels of the first hold 11,664 hosts; the last outgrows a subnet's LIDs. */
static const unsigned int switch_sizes[] = { 36, 40, 48, 64 };

/**
 * struct shape - how many switches a tree has
 * @ports: of each switch
 * @pods: groups of leaves that share their spines
 * @leaves: in each pod
 * @spines: in each pod
 * @cores: above the spines that have the same place in their pods
 */
struct shape {
	unsigned int ports;
	unsigned int pods;
	unsigned int leaves;
	unsigned int spines;
	unsigned int cores;
};

static unsigned int divide_up(unsigned int a, unsigned int b)
{
	return a / b + !!(a % b);
}

/* The fewest top switches that take an equal share of the uplinks of each of @below switches. */
static unsigned int top_switches(unsigned int ports, unsigned int below)
{
	unsigned int uplinks = ports / 2, count = 1;

	while (count < uplinks && (uplinks % count || below * (uplinks / count) > ports))
		count++;
	return count;
}

static struct shape shape_for(unsigned int hosts)
{
	struct shape shape = { .ports = switch_sizes[0], .pods = 1, .leaves = 1 };
	unsigned int half;

	if (hosts <= shape.ports)
		return shape;
	for (size_t i = 1; i < G_N_ELEMENTS(switch_sizes); i++)
		if (hosts > shape.ports * shape.ports * shape.ports / 4)
			shape.ports = switch_sizes[i];
	half = shape.ports / 2;
	shape.leaves = divide_up(hosts, half);
	if (shape.leaves <= shape.ports) {
		shape.spines = top_switches(shape.ports, shape.leaves);
		return shape;
	}
	shape.pods = divide_up(shape.leaves, half);
	shape.leaves = divide_up(shape.leaves, shape.pods);
	shape.spines = half;
	shape.cores = top_switches(shape.ports, shape.pods);
	return shape;
}

static struct node **add_level(struct topology *topology, enum node_type type, const char *name,
			       unsigned int count, unsigned int ports)
{
	struct node **level = g_new(struct node *, count + 1);

	for (unsigned int i = 0; i < count; i++)
		level[i] = topology_add_node(topology, type, ports,
					     g_strdup_printf("%s%u", name, i));
	return level;
}

static void plug(struct node *a, unsigned int a_port, struct node *b, unsigned int b_port)
{
	a->ports[a_port] = (struct port){ .peer = b, .peer_port = b_port };
	b->ports[b_port] = (struct port){ .peer = a, .peer_port = a_port };
}

/* Spreads the uplinks of @lower over @n_uppers switches, under which it is number @place. */
static void plug_uplinks(struct node *lower, unsigned int place, struct node **uppers,
			 unsigned int n_uppers)
{
	unsigned int half = lower->n_ports / 2;

	for (unsigned int i = 0; n_uppers && i < half; i++) {
		unsigned int share = half / n_uppers;

		plug(lower, half + i + 1, uppers[i / share], place * share + i % share + 1);
	}
}

static void build(struct topology *topology, const struct shape *shape, unsigned int n_hosts)
{
	unsigned int n_leaves = shape->pods * shape->leaves, n_spines = shape->pods * shape->spines;
	unsigned int per_leaf = n_spines ? shape->ports / 2 : shape->ports, host = 0;
	g_autofree struct node **hosts = add_level(topology, NODE_ADAPTER, "node", n_hosts, 1);
	g_autofree struct node **leaves =
		add_level(topology, NODE_SWITCH, "leaf", n_leaves, shape->ports);
	g_autofree struct node **spines =
		add_level(topology, NODE_SWITCH, "spine", n_spines, shape->ports);
	g_autofree struct node **cores =
		add_level(topology, NODE_SWITCH, "top", shape->spines * shape->cores, shape->ports);

	for (unsigned int i = 0; i < n_leaves; i++) {
		unsigned int count = MIN(per_leaf, n_hosts - host - (n_leaves - 1 - i));
		unsigned int first_spine = i / shape->leaves * shape->spines;

		for (unsigned int port = 1; port <= count; port++)
			plug(hosts[host++], 1, leaves[i], port);
		plug_uplinks(leaves[i], i % shape->leaves, &spines[first_spine], shape->spines);
	}
	for (unsigned int i = 0; i < n_spines; i++) {
		unsigned int first_core = i % shape->spines * shape->cores;

		plug_uplinks(spines[i], i / shape->spines, &cores[first_core], shape->cores);
	}
}

struct topology *topology_fat_tree(unsigned int hosts, GError **error)
{
	struct shape shape = shape_for(hosts);
	unsigned long long switches =
		(unsigned long long)shape.pods * (shape.leaves + shape.spines);
	struct topology *topology;

	switches += (unsigned long long)shape.spines * shape.cores;
	if (!hosts) {
		error_refuse(error, "a fat tree needs a host");
		return NULL;
	}
	if (hosts + switches > UNICAST_LIDS) {
		error_refuse(error,
			     "%u hosts and their %llu switches need %llu LIDs, but a subnet has %u",
			     hosts, switches, hosts + switches, UNICAST_LIDS);
		return NULL;
	}
	topology = topology_new();
	build(topology, &shape, hosts);
	topology_finish(topology);
	return topology;
}
