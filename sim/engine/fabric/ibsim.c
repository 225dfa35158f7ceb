// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Starts ibsim and works its console. ibsim's parser is brittle and it attaches
 * clients at port 1 alone, so it is never given a user's dump, but a file with
 * the same cables and with names, GUIDs and adapters' port numbers of our own.
 */
#include "engine/fabric/ibsim.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "engine/fabric/daemon.h"

#define NET_FILE "fabric.net"

void ibsim_node_name(const struct node *node, char *name)
{
	g_snprintf(name, IBSIM_NAME_SIZE, "%x", node->index);
}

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
	char name[IBSIM_NAME_SIZE];

	ibsim_node_name(node, name);
	g_string_append_printf(net, "%sguid=0x%" PRIx64 "\n%s %u \"%s\"\n",
			       is_switch ? "switch" : "ca", node_guid(node),
			       is_switch ? "Switch" : "Ca", count_ports(node), name);
	for (unsigned int number = 1; number <= node->n_ports; number++) {
		const struct port *port = &node->ports[number];

		if (!port->peer)
			continue;
		ibsim_node_name(port->peer, name);
		g_string_append_printf(net, "[%u] \"%s\"[%u]\n", ibsim_port(node, number), name,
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

static int spawn(struct ibsim *sim, const struct topology *topology, unsigned int n_ports,
		 GError **error)
{
	g_autofree char *program = daemon_find("ibsim", "ibsim-utils", error);
	g_autofree char *nodes = g_strdup_printf("-N%u", topology->nodes->len);
	g_autofree char *switches = g_strdup_printf("-S%u", topology->n_switches + 1);
	g_autofree char *ports = g_strdup_printf("-P%u", n_ports);
	g_autofree char *lids =
		g_strdup_printf("-L%u", (topology->n_lids / LFT_BLOCK + 1) * LFT_BLOCK);
	g_autofree char *sockets = g_strconcat("IBSIM_SOCKNAME=", sim->name, NULL);
	/* -I spares it a search of all nodes for each GUID that it reads. */
	const char *const argv[] = { program, "-s", "-I", nodes, switches, ports, lids, NET_FILE,
				     NULL };
	const char *const env[] = { sockets, NULL };
	const struct sandbox_command command = {
		.name = "ibsim", .argv = argv, .env = env, .stdin_fd = sim->console[0]
	};

	return program ? daemon_spawn(sim->box, &command, error) : -1;
}

static bool start(struct ibsim *sim, const struct topology *topology, GError **error)
{
	g_autofree char *net = ibsim_net(topology);
	/* Each switch has a port 0 besides. */
	unsigned int n_ports = topology->n_switches;
	GRand *random;

	sim->box = sandbox_new(error);
	if (!sim->box)
		return false;
	for (unsigned int i = 0; i < topology->nodes->len; i++)
		n_ports += count_ports(topology_node(topology, i));
	if (!daemon_write_file(sim->box, NET_FILE, net, error))
		return false;
	if (pipe2(sim->console, O_CLOEXEC))
		return daemon_fail_errno("make a pipe", error);

	/* Containers can share the sockets' namespace, but not that of process IDs. */
	random = g_rand_new();
	g_snprintf(sim->name, sizeof(sim->name), "cmstorm-%08x%08x", g_rand_int(random),
		   g_rand_int(random));
	g_rand_free(random);
	return spawn(sim, topology, n_ports, error) > 0 && ibsim_connect(sim, error);
}

struct ibsim *ibsim_start(const struct topology *topology, GError **error)
{
	struct ibsim *sim = g_new0(struct ibsim, 1);

	sim->console[0] = -1;
	sim->control = -1;
	if (start(sim, topology, error))
		return sim;
	ibsim_stop(sim);
	return NULL;
}

void ibsim_stop(struct ibsim *sim)
{
	if (!sim)
		return;
	sandbox_free(sim->box);
	ibsim_disconnect(sim);
	if (sim->console[0] >= 0) {
		close(sim->console[0]);
		close(sim->console[1]);
	}
	g_free(sim);
}

bool ibsim_set_cable(struct ibsim *sim, const struct cable *cable, bool up, GError **error)
{
	char name[IBSIM_NAME_SIZE];
	int unread;

	ibsim_node_name(cable->node, name);
	if (dprintf(sim->console[1], "%s \"%s\"[%u]\n", up ? "ReLink" : "Unlink", name,
		    ibsim_port(cable->node, cable->port)) < 0)
		return daemon_fail_errno("write to ibsim's console", error);
	/* ibsim has one thread: what it answers after it has read the line follows the command. */
	do {
		if (ioctl(sim->console[0], FIONREAD, &unread))
			return daemon_fail_errno("watch ibsim's console", error);
		if (!ibsim_ping(sim, error))
			return false;
	} while (unread);
	return true;
}
