// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What the readers of all forms do: scan a line, and note its nodes and cables. */
#include "topology/dump.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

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
	const struct claim claim = {
		node, g_string_chunk_insert(dump->strings, peer_id ?: ""), peer_port, port, line,
	};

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

bool dump_enter_cables(const struct dump *dump, GError **error)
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
