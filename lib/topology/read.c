// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads a dump in any form, and checks that it is whole and holds one fabric. */
#include <stdio.h>
#include <string.h>

#include "topology/dump.h"

/* The dump of a full subnet of 49,151 LIDs, with long descriptions, is about 50 MiB. */
#define MAX_DUMP_BYTES (128 << 20)

static bool check_one_subnet(const struct dump *dump, GError **error)
{
	const struct topology *topology = dump->topology;
	g_autofree unsigned int *parts = topology_parts(topology, NULL);

	if (topology->n_lids > UNICAST_LIDS)
		return text_fail(dump->text, 0, error,
				 "this fabric needs %u LIDs, but a subnet has %u", topology->n_lids,
				 UNICAST_LIDS);
	for (unsigned int i = 1; i < topology->n_hosts; i++) {
		const struct node *first = topology_host(topology, 0);
		const struct node *host = topology_host(topology, i);

		if (parts[host->index] != parts[first->index])
			return text_fail(dump->text, host_port(host)->line, error,
					 "no cables lead from \"%s\" to \"%s\" (line %u); keep one subnet in a file",
					 host->description, first->description,
					 host_port(first)->line);
	}
	return true;
}

static unsigned int find_line(const struct text *text, const char *mark)
{
	for (unsigned int i = 0; i < text->n_lines; i++)
		if (strcasestr(text->lines[i], mark))
			return i + 1;
	return 0;
}

static bool refuse_empty(const struct dump *dump, GError **error)
{
	static const struct {
		const char *mark, *name;
	} others[] = {
		{ "\"Sma Port\"", "what ibsim's console prints for \"Dump\"" },
		{ "{ SW Ports:", "the list of links of OpenSM or ibdiagnet" },
		{ "START_NODES", "ibdiagnet's db_csv" },
		{ "Unicast lids", "a dump of forwarding tables" },
		{ "SwitchName=", "Slurm's topology.conf" },
		{ "BlockName=", "Slurm's topology.conf" },
		{ "- topology:", "Slurm's topology.yaml" },
		{ "Physical state:", "the output of ibstat" },
		{ " devid 0x", "the list of nodes of \"ibnetdiscover -l\"" },
		{ "\t: 0x", "the output of ibhosts, ibswitches or ibnodes" },
	};
	static const char advice[] =
		"expected the output of \"ibnetdiscover\" or \"iblinkinfo\", or ibdiagnet's net_dump";

	for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
		if (find_line(dump->text, others[i].mark))
			return text_fail(dump->text, find_line(dump->text, others[i].mark), error,
					 "this is %s; %s", others[i].name, advice);
	if (dump->topology->nodes->len)
		return text_fail(dump->text, 0, error,
				 "lists no host with a cable; was it taken on a port that is down?");
	return text_fail(dump->text, 0, error, "lists no switch or adapter; %s", advice);
}

static bool read_nodes(struct dump *dump, GError **error)
{
	const GPtrArray *nodes = dump->topology->nodes;
	unsigned int n_records;

	if (!dump_read_records(dump, error))
		return false;
	n_records = nodes->len;
	if (!dump_read_port_list(dump, error))
		return false;
	if (n_records && nodes->len > n_records)
		return text_fail(dump->text, topology_node(dump->topology, n_records)->line, error,
				 "this is from \"ibnetdiscover -p\", but line %u starts another dump; keep one in a file",
				 topology_node(dump->topology, 0)->line);
	if (!nodes->len && find_line(dump->text, "] ==("))
		return dump_read_links(dump, error);
	if (!nodes->len && find_line(dump->text, "Neighbor Guid"))
		return dump_read_net(dump, error);
	return true;
}

/* Mail programs and wikis curl quotes and lengthen dashes. ibnetdiscover prints only ASCII. */
static gunichar straight(gunichar c)
{
	switch (c) {
	case 0x2013:
	case 0x2014:
		return '-';
	case 0x2018:
	case 0x2019:
		return '\'';
	case 0x201c:
	case 0x201d:
		return '"';
	default:
		return c;
	}
}

static void straighten(char *line)
{
	char *out = line;

	while (*line) {
		gunichar c = g_utf8_get_char(line);

		line = g_utf8_next_char(line);
		out += g_unichar_to_utf8(straight(c), out);
	}
	*out = '\0';
}

struct topology *dump_parse(struct text *text, GError **error)
{
	g_autoptr(GHashTable) nodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GArray) claims = g_array_new(false, false, sizeof(struct claim));
	g_autoptr(GStringChunk) strings = g_string_chunk_new(BUFSIZ);
	struct dump dump = { text, topology_new(), nodes, claims, strings };

	text_strip_escapes(text);
	for (char **line = text->lines; *line; line++)
		straighten(*line);
	if (read_nodes(&dump, error) && dump_enter_cables(&dump, error)) {
		topology_finish(dump.topology);
		if (dump.topology->n_hosts ? check_one_subnet(&dump, error) : refuse_empty(&dump, error))
			return dump.topology;
	}
	topology_free(dump.topology);
	return NULL;
}

struct topology *topology_read(const char *path, GError **error)
{
	struct text *text = text_read(path, MAX_DUMP_BYTES, error);
	struct topology *topology = text ? dump_parse(text, error) : NULL;
	static unsigned int noted_line;

	text_free(text);
	/* A search reads its dump for every storm. */
	if (topology && topology->inactive_line && topology->inactive_line != noted_line) {
		noted_line = topology->inactive_line;
		fprintf(stderr, "note: %s:%u: this port has no LID yet; such ports are left out\n", path,
			noted_line);
	}
	return topology;
}
