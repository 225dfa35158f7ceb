// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Starts ibsim and works its console. ibsim's parser is brittle and it attaches
 * clients at port 1 alone, so it is never given a user's dump, but a file with
 * the same cables and with names, GUIDs and adapters' port numbers of our own.
 */
#include "engine/fabric/ibsim.h"

#include <inttypes.h>
#include <sys/ioctl.h>

unsigned int ibsim_port(const struct node *node, unsigned int port)
{
	unsigned int cabled = 0;

	if (node->type == NODE_SWITCH)
		return port;
	while (port)
		cabled += !!node->ports[port--].peer;
	return cabled;
}

/*
 * OpenSM hands out LIDs in the order of port GUIDs as they lie in memory, lowest
 * byte first. With these, hosts get theirs in order and side by side, so that
 * they share few blocks of the forwarding tables.
 */
static uint64_t node_guid(const struct node *node)
{
	return GUINT64_SWAP_LE_BE(node->index + 1ULL) | (node->type == NODE_SWITCH ? 0xff : 0);
}

uint64_t ibsim_port_guid(const struct node *node)
{
	return node_guid(node) + (node->type != NODE_SWITCH);
}

static unsigned int count_ports(const struct node *node)
{
	return MAX(ibsim_port(node, node->n_ports), 1U);
}

static void describe_node(GString *net, const struct node *node)
{
	bool is_switch = node->type == NODE_SWITCH;

	g_string_append_printf(net, "%sguid=0x%" PRIx64 "\n%s %u \"%s\"\n",
			       is_switch ? "switch" : "ca", node_guid(node),
			       is_switch ? "Switch" : "Ca", count_ports(node), ibsim_name(node).text);
	for (unsigned int number = 1; number <= node->n_ports; number++) {
		const struct port *port = &node->ports[number];

		if (port->peer)
			g_string_append_printf(net, "[%u] \"%s\"[%u]\n", ibsim_port(node, number),
					       ibsim_name(port->peer).text,
					       ibsim_port(port->peer, port->peer_port));
	}
	g_string_append_c(net, '\n');
}

char *ibsim_net(const struct topology *topology)
{
	GString *net = g_string_new(NULL);

	for (unsigned int i = 0; i < topology->nodes->len; i++)
		describe_node(net, topology_node(topology, i));
	return g_string_free(net, false);
}

static bool spawn(struct ibsim *sim, const struct topology *topology, unsigned int n_ports,
		  GError **error)
{
	g_autofree char *net = ibsim_net(topology);
	g_autofree char *nodes = g_strdup_printf("-N%u", topology->nodes->len);
	g_autofree char *switches = g_strdup_printf("-S%u", topology->n_switches + 1);
	g_autofree char *ports = g_strdup_printf("-P%u", n_ports);
	g_autofree char *lids =
		g_strdup_printf("-L%u", (topology->n_lids / LFT_BLOCK + 1) * LFT_BLOCK);
	g_autofree char *sockets = g_strconcat("IBSIM_SOCKNAME=", sim->name, NULL);
	/* -I spares it a search of all nodes for each GUID that it reads. */
	const char *argv[] = { "ibsim", "-s", "-I", nodes, switches, ports, lids, DAEMON_INPUT, NULL };

	return daemon_start(&sim->daemon, argv, (const char *[]){ sockets, NULL }, net, error);
}

struct ibsim *ibsim_start(const struct topology *topology, GError **error)
{
	struct ibsim *sim = g_new0(struct ibsim, 1);
	g_autoptr(GRand) random = g_rand_new();
	/* Each switch has a port 0 besides. */
	unsigned int n_ports = topology->n_switches;

	for (unsigned int i = 0; i < topology->nodes->len; i++)
		n_ports += count_ports(topology_node(topology, i));
	/* Containers can share the sockets' namespace, but not that of process IDs. */
	g_snprintf(sim->name, sizeof(sim->name), "cmstorm-%08x%08x", g_rand_int(random),
		   g_rand_int(random));
	sim->control = -1;
	if (!spawn(sim, topology, n_ports, error) || !ibsim_connect(sim, error))
		g_clear_pointer(&sim, ibsim_stop);
	return sim;
}

void ibsim_stop(struct ibsim *sim)
{
	if (!sim)
		return;
	daemon_stop(&sim->daemon);
	ibsim_disconnect(sim);
	g_free(sim);
}

bool ibsim_set_cable(struct ibsim *sim, const struct cable *cable, bool up, GError **error)
{
	g_autofree char *line = g_strdup_printf("%s \"%s\"[%u]", up ? "ReLink" : "Unlink",
						ibsim_name(cable->node).text,
						ibsim_port(cable->node, cable->port));
	int unread;

	if (!daemon_tell(&sim->daemon, line, error))
		return false;
	/* ibsim has one thread: what it answers after it has read the line follows the command. */
	do {
		if (ioctl(sim->daemon.console[0], FIONREAD, &unread))
			return daemon_fail_errno("watch ibsim's console", error);
		if (!ibsim_ping(sim, error))
			return false;
	} while (unread);
	return true;
}
