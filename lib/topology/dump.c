// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Reads a dump in any form, and checks that it is whole and holds one fabric. */
#include "topology/dump.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* The dump of a full subnet of 49,151 LIDs, with long descriptions, is about 50 MiB. */
#define MAX_DUMP_BYTES (128 << 20)

struct claim {
	struct node *node;
	char *peer_id;
	uint64_t peer_port;
	unsigned int port;
	unsigned int line;
};

static const char *skip_blanks(const char *at)
{
	while (g_ascii_isspace(*at))
		at++;
	return at;
}

bool scan_text(const char **at, const char *expected)
{
	const char *start = skip_blanks(*at);

	if (g_ascii_strncasecmp(start, expected, strlen(expected)))
		return false;
	*at = start + strlen(expected);
	return true;
}

bool scan_word(const char **at, const char *expected)
{
	const char *end = *at;

	if (!scan_text(&end, expected) || !g_ascii_isspace(*end))
		return false;
	*at = end;
	return true;
}

bool scan_number(const char **at, unsigned int base, uint64_t *number)
{
	const char *start = skip_blanks(*at);
	char *end;

	if (!g_ascii_isxdigit(*start))
		return false;
	errno = 0;
	*number = g_ascii_strtoull(start, &end, base);
	if (errno || end == start)
		return false;
	*at = end;
	return true;
}

/* Descriptions are printed on terminals, so they keep no control character. */
static char *clean_description(const char *raw)
{
	GString *clean = g_string_new(NULL);

	for (; *raw; raw = g_utf8_next_char(raw)) {
		gunichar c = g_utf8_get_char(raw);

		g_string_append_unichar(clean, g_unichar_iscntrl(c) ? ' ' : c);
	}
	return g_strstrip(g_string_free(clean, false));
}

struct node *dump_add_node(struct dump *dump, unsigned int line, enum node_type type,
			   const char *description, GError **error)
{
	struct node *node;

	if (dump->topology->nodes->len == UNICAST_LIDS) {
		text_fail(dump->text, line, error, "more nodes than the %u LIDs of a subnet",
			  UNICAST_LIDS);
		return NULL;
	}
	node = topology_add_node(dump->topology, type, 0, clean_description(description));
	node->line = line;
	return node;
}

bool dump_add_port(struct dump *dump, unsigned int line, struct node *node, uint64_t port,
		   const char *peer_id, uint64_t peer_port, GError **error)
{
	const struct claim claim = { node, g_strdup(peer_id), peer_port, port, line };

	if (peer_id)
		g_array_append_val(dump->claims, claim);
	if (!port || port > node->n_ports)
		return text_fail(dump->text, line, error,
				 "\"%s\" (line %u) has ports 1 to %u, and no port %" PRIu64,
				 node->description, node->line, node->n_ports, port);
	if (node->ports[port].line)
		return text_fail(dump->text, line, error,
				 "port %u of \"%s\" is already on line %u; keep one dump in a file",
				 claim.port, node->description, node->ports[port].line);
	node->ports[port].line = line;
	return true;
}

static bool enter_claim(const struct dump *dump, const struct claim *claim, GError **error)
{
	struct node *peer = g_hash_table_lookup(dump->nodes, claim->peer_id);
	struct port *port = &claim->node->ports[claim->port];

	if (!peer)
		return text_fail(dump->text, claim->line, error,
				 "this cable leads to \"%s\", which the dump does not list; is it cut off? It ends on line %u",
				 claim->peer_id, dump->text->n_lines);
	if (!claim->peer_port || claim->peer_port > peer->n_ports ||
	    !peer->ports[claim->peer_port].line)
		return text_fail(
			dump->text, claim->line, error,
			"this cable leads to port %llu of \"%s\" (line %u), which the dump does not list; is it cut off or damaged there?",
			(unsigned long long)claim->peer_port, peer->description, peer->line);
	port->peer = peer;
	port->peer_port = claim->peer_port;
	return true;
}

static bool check_claim(const struct dump *dump, const struct claim *claim, GError **error)
{
	const struct port *port = &claim->node->ports[claim->port];
	const struct port *far = &port->peer->ports[port->peer_port];

	if (far->peer == claim->node && far->peer_port == claim->port)
		return true;
	return text_fail(dump->text, claim->line, error,
			 "this cable leads to port %u of \"%s\", but line %u has %s there",
			 port->peer_port, port->peer->description, far->line,
			 far->peer ? "another cable" : "no cable");
}

static bool enter_cables(const struct dump *dump, GError **error)
{
	const struct claim *claims = (const struct claim *)dump->claims->data;

	for (unsigned int i = 0; i < dump->claims->len; i++)
		if (!enter_claim(dump, &claims[i], error))
			return false;
	for (unsigned int i = 0; i < dump->claims->len; i++)
		if (!check_claim(dump, &claims[i], error))
			return false;
	return true;
}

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

static void clear_claim(void *data)
{
	g_free(((struct claim *)data)->peer_id);
}

struct topology *dump_parse(struct text *text, GError **error)
{
	g_autoptr(GHashTable) nodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GArray) claims = g_array_new(false, false, sizeof(struct claim));
	struct dump dump = { text, topology_new(), nodes, claims };

	g_array_set_clear_func(claims, clear_claim);
	text_strip_escapes(text);
	for (char **line = text->lines; *line; line++)
		straighten(*line);
	if (read_nodes(&dump, error) && enter_cables(&dump, error)) {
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
