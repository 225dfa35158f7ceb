// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What the other stages ask of a finished topology. */
#include "topology/topology.h"

#include <string.h>

#include "base/error.h"
#include "topology/cabling.h"

#define GUID_DIGITS 16

unsigned int topology_hosts(const struct topology *topology)
{
	return topology->n_hosts;
}

unsigned int topology_switches(const struct topology *topology)
{
	return topology->n_switches;
}

const char *topology_host_name(const struct topology *topology, unsigned int host)
{
	return topology_host(topology, host)->description;
}

GHashTable *topology_names_by_lid(const struct topology *topology)
{
	GHashTable *names = g_hash_table_new(NULL, NULL);

	for (unsigned int i = 0; i < topology->n_hosts; i++) {
		const struct node *host = topology_host(topology, i);

		for (const struct port *port = host->ports; port <= host->ports + host->n_ports; port++)
			for (unsigned int path = 0; port->lid && path < 1U << port->lmc; path++)
				g_hash_table_insert(names, GUINT_TO_POINTER(port->lid + path),
						    host->description);
	}
	return names;
}

void topology_rename_host(struct topology *topology, unsigned int host, const char *name)
{
	g_free(topology_host(topology, host)->description);
	topology_host(topology, host)->description = g_strdup(name);
}

unsigned int topology_host_cable(const struct topology *topology, unsigned int host)
{
	return host_port(topology_host(topology, host))->cable;
}

static bool has_number(const struct node *node, const char *name)
{
	guint64 number;

	return strlen(name) < GUID_DIGITS &&
	       g_ascii_string_to_unsigned(name, 10, node->index, node->index, &number, NULL);
}

static bool has_guid(const struct node *node, const char *name)
{
	guint64 guid;

	if (!g_ascii_strncasecmp(name, "0x", 2) || !g_ascii_strncasecmp(name, "S-", 2))
		name += 2;
	else if (strlen(name) != GUID_DIGITS)
		return false;
	return g_ascii_string_to_unsigned(name, 16, 1, G_MAXUINT64, &guid, NULL) &&
	       guid == node->guid;
}

static bool has_description(const struct node *node, const char *name)
{
	return !g_ascii_strcasecmp(node->description, name);
}

/* A managed Mellanox switch describes itself as "MF0;NAME:MODEL/U1". */
static bool has_host_name(const struct node *node, const char *name)
{
	const char *start = strchr(node->description, ';');

	return start && !g_ascii_strncasecmp(start + 1, name, strlen(name)) &&
	       start[1 + strlen(name)] == ':';
}

static const struct node *find_switch(const struct topology *topology, const char *name,
				      GError **error)
{
	static bool (*const ways[])(const struct node *node, const char *name) = {
		has_number, has_guid, has_description, has_host_name
	};
	const struct node *found = NULL;

	for (size_t way = 0; way < G_N_ELEMENTS(ways) && !found; way++) {
		for (unsigned int i = 0; i < topology->n_switches; i++) {
			if (!ways[way](topology_node(topology, i), name))
				continue;
			if (found) {
				error_refuse(error,
					     "switches %u and %u are both called \"%s\"; give a number",
					     found->index, i, name);
				return NULL;
			}
			found = topology_node(topology, i);
		}
	}
	if (!found && topology->n_switches)
		error_refuse(error,
			     "no switch \"%s\"; give a number from 0 to %u, a GUID or a description such as \"%s\"",
			     name, topology->n_switches - 1, topology_node(topology, 0)->description);
	else if (!found)
		error_refuse(error, "the fabric has no switch");
	return found;
}

GArray *topology_switch_cables(const struct topology *topology, const char *name,
			       unsigned int port, GError **error)
{
	const struct node *node = find_switch(topology, name, error);
	GArray *cables;

	if (!node)
		return NULL;
	cables = g_array_new(false, false, sizeof(unsigned int));
	for (unsigned int number = 1; number <= node->n_ports; number++) {
		const struct port *own = &node->ports[number];

		/* A cable from the switch to itself is listed once. */
		if (port ? number != port : own->peer == node && own->peer_port < number)
			continue;
		if (own->peer)
			g_array_append_val(cables, own->cable);
	}
	if (cables->len)
		return cables;
	g_array_unref(cables);
	if (port)
		error_refuse(error, "switch %u (\"%s\") has no cable on port %u", node->index,
			     node->description, port);
	else
		error_refuse(error, "switch %u (\"%s\") has no cable", node->index,
			     node->description);
	return NULL;
}
