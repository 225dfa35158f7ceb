// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmstorm topology: what a dump holds, and the numbers by which a scenario names it. */
#include <jansson.h>
#include <stdio.h>

#include "base/error.h"
#include "cmd/cmd.h"
#include "fabric/topology.h"
#include "report/result.h"

static json_t *list_hosts(const struct topology *topology)
{
	json_t *list = json_array();

	for (unsigned int host = 0; host < topology_hosts(topology); host++) {
		unsigned int port;
		int leaf = topology_host_switch(topology, host, &port);

		json_array_append_new(list,
				      json_pack("{si ss so so}", "host", host, "description",
						topology_host_name(topology, host), "switch",
						leaf < 0 ? json_null() : json_integer(leaf), "port",
						leaf < 0 ? json_null() : json_integer(port)));
	}
	return list;
}

static json_t *list_switches(const struct topology *topology)
{
	json_t *list = json_array();

	for (unsigned int i = 0; i < topology_switches(topology); i++)
		json_array_append_new(list, json_pack("{si ss}", "switch", i, "description",
						      topology_switch_name(topology, i)));
	return list;
}

static void print_json(const struct topology *topology, bool list)
{
	json_t *all = json_pack("{si si si}", "hosts", topology_hosts(topology), "switches",
				topology_switches(topology), "links", topology_links(topology));

	if (list) {
		json_object_set_new(all, "host_list", list_hosts(topology));
		json_object_set_new(all, "switch_list", list_switches(topology));
	}
	result_print(stdout, all);
	json_decref(all);
}

static void print_count(unsigned int count, const char *one, const char *many, const char *end)
{
	printf("%u %s%s", count, count == 1 ? one : many, end);
}

static void print_plain(const struct topology *topology, bool list)
{
	print_count(topology_hosts(topology), "host", "hosts", ", ");
	print_count(topology_switches(topology), "switch", "switches", ", ");
	print_count(topology_links(topology), "link", "links", "\n");
	if (!list)
		return;
	printf("\n  host  switch  port  description\n");
	for (unsigned int host = 0; host < topology_hosts(topology); host++) {
		const char *name = topology_host_name(topology, host);
		unsigned int port;
		int leaf = topology_host_switch(topology, host, &port);

		if (leaf < 0)
			printf("%6u  %6s  %4s  %s\n", host, "-", "-", name);
		else
			printf("%6u  %6d  %4u  %s\n", host, leaf, port, name);
	}
	if (topology_switches(topology))
		printf("\nswitch  description\n");
	for (unsigned int i = 0; i < topology_switches(topology); i++)
		printf("%6u  %s\n", i, topology_switch_name(topology, i));
}

int cmd_topology(int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new("FILE");
	g_autofree char **words = g_memdup2(argv, (argc + 1) * sizeof(*argv));
	g_autoptr(GError) misuse = NULL;
	gboolean json = false, list = false;
	g_auto(GStrv) files = NULL;
	const GOptionEntry entries[] = {
		{ "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print JSON", NULL },
		{ "list", 0, 0, G_OPTION_ARG_NONE, &list, "List the hosts and switches by number",
		  NULL },
		{ G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &files, NULL, NULL },
		{}
	};
	struct topology *topology;
	GError *error = NULL;

	g_set_prgname("cmstorm topology");
	g_option_context_set_summary(context, "Says what a dump from ibnetdiscover holds.");
	g_option_context_add_main_entries(context, entries, NULL);
	if (!g_option_context_parse(context, &argc, &words, &misuse) || !files || files[1])
		return cmd_fail(g_error_new(STORM_ERROR, STORM_EXIT_INPUT,
					    "%s; see \"cmstorm topology --help\"",
					    misuse ? misuse->message : "name one dump"));
	topology = topology_read(files[0], &error);
	if (!topology)
		return cmd_fail(error);
	if (json)
		print_json(topology, list);
	else
		print_plain(topology, list);
	topology_free(topology);
	return STORM_EXIT_OK;
}
