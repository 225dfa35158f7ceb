// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Brings a fabric up without a guest, sends MADs between pairs of its hosts and
 * asks for their paths, and prints what it saw and how long that took.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/options.h"
#include "engine/fabric/fabric.h"

#define BATCH 512
#define MAD_SIZE 256

static const char *routing;
static bool tables;
static int64_t n_mads = 2000, n_paths = 20;

static const struct option_entry options[] = {
	{ "routing", OPTION_TEXT, &routing, "NAME", .help = "OpenSM's engine" },
	{ "tables", OPTION_FLAG, &tables, .help = "follow the tables" },
	{ "mads", OPTION_NUMBER, &n_mads, "N", "how many MADs to send", .max = G_MAXINT },
	{ "paths", OPTION_NUMBER, &n_paths, "N", "how many paths to ask for", .max = G_MAXINT },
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
				.dlid = fabric_host_lid(fabric, peer_of(sent + i, hosts)),
				.mad = mad,
			};
		if (!fabric_carry(fabric, packets, count, error))
			return false;
		for (int i = 0; i < count; i++)
			delivered += packets[i].to == (int)peer_of(sent + i, hosts);
	}
	printf("delivered %u of %d\ncarry_s %.6f\n", delivered, (int)n_mads, lap_s());
	return true;
}

static bool ask_paths(struct fabric *fabric, unsigned int hosts, GError **error)
{
	unsigned int found = 0;

	for (int i = 0; i < n_paths; i++) {
		struct storm_path path;

		if (!fabric_query_path(fabric, i % hosts, peer_of(i, hosts), &path, error))
			return false;
		found += path.found;
	}
	printf("paths %u of %d\nquery_s %.6f\n", found, (int)n_paths, lap_s());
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
	GError *error = NULL;
	g_auto(GStrv) words = options_parse_or_help(argc, argv, "fabric-probe HOSTS|DUMP [OPTION]...",
						    options, &error);
	struct topology *topology = NULL;
	guint64 hosts;

	if (words && g_strv_length(words) != 1)
		error_refuse(&error, "give a number of hosts, or a dump");
	else if (words && g_ascii_string_to_unsigned(*words, 10, 0, G_MAXUINT, &hosts, NULL))
		topology = topology_fat_tree(hosts, &error);
	else if (words)
		topology = topology_read(*words, &error);
	if (topology) {
		printf("hosts %u\nswitches %u\n", topology_hosts(topology),
		       topology_switches(topology));
		probe(topology, &error);
	}
	topology_free(topology);
	return error ? error_report("fabric-probe", error) : STORM_EXIT_OK;
}
