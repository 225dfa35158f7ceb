// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a topology holds, and the numbers by which a scenario names it. */
#include <jansson.h>
#include <stdio.h>

#include "base/json.h"
#include "base/text.h"
#include "topology/cabling.h"

#define LID_TEXT sizeof("65535")

static json_t *list_hosts(const struct topology *topology)
{
	json_t *list = json_array();

	for (unsigned int host = 0; host < topology_hosts(topology); host++) {
		const struct port *own = host_port(topology_host(topology, host));
		bool on_switch = own->peer->type == NODE_SWITCH;

		json_array_append_new(list,
				      json_pack("{si ss so so ss so}", "host", host, "description",
						topology_host_name(topology, host), "switch",
						on_switch ? json_integer(own->peer->index) : json_null(), "port",
						on_switch ? json_integer(own->peer_port) : json_null(), "guid",
						guid_name(own->guid).text, "lid",
						own->lid ? json_integer(own->lid) : json_null()));
	}
	return list;
}

static json_t *list_switches(const struct topology *topology)
{
	json_t *list = json_array();

	for (unsigned int i = 0; i < topology_switches(topology); i++)
		json_array_append_new(list, json_pack("{si ss ss}", "switch", i, "description",
						      topology_node(topology, i)->description, "guid",
						      guid_name(topology_node(topology, i)->guid).text));
	return list;
}

static void print_json(const struct topology *topology, bool list)
{
	json_t *all = json_pack("{si si si}", "hosts", topology_hosts(topology), "switches",
				topology_switches(topology), "links", topology->cables->len);

	if (list) {
		json_object_set_new(all, "host_list", list_hosts(topology));
		json_object_set_new(all, "switch_list", list_switches(topology));
	}
	json_print(stdout, all, false);
	json_decref(all);
}

static void print_plain(const struct topology *topology, bool list)
{
	printf("%u host%s, %u switch%s, %u link%s\n", topology->n_hosts, plural(topology->n_hosts),
	       topology->n_switches, topology->n_switches == 1 ? "" : "es", topology->cables->len,
	       plural(topology->cables->len));
	if (!list)
		return;
	printf("\n  host  switch  port    LID  port GUID           description\n");
	for (unsigned int host = 0; host < topology_hosts(topology); host++) {
		const char *name = topology_host_name(topology, host);
		const struct port *own = host_port(topology_host(topology, host));
		char lid[LID_TEXT] = "-";

		if (own->lid)
			snprintf(lid, sizeof(lid), "%u", own->lid);
		if (own->peer->type != NODE_SWITCH)
			printf("%6u  %6s  %4s", host, "-", "-");
		else
			printf("%6u  %6u  %4u", host, own->peer->index, own->peer_port);
		printf("  %5s  %s  %s\n", lid, guid_name(own->guid).text, name);
	}
	if (topology_switches(topology))
		printf("\nswitch  GUID                description\n");
	for (unsigned int i = 0; i < topology_switches(topology); i++)
		printf("%6u  %s  %s\n", i, guid_name(topology_node(topology, i)->guid).text,
		       topology_node(topology, i)->description);
}

void topology_print(const struct topology *topology, bool list, bool as_json)
{
	if (as_json)
		print_json(topology, list);
	else
		print_plain(topology, list);
}
