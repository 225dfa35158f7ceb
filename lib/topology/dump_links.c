// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The output of iblinkinfo. It names the far end of a cable only by its LID:
 *
 *   CA: description:
 *     0x0002c90300002001  4  1[  ] ==( 4X 10.0 Gbps Active/ LinkUp)==>  1  7[  ] "peer" ( )
 *   Switch: 0x0002c90300001000 description:
 *     1  7[  ] ==( 4X 10.0 Gbps Active/ LinkUp)==>  4  1[  ] "peer" ( )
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

static bool name_node(struct dump *dump, unsigned int line, struct node *node, uint64_t lid,
		      GError **error)
{
	g_autofree char *id = id_of(lid);
	const struct node *other = g_hash_table_lookup(dump->nodes, id);

	if (!lid || lid > UNICAST_LIDS)
		return text_fail(dump->text, line, error,
				 "this port has no LID; run iblinkinfo while a subnet manager is up");
	if (other && other != node)
		return text_fail(dump->text, line, error,
				 "%s is already on line %u; keep one dump in a file", id, other->line);
	g_hash_table_insert(dump->nodes, g_steal_pointer(&id), node);
	return true;
}

static bool read_link(struct dump *dump, unsigned int line, const char *at, struct node *node,
		      GError **error)
{
	const char *far = strstr(at, "==>");
	uint64_t guid = 0, lid, port, peer_lid, peer_port;
	g_autofree char *peer_id = NULL;

	if (!node)
		return text_fail(dump->text, line, error,
				 "this port belongs to no Switch or CA line; run iblinkinfo without -l, and keep all of its output");
	if (scan_text(&at, "0x"))
		scan_number(&at, 16, &guid);
	if (!far || !strchr(far, '"') || !scan_number(&at, 10, &lid))
		return text_fail(dump->text, line, error, "this line is cut off or damaged");
	far += strlen("==>");
	if (!scan_number(&far, 10, &peer_lid))
		return true;
	if (!scan_number(&at, 10, &port) || !scan_number(&far, 10, &peer_port) || port > MAX_PORT)
		return text_fail(dump->text, line, error,
				 "this line is damaged; expected a LID and a port at each end");
	peer_id = id_of(peer_lid);
	node_grow(node, port);
	node->guid = node->guid ?: guid;
	node->ports[port].guid = guid;
	node->ports[port].lid = lid;
	return name_node(dump, line, node, lid, error) &&
	       dump_add_port(dump, line, node, port, peer_id, peer_port, error);
}

bool dump_read_links(struct dump *dump, GError **error)
{
	struct node *node = NULL;

	for (unsigned int line = 1; line <= dump->text->n_lines; line++) {
		const char *at = dump->text->lines[line - 1];
		GError *cause = NULL;

		if (strstr(at, "] ==("))
			read_link(dump, line, at, node, &cause);
		else
			read_heading(dump, line, at, &node, &cause);
		if (cause) {
			g_propagate_error(error, cause);
			return false;
		}
	}
	return true;
}
