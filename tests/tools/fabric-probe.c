// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Brings a fabric up without a guest, sends MADs between pairs of its hosts and
 * asks for their paths, and prints what it saw and how long that took.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "fabric/fabric.h"

#define BATCH 512
#define MAD_SIZE 256

static char *routing;
static gboolean tables;
static int n_mads = 2000;
static int n_paths = 20;

static const GOptionEntry options[] = {
	{ "routing", 0, 0, G_OPTION_ARG_STRING, &routing, "OpenSM's engine", "NAME" },
	{ "tables", 0, 0, G_OPTION_ARG_NONE, &tables, "Follow the tables", NULL },
	{ "mads", 0, 0, G_OPTION_ARG_INT, &n_mads, "How many MADs to send", "N" },
	{ "paths", 0, 0, G_OPTION_ARG_INT, &n_paths, "How many paths to ask for", "N" },
	{}
};

static double lap_s(void)
{
	static gint64 last_us;
	gint64 start_us = last_us;

	last_us = g_get_monotonic_time();
	return (last_us - start_us) / 1e6;
}

/* Every host sends in turn, each time to another, until all pairs have met. */
static unsigned int peer_of(unsigned int i, unsigned int hosts)
{
	return (i % hosts * 7919ULL + i / hosts + hosts / 2) % hosts;
}

static bool send_mads(struct fabric *fabric, unsigned int hosts, GError **error)
{
	/* The common header of a REQ. */
	static uint8_t mad[MAD_SIZE] = { 1, 7, 2, 3, [17] = 0x10 };
	struct fabric_packet packets[BATCH];
	unsigned int delivered = 0;

	for (int sent = 0; sent < n_mads; sent += BATCH) {
		int count = MIN(BATCH, n_mads - sent);

		for (int i = 0; i < count; i++)
			packets[i] = (struct fabric_packet){
				.from = (sent + i) % hosts,
				.dlid = fabric_host_port(fabric, peer_of(sent + i, hosts))->lid,
				.mad = mad,
			};
		if (!fabric_carry(fabric, packets, count, error))
			return false;
		for (int i = 0; i < count; i++)
			delivered += packets[i].to == (int)peer_of(sent + i, hosts);
	}
	printf("delivered %u of %d\ncarry_s %.6f\n", delivered, n_mads, lap_s());
	return true;
}

static bool ask_paths(struct fabric *fabric, unsigned int hosts, GError **error)
{
	unsigned int found = 0;

	for (int i = 0; i < n_paths; i++) {
		struct fabric_path path;

		if (!fabric_query_path(fabric, i % hosts, peer_of(i, hosts), &path, error))
			return false;
		found += path.found;
	}
	printf("paths %u of %d\nquery_s %.6f\n", found, n_paths, lap_s());
	return true;
}

static void probe(const struct topology *topology, GError **error)
{
	struct fabric *fabric;

	lap_s();
	fabric = fabric_start(topology, routing ?: fabric_routing_engines[0],
			      tables ? FABRIC_TABLES : FABRIC_IBSIM, error);
	if (!fabric)
		return;
	printf("routing %s\nstart_s %.6f\nestimate_mib %u\n", fabric_routing_used(fabric), lap_s(),
	       (unsigned int)(fabric_memory_estimate(topology) >> 20));
	fflush(stdout);
	if (send_mads(fabric, topology_hosts(topology), error))
		ask_paths(fabric, topology_hosts(topology), error);
	fabric_stop(fabric);
}

int main(int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new("HOSTS|DUMP");
	struct topology *topology;
	GError *error = NULL;
	guint64 hosts;

	g_option_context_add_main_entries(context, options, NULL);
	if (!g_option_context_parse(context, &argc, &argv, NULL) || argc != 2) {
		fputs("usage: fabric-probe [OPTION]... HOSTS|DUMP\n", stderr);
		return STORM_EXIT_INPUT;
	}
	if (g_ascii_string_to_unsigned(argv[1], 10, 0, G_MAXUINT, &hosts, NULL))
		topology = topology_fat_tree(hosts, &error);
	else
		topology = topology_read(argv[1], &error);
	if (topology) {
		printf("hosts %u\nswitches %u\n", topology_hosts(topology),
		       topology_switches(topology));
		probe(topology, &error);
	}
	topology_free(topology);
	if (!error)
		return STORM_EXIT_OK;
	fprintf(stderr, "%s\n", error->message);
	return error->code;
}
