// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * OpenSM runs on a switch, as on a managed one, so that no host's cable cuts it
 * off. When pulled cables split the fabric and leave it in a part with fewer
 * hosts than another, it is started anew in that one, as a standby would take
 * over. The other parts go on with the tables that they had.
 */
#include "engine/fabric/fabric.h"

#include <string.h>

#include "base/error.h"
#include "engine/fabric/carriage.h"
#include "engine/fabric/opensm.h"
#include "engine/fabric/query.h"
#include "engine/progress/progress.h"

#define BASE_BYTES (16 << 20)
#define BYTES_PER_PORT 4096
#define BYTES_PER_ROUTE 40

/**
 * struct fabric - a running fabric
 * @subnet: ibsim, and what the carriages need
 * @carriage: which of them is used
 * @routing: the engine that was asked for
 * @sm: OpenSM
 * @sm_node: where it runs
 * @lids: the LID of each switch and host, by index
 * @pulled: for each cable, whether it is out
 */
struct fabric {
	struct subnet subnet;
	enum fabric_carriage carriage;
	const char *routing;
	struct opensm *sm;
	const struct node *sm_node;
	uint16_t *lids;
	bool *pulled;
};

/* Fitted to the peak memory of ibsim and OpenSM under ftree and minhop, up to 11,664 hosts. */
uint64_t fabric_memory_estimate(const struct topology *topology)
{
	uint64_t switches = topology->n_switches, ports = 0;

	for (unsigned int i = 0; i < topology->nodes->len; i++)
		ports += topology_node(topology, i)->n_ports + 1;
	return BASE_BYTES + ports * BYTES_PER_PORT + switches * topology->n_lids * BYTES_PER_ROUTE;
}

/* The switch of the first host in the part with most hosts, unless OpenSM's is as good. */
static const struct node *place_sm(const struct fabric *fabric)
{
	const struct topology *topology = fabric->subnet.topology;
	g_autofree unsigned int *parts = topology_parts(topology, fabric->pulled);
	g_autofree unsigned int *hosts = g_new0(unsigned int, topology->nodes->len);
	const struct node *best = fabric->sm_node;

	for (unsigned int i = 0; i < topology->n_hosts; i++)
		hosts[parts[topology->n_switches + i]]++;
	for (unsigned int i = 0; i < topology->n_hosts; i++) {
		const struct node *leaf = host_port(topology_host(topology, i))->peer;

		if (leaf->type == NODE_SWITCH &&
		    (!best || hosts[parts[leaf->index]] > hosts[parts[best->index]]))
			best = leaf;
	}
	/* Two hosts can be cabled back to back. */
	return best ?: topology_host(topology, 0);
}

/* On a host without its cable, OpenSM only waits for the port to come up. */
static bool sm_is_cut_off(const struct fabric *fabric)
{
	return fabric->sm_node->type != NODE_SWITCH &&
	       fabric->pulled[host_port(fabric->sm_node)->cable];
}

static bool learn_lids(struct fabric *fabric, GError **error)
{
	g_autoptr(GHashTable) lids = opensm_read_lids(fabric->sm, error);
	const struct topology *topology = fabric->subnet.topology;

	for (unsigned int i = 0; lids && i < topology->n_switches + topology->n_hosts; i++) {
		uint64_t guid = ibsim_port_guid(topology_node(topology, i));

		fabric->lids[i] = GPOINTER_TO_UINT(g_hash_table_lookup(lids, &guid));
	}
	return lids;
}

static bool index_hosts(struct fabric *fabric, GError **error)
{
	struct subnet *subnet = &fabric->subnet;
	const struct topology *topology = subnet->topology;

	for (unsigned int i = 0; i < topology->n_switches + topology->n_hosts; i++)
		subnet->n_lids = MAX(subnet->n_lids, fabric->lids[i] + 1U);
	subnet->hosts = g_new0(const struct node *, subnet->n_lids);
	for (unsigned int i = 0; i < topology->n_hosts; i++) {
		const struct node *host = topology_host(topology, i);
		uint16_t lid = fabric->lids[host->index];

		if (!lid) {
			g_set_error(error, STORM_ERROR, STORM_EXIT_BROKEN,
				    "opensm did not find host %u (\"%s\"); is it more than 63 hops away?",
				    i, host->description);
			return false;
		}
		subnet->hosts[lid] = host;
	}
	return true;
}

static bool start(struct fabric *fabric, GError **error)
{
	struct subnet *subnet = &fabric->subnet;

	if (!subnet->topology->n_hosts) {
		g_set_error(error, STORM_ERROR, STORM_EXIT_INPUT, "the fabric has no host");
		return false;
	}
	if (!g_strv_contains(fabric_routing_engines, fabric->routing)) {
		g_set_error(error, STORM_ERROR, STORM_EXIT_INPUT, "unknown routing engine \"%s\"",
			    fabric->routing);
		return false;
	}
	subnet->sim = ibsim_start(subnet->topology, error);
	if (!subnet->sim)
		return false;
	fabric->sm_node = place_sm(fabric);
	fabric->sm = opensm_start(subnet->sim, fabric->sm_node, fabric->routing, error);
	return fabric->sm && learn_lids(fabric, error) && index_hosts(fabric, error);
}

static struct fabric *fabric_new(const struct topology *topology, const char *routing,
				 enum fabric_carriage carriage)
{
	struct fabric *fabric = g_new0(struct fabric, 1);

	fabric->subnet.topology = topology;
	fabric->subnet.inactive = g_new0(bool, topology->cables->len);
	fabric->subnet.tables = g_new0(struct forwarding *, topology->n_switches);
	fabric->carriage = carriage;
	fabric->routing = g_intern_string(routing);
	fabric->lids = g_new0(uint16_t, topology->nodes->len);
	fabric->pulled = g_new0(bool, topology->cables->len);
	return fabric;
}

struct fabric *fabric_start(const struct topology *topology, const char *routing,
			    enum fabric_carriage carriage, GError **error)
{
	struct fabric *fabric = fabric_new(topology, routing, carriage);

	if (!start(fabric, error))
		g_clear_pointer(&fabric, fabric_stop);
	return fabric;
}

static struct routes *read_routes(struct fabric *fabric, GError **error)
{
	const struct topology *topology = fabric->subnet.topology;
	g_autofree struct routes *routes = routes_new(topology, fabric->subnet.n_lids);

	g_strlcpy(routes->engine, fabric_routing_used(fabric), sizeof(routes->engine));
	memcpy(routes_lids(routes), fabric->lids, routes->n_nodes * sizeof(*fabric->lids));
	for (unsigned int i = 0; i < MIN(topology->n_hosts, G_N_ELEMENTS(routes->paths)); i++)
		if (!fabric_query_path(fabric, i, 0, &routes->paths[i], error))
			return NULL;
	for (unsigned int i = 0; i < topology->n_switches; i++) {
		progress_show(i, topology->n_switches, "forwarding tables read");
		if (!query_forwarding(fabric->subnet.sim, topology_node(topology, i), 0,
				      routes->n_blocks, routes_table(routes, i), error))
			return NULL;
	}
	return g_steal_pointer(&routes);
}

static struct routes *find_routes(const struct topology *topology, const char *routing,
				  GError **error)
{
	g_autofree char *key = routes_key(topology, routing, error);
	struct routes *routes = key ? routes_load(key) : NULL;
	struct fabric *live;

	if (!key || routes)
		return routes;
	live = fabric_start(topology, routing, FABRIC_TABLES, error);
	routes = live ? read_routes(live, error) : NULL;
	fabric_stop(live);
	if (routes)
		routes_store(key, routes);
	return routes;
}

struct fabric *fabric_recall(const struct topology *topology, const char *routing, GError **error)
{
	struct routes *routes = find_routes(topology, routing, error);
	struct fabric *fabric;

	if (!routes)
		return NULL;
	fabric = fabric_new(topology, routing, FABRIC_TABLES);
	fabric->subnet.routes = routes;
	memcpy(fabric->lids, routes_lids(routes), routes->n_nodes * sizeof(*fabric->lids));
	if (!index_hosts(fabric, error))
		g_clear_pointer(&fabric, fabric_stop);
	return fabric;
}

void fabric_stop(struct fabric *fabric)
{
	if (!fabric)
		return;
	opensm_stop(fabric->sm);
	ibsim_stop(fabric->subnet.sim);
	forget_tables(&fabric->subnet);
	g_free(fabric->subnet.tables);
	g_free(fabric->subnet.routes);
	g_free(fabric->subnet.inactive);
	g_free(fabric->subnet.hosts);
	g_free(fabric->lids);
	g_free(fabric->pulled);
	g_free(fabric);
}

const struct topology *fabric_topology(const struct fabric *fabric)
{
	return fabric->subnet.topology;
}

enum fabric_carriage fabric_carriage(const struct fabric *fabric)
{
	return fabric->carriage;
}

uint16_t fabric_host_lid(const struct fabric *fabric, unsigned int host)
{
	return fabric->lids[fabric->subnet.topology->n_switches + host];
}

const char *fabric_routing_used(const struct fabric *fabric)
{
	if (fabric->subnet.routes)
		return g_intern_string(fabric->subnet.routes->engine);
	return (fabric->sm ? opensm_routing_used(fabric->sm) : NULL) ?: "none";
}

bool fabric_query_path(struct fabric *fabric, unsigned int from, unsigned int to,
		       struct storm_path *path, GError **error)
{
	if (fabric->subnet.routes) {
		g_assert(from <= 1 && to == 0);
		*path = fabric->subnet.routes->paths[from];
		return true;
	}
	*path = (struct storm_path){};
	return sm_is_cut_off(fabric) ||
	       query_path(fabric->subnet.sim, fabric->sm_node, fabric->lids[fabric->sm_node->index],
			  topology_host(fabric->subnet.topology, from),
			  topology_host(fabric->subnet.topology, to), path, error);
}

bool fabric_carry(struct fabric *fabric, struct fabric_packet *packets, unsigned int count,
		  GError **error)
{
	if (fabric->carriage == FABRIC_TABLES)
		return carry_by_tables(&fabric->subnet, packets, count, error);
	return carry_through_ibsim(&fabric->subnet, packets, count, error);
}

static bool reroute(struct fabric *fabric, GError **error)
{
	const struct node *node = place_sm(fabric);

	forget_tables(&fabric->subnet);
	if (node == fabric->sm_node)
		return sm_is_cut_off(fabric) || opensm_sweep(fabric->sm, error);
	g_clear_pointer(&fabric->sm, opensm_stop);
	fabric->sm_node = node;
	fabric->sm = opensm_start(fabric->subnet.sim, node, fabric->routing, error);
	return fabric->sm;
}

/* A cable that is plugged in where OpenSM cannot reach stays unusable until it can. */
static bool learn_active_cables(struct fabric *fabric, GError **error)
{
	struct subnet *subnet = &fabric->subnet;

	for (unsigned int i = 0; i < subnet->topology->cables->len; i++) {
		const struct cable *cable = topology_cable(subnet->topology, i);
		bool active = false;

		if (!subnet->inactive[i] || fabric->pulled[i])
			continue;
		if (!query_port_active(subnet->sim, cable->node, cable->port, &active, error))
			return false;
		subnet->inactive[i] = !active;
	}
	return true;
}

bool fabric_set_cables(struct fabric *fabric, const unsigned int *cables, unsigned int count,
		       bool up, GError **error)
{
	struct subnet *subnet = &fabric->subnet;
	bool changed = false;

	for (unsigned int i = 0; i < count; i++) {
		unsigned int cable = cables[i];

		if (fabric->pulled[cable] != up)
			continue;
		if (!ibsim_set_cable(subnet->sim, topology_cable(subnet->topology, cable), up,
				     error))
			return false;
		fabric->pulled[cable] = !up;
		subnet->inactive[cable] = true;
		changed = true;
	}
	return !changed || (reroute(fabric, error) && learn_active_cables(fabric, error));
}
