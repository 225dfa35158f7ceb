// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The output of "ibnetdiscover -p": a line for each port, in any order, with
 * type, LID, port and port GUID, for both ends if it has a cable:
 *
 *   CA 4 1 0x0002c90300002001 4x QDR - SW 1 7 0x0002c90300001000 ( 'own' - 'peer' )
 *   SW 1 8 0x0002c90300001000 4x SDR 'own'
 */
#include <inttypes.h>
#include <string.h>

#include "topology/dump.h"

struct end {
	enum node_type type;
	uint64_t lid;
	uint64_t port;
	uint64_t guid;
};

/**
 * struct entry - one line
 * @own: the port that it is about
 * @peer: the other end, if @cabled
 * @description: of the port's node
 * @line: its number
 * @cabled: the port has a cable
 */
struct entry {
	struct end own;
	struct end peer;
	char *description;
	unsigned int line;
	bool cabled;
};

/* From one port GUID of an adapter to the next: 8 on Connect-IB, 1 on the others. */
static const unsigned int guid_steps[] = { 1, 8 };

static bool scan_end(const char **at, struct end *end)
{
	if (scan_word(at, "SW"))
		end->type = NODE_SWITCH;
	else if (scan_word(at, "CA"))
		end->type = NODE_ADAPTER;
	else if (scan_word(at, "RT"))
		end->type = NODE_ROUTER;
	else
		return false;
	return scan_number(at, 10, &end->lid) && scan_number(at, 10, &end->port) &&
	       scan_text(at, "0x") && scan_number(at, 16, &end->guid);
}

/* Width and speed come first, in words that vary with the release. */
static bool scan_rest(struct dump *dump, const char *at, struct entry *entry)
{
	const char *end;

	at += strcspn(at, "-'");
	entry->cabled = scan_text(&at, "-");
	if (entry->cabled && !(scan_end(&at, &entry->peer) && scan_text(&at, "(")))
		return false;
	if (!scan_text(&at, "'"))
		return false;
	end = entry->cabled ? strstr(at, "' - '") : strrchr(at, '\'');
	if (end)
		entry->description = g_strstrip(g_string_chunk_insert_len(dump->strings, at, end - at));
	return end;
}

/*
 * The list has no node GUIDs. Two ports are of one adapter if they have the
 * same description, and both their numbers and their GUIDs follow each other.
 */
static struct node *find_adapter(const struct dump *dump, const struct entry *entry)
{
	for (size_t i = 0; i < G_N_ELEMENTS(guid_steps); i++) {
		uint64_t guid = entry->own.guid - guid_steps[i];
		struct node *node = g_hash_table_lookup(dump->nodes, guid_name(guid).text);

		if (node && node->type == entry->own.type && node->n_ports == entry->own.port - 1 &&
		    node->ports[node->n_ports].guid == guid &&
		    !strcmp(node->description, entry->description))
			return node;
	}
	return NULL;
}

static bool add_entry(struct dump *dump, const struct entry *entry, GError **error)
{
	const struct figure peer = guid_name(entry->peer.guid);
	struct node *node = g_hash_table_lookup(dump->nodes, guid_name(entry->own.guid).text);
	const struct end *own = &entry->own;

	if (!own->port || own->port > MAX_PORT)
		return text_fail(dump->text, entry->line, error,
				 "ports are numbered from 1 to %u, not %" PRIu64, MAX_PORT,
				 own->port);
	if (node && node->type != own->type)
		return text_fail(dump->text, entry->line, error,
				 "line %u gives this GUID to another kind of node", node->line);
	if (!node && own->type != NODE_SWITCH)
		node = find_adapter(dump, entry);
	if (!node) {
		node = dump_add_node(dump, entry->line, own->type, entry->description, error);
		if (!node)
			return false;
		node->guid = own->guid;
	}
	g_hash_table_insert(dump->nodes, g_strdup(guid_name(own->guid).text), node);
	node_grow(node, own->port);
	node->ports[own->port].guid = own->guid;
	node->ports[own->port].lid = own->lid <= UNICAST_LIDS ? own->lid : 0;
	return dump_add_port(dump, entry->line, node, own->port, entry->cabled ? peer.text : NULL,
			     entry->peer.port, error);
}

/*
 * ibnetdiscover lists a switch's ports downwards, and then the adapter that it
 * ran on. If that hangs on port 1, both ends of one cable are the last two lines,
 * and only the unfinished count shows that they are missing.
 */
static bool check_end(const struct dump *dump, const GArray *entries, GError **error)
{
	const struct entry *last, *before;

	if (entries->len < 2)
		return true;
	last = &g_array_index(entries, struct entry, entries->len - 1);
	before = last - 1;
	if (last->own.type != NODE_SWITCH || last->own.port <= 1 ||
	    before->own.guid != last->own.guid || before->own.port != last->own.port + 1)
		return true;
	for (unsigned int i = 0; i < entries->len; i++) {
		const struct end *own = &g_array_index(entries, struct entry, i).own;

		if (own->guid == last->own.guid && own->port < last->own.port)
			return true;
	}
	return text_fail(dump->text, last->line, error,
			 "the list ends before this switch's lower ports; is it cut off?");
}

static int by_port(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return (a->own.port > b->own.port) - (a->own.port < b->own.port);
}

bool dump_read_port_list(struct dump *dump, GError **error)
{
	g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct entry));

	for (unsigned int i = 0; i < dump->text->n_lines; i++) {
		const char *at = dump->text->lines[i];
		struct entry entry = { .line = i + 1 };

		if (!scan_end(&at, &entry.own))
			continue;
		if (!scan_rest(dump, at, &entry))
			return text_fail(dump->text, entry.line, error,
					 "this line of the port list is cut off or damaged");
		g_array_append_val(entries, entry);
	}
	if (!check_end(dump, entries, error))
		return false;
	/* find_adapter() needs an adapter's lower port first. */
	g_array_sort(entries, by_port);
	for (unsigned int i = 0; i < entries->len; i++)
		if (!add_entry(dump, &g_array_index(entries, struct entry, i), error))
			return false;
	return true;
}
