// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * OpenSM runs on a switch, as on a managed one, so that no host's cable cuts it
 * off. When pulled cables split the fabric and leave it in a part with fewer
 * hosts than another, it is started anew in that one, as a standby would take
 * over. The other parts go on with the tables that they had.
 */
#include "engine/fabric/fabric.h"

#include "base/error.h"
#include "engine/fabric/carriage.h"
#include "engine/fabric/query.h"
#include "engine/progress/progress.h"

#define BASE_BYTES (16 << 20)
#define BYTES_PER_PORT 4096
#define BYTES_PER_ROUTE 40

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
	const struct topology *topology = fabric->topology;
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

static bool index_hosts(struct fabric *fabric, GError **error)
{
	for (unsigned int i = 0; i < fabric->topology->n_hosts; i++) {
		const struct node *host = topology_host(fabric->topology, i);
		uint16_t lid = fabric_host_lid(fabric, i);

		if (!lid || lid >= fabric->routes->n_blocks * LFT_BLOCK)
			return error_broken(error,
					    "opensm did not find host %u (\"%s\"); is it more than 63 hops away?",
					    i, host->description);
		fabric->hosts[lid] = host;
	}
	return true;
}

static size_t count_blocks(const struct fabric *fabric)
{
	return (size_t)fabric->topology->n_switches * fabric->routes->n_blocks;
}

static struct fabric *fabric_new(const struct topology *topology, const char *routing,
				 enum fabric_carriage carriage)
{
	struct fabric *fabric = g_new0(struct fabric, 1);

	fabric->topology = topology;
	fabric->carriage = carriage;
	fabric->routing = g_intern_string(routing);
	fabric->routes = routes_new(topology);
	fabric->known = g_new0(bool, count_blocks(fabric));
	fabric->pulled = g_new0(bool, topology->cables->len);
	fabric->inactive = g_new0(bool, topology->cables->len);
	return fabric;
}

static bool start(struct fabric *fabric, GError **error)
{
	fabric->sim = ibsim_start(fabric->topology, error);
	if (!fabric->sim)
		return false;
	fabric->sm_node = place_sm(fabric);
	fabric->sm = opensm_start(fabric->sim, fabric->sm_node, fabric->routing, error);
	return fabric->sm &&
	       opensm_read_lids(fabric->sm, fabric->topology, fabric->routes->lids, error) &&
	       index_hosts(fabric, error);
}

static void end_processes(struct fabric *fabric)
{
	g_clear_pointer(&fabric->sm, opensm_stop);
	g_clear_pointer(&fabric->sim, ibsim_stop);
}

struct fabric *fabric_start(const struct topology *topology, const char *routing,
			    enum fabric_carriage carriage, GError **error)
{
	struct fabric *fabric = fabric_new(topology, routing, carriage);

	if (!start(fabric, error))
		g_clear_pointer(&fabric, fabric_stop);
	return fabric;
}

static bool read_routes(struct fabric *fabric, GError **error)
{
	const struct topology *topology = fabric->topology;
	struct routes *routes = fabric->routes;

	g_strlcpy(routes->engine, fabric_routing_used(fabric), sizeof(routes->engine));
	for (unsigned int i = 0; i < MIN(topology->n_hosts, G_N_ELEMENTS(routes->paths)); i++)
		if (!fabric_query_path(fabric, i, 0, &routes->paths[i], error))
			return false;
	for (unsigned int i = 0; i < topology->n_switches; i++) {
		progress_show(i, topology->n_switches, "forwarding tables read");
		if (!query_forwarding(fabric->sim, topology_node(topology, i), 0, routes->n_blocks,
				      routes_table(routes, i), error))
			return false;
	}
	return true;
}

static bool recall(struct fabric *fabric, GError **error)
{
	g_autofree char *key = routes_key(fabric->topology, fabric->routing, error);

	if (!key)
		return false;
	if (routes_load(key, &fabric->routes))
		return index_hosts(fabric, error);
	if (!start(fabric, error) || !read_routes(fabric, error))
		return false;
	end_processes(fabric);
	routes_store(key, fabric->routes);
	return true;
}

struct fabric *fabric_recall(const struct topology *topology, const char *routing, GError **error)
{
	struct fabric *fabric = fabric_new(topology, routing, FABRIC_TABLES);

	if (!recall(fabric, error))
		g_clear_pointer(&fabric, fabric_stop);
	return fabric;
}

void fabric_stop(struct fabric *fabric)
{
	if (!fabric)
		return;
	end_processes(fabric);
	g_free(fabric->routes);
	g_free(fabric->known);
	g_free(fabric->pulled);
	g_free(fabric->inactive);
	g_free(fabric);
}

enum fabric_carriage fabric_carriage(const struct fabric *fabric)
{
	return fabric->carriage;
}

uint16_t fabric_host_lid(const struct fabric *fabric, unsigned int host)
{
	return fabric->routes->lids[fabric->topology->n_switches + host];
}

int fabric_lid_host(const struct fabric *fabric, uint16_t lid)
{
	return fabric->hosts[lid] ? (int)(fabric->hosts[lid]->index - fabric->topology->n_switches) : -1;
}

const char *fabric_routing_used(const struct fabric *fabric)
{
	if (!fabric->sim)
		return g_intern_string(fabric->routes->engine);
	return (fabric->sm ? fabric->sm->routing_used : NULL) ?: "none";
}

bool fabric_query_path(struct fabric *fabric, unsigned int from, unsigned int to,
		       struct storm_path *path, GError **error)
{
	if (!fabric->sim) {
		g_assert(from <= 1 && to == 0);
		*path = fabric->routes->paths[from];
		return true;
	}
	*path = (struct storm_path){};
	return sm_is_cut_off(fabric) ||
	       query_path(fabric->sim, fabric->sm_node, fabric->routes->lids[fabric->sm_node->index],
			  topology_host(fabric->topology, from),
			  topology_host(fabric->topology, to), path, error);
}

bool fabric_carry(struct fabric *fabric, struct fabric_packet *packets, unsigned int count,
		  GError **error)
{
	if (fabric->carriage == FABRIC_TABLES)
		return carry_by_tables(fabric, packets, count, error);
	return carry_through_ibsim(fabric, packets, count, error);
}

static bool reroute(struct fabric *fabric, GError **error)
{
	const struct node *node = place_sm(fabric);

	g_free(fabric->known);
	fabric->known = g_new0(bool, count_blocks(fabric));
	if (node == fabric->sm_node)
		return sm_is_cut_off(fabric) || opensm_sweep(fabric->sm, error);
	g_clear_pointer(&fabric->sm, opensm_stop);
	fabric->sm_node = node;
	fabric->sm = opensm_start(fabric->sim, node, fabric->routing, error);
	return fabric->sm;
}

/* A cable that is plugged in where OpenSM cannot reach stays unusable until it can. */
static bool learn_active_cables(struct fabric *fabric, GError **error)
{
	for (unsigned int i = 0; i < fabric->topology->cables->len; i++) {
		const struct cable *cable = topology_cable(fabric->topology, i);
		bool active = false;

		if (!fabric->inactive[i] || fabric->pulled[i])
			continue;
		if (!query_port_active(fabric->sim, cable->node, cable->port, &active, error))
			return false;
		fabric->inactive[i] = !active;
	}
	return true;
}

bool fabric_set_cables(struct fabric *fabric, const unsigned int *cables, unsigned int count,
		       bool up, GError **error)
{
	bool changed = false;

	for (unsigned int i = 0; i < count; i++) {
		unsigned int cable = cables[i];

		if (fabric->pulled[cable] != up)
			continue;
		if (!ibsim_set_cable(fabric->sim, topology_cable(fabric->topology, cable), up,
				     error))
			return false;
		fabric->pulled[cable] = !up;
		fabric->inactive[cable] = true;
		changed = true;
	}
	return !changed || (reroute(fabric, error) && learn_active_cables(fabric, error));
}
