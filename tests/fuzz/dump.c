// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Any bytes are either refused with a message, or give a topology whose cables agree. */
#include "topology/dump.h"

#include "fuzz.h"

static void check_cables(const struct topology *topology)
{
	for (unsigned int i = 0; i < topology->cables->len; i++) {
		const struct cable *cable = topology_cable(topology, i);
		const struct port *near = &cable->node->ports[cable->port];
		const struct port *far = &near->peer->ports[near->peer_port];

		g_assert(near->cable == i && far->cable == i);
		g_assert(far->peer == cable->node && far->peer_port == cable->port);
	}
	for (unsigned int i = 0; i < topology_hosts(topology); i++) {
		g_assert(topology_host_cable(topology, i) < topology->cables->len);
		g_assert(g_utf8_validate(topology_host_name(topology, i), -1, NULL));
	}
	for (unsigned int i = 0; i < topology_switches(topology); i++) {
		GArray *cables = topology_switch_cables(topology, topology_node(topology, i)->description,
							0, NULL);

		if (cables)
			g_array_unref(cables);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	GError *error = NULL;
	struct text *text = text_decode("dump", bytes, size, &error);
	struct topology *topology = text ? dump_parse(text, &error) : NULL;

	if (topology)
		check_cables(topology);
	fuzz_check_outcome(topology, &error);
	topology_free(topology);
	text_free(text);
	return 0;
}
