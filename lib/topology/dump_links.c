// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The output of iblinkinfo. It names the far end of a cable only by its LID:
 *
 *   CA: description:
 *     0x0002c90300002001  4  1[  ] ==( 4X 10.0 Gbps Active/ LinkUp)==>  1  7[  ] "peer" ( )
 *   Switch: 0x0002c90300001000 description:
 *     1  7[  ] ==( 4X 10.0 Gbps Active/ LinkUp)==>  4  1[  ] "peer" ( )
 *
 * With -l there are no headings, and each end of a cable begins with a GUID. With
 * --switches-only, an adapter is known only as a neighbour.
 */
#include <inttypes.h>
#include <string.h>

#include "topology/dump.h"

static char *id_of(uint64_t lid)
{
	return g_strdup_printf("LID %" PRIu64, lid);
}

/* Returns false if @at is no heading, or with @error set. */
static bool read_heading(struct dump *dump, unsigned int line, const char *at, struct node **node,
			 GError **error)
{
	bool is_switch = scan_text(&at, "Switch");
	g_autofree char *description = NULL;
	uint64_t guid = 0;

	if (is_switch) {
		scan_text(&at, ":");
		if (!scan_text(&at, "0x") || !scan_number(&at, 16, &guid))
			return false;
	} else if (!scan_text(&at, "CA:")) {
		return false;
	}
	description = g_strchomp(g_strdup(at));
	if (!g_str_has_suffix(description, ":"))
		return false;
	description[strlen(description) - 1] = '\0';
	*node = dump_add_node(dump, line, is_switch ? NODE_SWITCH : NODE_ADAPTER, description, error);
	if (*node)
		(*node)->guid = guid;
	return *node;
}

/**
 * struct link - a port's line
 * @line: its number
 * @node: that of the heading above it, or NULL
 * @name: with -l, its node's description
 * @peer_name: the description of the far end
 * @guid: the port's, or 0
 * @lid: the port's
 * @port: its number
 * @peer_lid: at the far end
 * @peer_port: likewise
 */
struct link {
	unsigned int line;
	struct node *node;
	char *name, *peer_name;
	uint64_t guid, lid, port, peer_lid, peer_port;
};

static bool is_lid(uint64_t lid)
{
	return lid && lid <= UNICAST_LIDS;
}

static bool read_link(struct dump *dump, struct link link, const char *at, GArray *links,
		      GError **error)
{
	const char *far = strstr(at, "==>"), *name = NULL, *name_end = NULL;
	const char *open = far ? strchr(far, '"') : NULL;
	uint64_t peer_guid;

	if (scan_text(&at, "0x"))
		scan_number(&at, 16, &link.guid);
	if (open && scan_text(&at, "\"")) {
		name = at;
		name_end = g_strrstr_len(at, MAX(far - at, 0), "\"");
		at = name_end ? name_end + 1 : "";
	}
	if (!link.node && !name)
		return text_fail(dump->text, link.line, error,
				 "this port belongs to no Switch or CA line; keep all of iblinkinfo's output");
	if (!open || !scan_number(&at, 10, &link.lid))
		return text_fail(dump->text, link.line, error, "this line is cut off or damaged");
	far += strlen("==>");
	if (scan_text(&far, "0x"))
		scan_number(&far, 16, &peer_guid);
	if (!scan_number(&far, 10, &link.peer_lid))
		return true;
	if (!scan_number(&at, 10, &link.port) || !scan_number(&far, 10, &link.peer_port) ||
	    link.port > MAX_PORT)
		return text_fail(dump->text, link.line, error,
				 "this line is damaged; expected a LID and a port at each end");
	if (!is_lid(link.lid) || !is_lid(link.peer_lid)) {
		dump->topology->inactive_line = dump->topology->inactive_line ?: link.line;
		return true;
	}
	link.name = name ? g_string_chunk_insert_len(dump->strings, name, name_end - name) : NULL;
	link.peer_name = g_string_chunk_insert_len(dump->strings, open + 1,
						   MAX(strrchr(open, '"') - open - 1, 0));
	g_array_append_val(links, link);
	return true;
}

static bool add_link(struct dump *dump, const struct link *link, GError **error)
{
	g_autofree char *id = id_of(link->lid);
	g_autofree char *peer_id = id_of(link->peer_lid);
	struct node *other = g_hash_table_lookup(dump->nodes, id), *node = link->node;

	/* All ports of a switch have its LID, and each of an adapter has its own. */
	if (link->name && other)
		other->type = NODE_SWITCH;
	if (link->name)
		node = other ?: dump_add_node(dump, link->line, NODE_ADAPTER, link->name, error);
	if (!node)
		return false;
	if (other && other != node)
		return text_fail(dump->text, link->line, error,
				 "%s is already on line %u; keep one dump in a file", id, other->line);
	g_hash_table_insert(dump->nodes, g_steal_pointer(&id), node);
	node_grow(node, link->port);
	node->guid = node->guid ?: link->guid;
	node->ports[link->port].guid = link->guid;
	node->ports[link->port].lid = link->lid;
	return dump_add_port(dump, link->line, node, link->port, peer_id, link->peer_port, error);
}

static bool add_unlisted_adapter(struct dump *dump, const struct link *link, GError **error)
{
	g_autofree char *id = id_of(link->peer_lid);
	const struct link back = {
		link->line, NULL, link->peer_name, .lid = link->peer_lid, .port = link->peer_port,
		.peer_lid = link->lid, .peer_port = link->port,
	};

	return link->peer_port > MAX_ADAPTER_PORT || g_hash_table_contains(dump->nodes, id) ||
	       add_link(dump, &back, error);
}

bool dump_read_links(struct dump *dump, GError **error)
{
	g_autoptr(GArray) links = g_array_new(false, false, sizeof(struct link));
	struct node *node = NULL;
	bool only_switches = true;
	GError *cause = NULL;

	for (unsigned int line = 1; !cause && line <= dump->text->n_lines; line++) {
		const char *at = dump->text->lines[line - 1];

		if (strstr(at, "] ==("))
			read_link(dump, (struct link){ line, .node = node }, at, links, &cause);
		else if (read_heading(dump, line, at, &node, &cause))
			only_switches &= node->type == NODE_SWITCH;
	}
	if (!cause && !links->len && dump->topology->inactive_line)
		text_fail(dump->text, dump->topology->inactive_line, &cause,
			  "this port has no LID; run iblinkinfo while a subnet manager is up");
	for (guint i = 0; !cause && i < links->len; i++)
		add_link(dump, &g_array_index(links, struct link, i), &cause);
	for (guint i = 0; !cause && node && only_switches && i < links->len; i++)
		add_unlisted_adapter(dump, &g_array_index(links, struct link, i), &cause);
	if (cause)
		g_propagate_error(error, cause);
	return !cause;
}
