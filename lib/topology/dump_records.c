// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * ibnetdiscover's usual output, with or without -g, and ibsim's net files. A
 * record is a node's line and then one for each cabled port:
 *
 *   Switch 36 "S-0002c90300001000"  # "description" enhanced port 0 lid 1 lmc 0
 *   [1][ext 7] "H-0002c90300002000"[2](2c90300002002)  # remarks
 *
 *   Ca 2 "H-0002c90300002000"  # "description"
 *   [2](2c90300002002) "S-0002c90300001000"[1][ext 7]  # remarks
 */
#include <inttypes.h>
#include <string.h>

#include "topology/dump.h"

/**
 * struct reader - where the reading stands
 * @dump: what has been read
 * @node: the record that port lines belong to, or NULL before the first
 * @guid: from a line such as "caguid=0x1", for the next record; else 0
 * @line: the line's number
 */
struct reader {
	struct dump *dump;
	struct node *node;
	uint64_t guid;
	unsigned int line;
};

static bool fail_damaged(const struct reader *reader, const char *expected, GError **error)
{
	const struct text *text = reader->dump->text;

	if (reader->line == text->n_lines && text->unterminated)
		return text_fail(text, reader->line, error, "the dump is cut off in this line");
	return text_fail(text, reader->line, error, "this line is cut off or damaged; expected %s",
			 expected);
}

/* ibnetdiscover makes an ID of a letter for the type and the node's GUID. */
static uint64_t guid_in_id(const char *id)
{
	guint64 guid;

	if (strlen(id) == strlen("S-0123456789abcdef") && id[1] == '-' &&
	    g_ascii_string_to_unsigned(id + 2, 16, 0, G_MAXUINT64, &guid, NULL))
		return guid;
	return 0;
}

/* *@at follows the opening quote. */
static char *scan_id(const char **at)
{
	const char *end = strchr(*at, '"');
	char *id;

	if (!end)
		return NULL;
	id = g_strndup(*at, end - *at);
	*at = end + 1;
	if (guid_in_id(id)) {
		id[0] = g_ascii_toupper(id[0]);
		for (char *digit = id + 1; *digit; digit++)
			*digit = g_ascii_tolower(*digit);
	}
	return id;
}

/* A description may hold quotes, and releases before 2007 put none around it. */
static char *scan_description(const char *at, const char *id)
{
	const char *end;

	if (!scan_text(&at, "#"))
		return g_strdup(id);
	if (scan_text(&at, "\"")) {
		end = strrchr(at, '"');
		return end ? g_strndup(at, end - at) : NULL;
	}
	/* In a file that was written by hand, this is a remark. */
	if (!guid_in_id(id))
		return g_strdup(id);
	end = strstr(at, " enhanced port 0") ?: strstr(at, " base port 0");
	return end ? g_strndup(at, end - at) : g_strdup(at);
}

/* A switch's console drops tabs, so the number of ports may follow at once. */
static bool scan_type(const char **at, enum node_type *type)
{
	if (scan_text(at, "Switch"))
		*type = NODE_SWITCH;
	else if (scan_text(at, "Ca") || scan_text(at, "Hca"))
		*type = NODE_ADAPTER;
	else if (scan_text(at, "Rt"))
		*type = NODE_ROUTER;
	else
		return false;
	return true;
}

static bool read_node(struct reader *reader, enum node_type type, uint64_t n_ports, const char *at,
		      GError **error)
{
	g_autofree char *id = scan_id(&at);
	g_autofree char *description = id ? scan_description(at, id) : NULL;
	struct dump *dump = reader->dump;
	struct node *node;

	if (!description)
		return fail_damaged(reader, "a closing quote", error);
	if (!n_ports || n_ports > MAX_PORT)
		return text_fail(dump->text, reader->line, error,
				 "a node has 1 to %u ports, not %" PRIu64, MAX_PORT, n_ports);
	node = g_hash_table_lookup(dump->nodes, id);
	if (node)
		return text_fail(dump->text, reader->line, error,
				 "\"%s\" is already on line %u; keep one dump in a file", id,
				 node->line);
	node = dump_add_node(dump, reader->line, type, description, error);
	if (!node)
		return false;
	node_grow(node, n_ports);
	node->guid = guid_in_id(id) ?: reader->guid;
	g_hash_table_insert(dump->nodes, g_steal_pointer(&id), node);
	reader->node = node;
	reader->guid = 0;
	return true;
}

static bool scan_between(const char **at, const char *open, unsigned int base, uint64_t *number,
			 const char *close)
{
	const char *end = *at;

	if (!scan_text(&end, open) || !scan_number(&end, base, number) || !scan_text(&end, close))
		return false;
	*at = end;
	return true;
}

/* An adapter's port line ends as in: # lid 4 lmc 0 "the switch" lid 1 4xQDR */
static void scan_lid(const char *at, struct port *port)
{
	uint64_t lid, lmc;

	at = strchr(at, '#');
	if (at && scan_text(&at, "#") && scan_word(&at, "lid") && scan_number(&at, 10, &lid) &&
	    scan_word(&at, "lmc") && scan_number(&at, 10, &lmc) && lid <= UNICAST_LIDS &&
	    lmc <= MAX_LMC) {
		port->lid = lid;
		port->lmc = lmc;
	}
}

static bool read_port(struct reader *reader, uint64_t port, const char *at, GError **error)
{
	uint64_t guid = 0, peer_port = 1, label;
	g_autofree char *peer_id = NULL;

	scan_between(&at, "[ext", 10, &label, "]");
	scan_between(&at, "(", 16, &guid, ")");
	/* A shell's "[1] 4711" and "[1]+ Done" start alike. */
	if (!scan_text(&at, "\"")) {
		if (*at && !guid && !scan_text(&at, "("))
			return true;
		return fail_damaged(reader, "the quoted ID of a node", error);
	}
	peer_id = scan_id(&at);
	if (!peer_id)
		return fail_damaged(reader, "a closing quote", error);
	/* ibsim takes port 1 where none is named; ibnetdiscover always names one. */
	if (!scan_between(&at, "[", 10, &peer_port, "]") &&
	    (scan_text(&at, "[") || guid_in_id(peer_id)))
		return fail_damaged(reader, "a port in brackets after the ID", error);
	if (!reader->node)
		return text_fail(reader->dump->text, reader->line, error,
				 "this port belongs to no Switch or Ca line; is the dump's start cut off?");
	if (!dump_add_port(reader->dump, reader->line, reader->node, port, peer_id, peer_port,
			   error))
		return false;
	reader->node->ports[port].guid = guid;
	scan_lid(at, &reader->node->ports[port]);
	return true;
}

/* These change what the other lines of a net file mean, so they cannot be passed over. */
static bool is_ibsim_macro(const char *line)
{
	const char *include = line, *module = line;

	return (scan_word(&include, "include") && scan_text(&include, "\"")) ||
	       (scan_text(&module, "module") && scan_text(&module, "=")) || scan_text(&line, "@[");
}

static bool read_line(struct reader *reader, const char *at, GError **error)
{
	enum node_type type;
	uint64_t number;

	if (scan_between(&at, "[", 10, &number, "]"))
		return read_port(reader, number, at, error);
	if (scan_text(&at, "switchguid=") || scan_text(&at, "caguid=")) {
		scan_number(&at, 16, &reader->guid);
	} else if (scan_type(&at, &type)) {
		if (scan_number(&at, 10, &number) && scan_text(&at, "\""))
			return read_node(reader, type, number, at, error);
	} else if (is_ibsim_macro(at)) {
		return text_fail(reader->dump->text, reader->line, error,
				 "ibsim's include, module and alias lines are not read; load the file in ibsim and dump it with ibnetdiscover");
	}
	return true;
}

bool dump_read_records(struct dump *dump, GError **error)
{
	struct reader reader = { .dump = dump };

	for (reader.line = 1; reader.line <= dump->text->n_lines; reader.line++)
		if (!read_line(&reader, dump->text->lines[reader.line - 1], error))
			return false;
	return true;
}
