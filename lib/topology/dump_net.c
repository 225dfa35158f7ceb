// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * ibdiagnet's net_dump. It lists the switches, so an adapter is known only as a neighbour.
 * The columns vary with the release, and are found by their names:
 *
 *   "description", Mellanox, 0x0002c90300001000, LID 1
 *     #     : IB# : Sta : ... : Neighbor Guid      : N# : NLID : Neighbor Description
 *     1/1/1 : 1   : ACT : ... : 0x0002c90300002000 : 1  : 4    : "peer"
 */
#include <string.h>

#include "topology/dump.h"

enum column { LABEL, PORT, PEER_GUID, PEER_LABEL, PEER_LID, PEER_NAME, COLUMNS };

static const char *const column_names[COLUMNS] = {
	"#", "IB#", "Neighbor Guid", "N#", "NLID", "Neighbor Description",
};

/* A cabled port of a switch. */
struct row {
	struct node *node;
	unsigned int line;
	uint64_t port;
	uint64_t peer_guid;
	char *cells[COLUMNS];
};

/* @ports has each port's number, by its switch's GUID and its label. */
struct reader {
	struct dump *dump;
	struct node *node;
	int places[COLUMNS];
	GArray *rows;
	GHashTable *ports;
};

static char *id_of(uint64_t guid, const char *label)
{
	return g_strconcat(guid_name(guid).text, label, NULL);
}

static char **split_cells(const char *line, int most)
{
	char **cells = g_strsplit(line, ":", most);

	for (char **cell = cells; *cell; cell++)
		g_strstrip(*cell);
	return cells;
}

static bool read_columns(struct reader *reader, unsigned int line, const char *text, GError **error)
{
	g_auto(GStrv) cells = split_cells(text, -1);

	for (int column = 0; column < COLUMNS; column++) {
		int *place = &reader->places[column];

		for (*place = 0; cells[*place] && g_ascii_strcasecmp(cells[*place], column_names[column]);)
			++*place;
		if (!cells[*place] || (column == PEER_NAME && cells[*place + 1]))
			return text_fail(reader->dump->text, line, error,
					 "expected the column \"%s\" here", column_names[column]);
	}
	return true;
}

static bool read_switch(struct reader *reader, unsigned int line, const char *text, GError **error)
{
	const char *end = strrchr(text, '"'), *at = strstr(end, "0x");
	g_autofree char *description = g_strndup(text + 1, MAX(end - text - 1, 0));
	uint64_t guid;

	if (!at || !scan_number(&at, 16, &guid))
		return text_fail(reader->dump->text, line, error, "this switch's line has no GUID");
	reader->node = dump_add_node(reader->dump, line, NODE_SWITCH, description, error);
	if (!reader->node)
		return false;
	reader->node->guid = guid;
	return g_hash_table_insert(reader->dump->nodes, id_of(guid, ""), reader->node) ||
	       text_fail(reader->dump->text, line, error,
			 "this switch is listed twice; keep one dump in a file");
}

static bool read_row(struct reader *reader, unsigned int line, const char *text, GError **error)
{
	g_auto(GStrv) cells = split_cells(text, reader->places[PEER_NAME] + 1);
	struct row row = { .node = reader->node, .line = line };
	const char *port, *guid;

	if ((int)g_strv_length(cells) <= reader->places[PEER_NAME])
		return text_fail(reader->dump->text, line, error, "this line is cut off or damaged");
	port = cells[reader->places[PORT]];
	guid = cells[reader->places[PEER_GUID]];
	if (!scan_number(&guid, 16, &row.peer_guid) || !row.peer_guid)
		return true;
	if (!scan_number(&port, 10, &row.port) || !row.port || row.port > MAX_PORT)
		return text_fail(reader->dump->text, line, error, "expected a port's number under IB#");
	for (int column = 0; column < COLUMNS; column++)
		row.cells[column] = g_string_chunk_insert(reader->dump->strings, cells[reader->places[column]]);
	g_array_append_val(reader->rows, row);
	g_hash_table_insert(reader->ports, id_of(row.node->guid, row.cells[LABEL]),
			    GUINT_TO_POINTER(row.port));
	return true;
}

static bool read_line(struct reader *reader, unsigned int line, GError **error)
{
	const char *text = g_strstrip(reader->dump->text->lines[line - 1]);

	if (*text == '"')
		return read_switch(reader, line, text, error);
	if (*text == '#' && strcasestr(text, column_names[PEER_GUID]))
		return read_columns(reader, line, text, error);
	/* A port's label is "1", "1/1/1" or "sw1p1". */
	if (!g_ascii_isdigit(text[g_str_has_prefix(text, "sw") ? 2 : 0]) || !strchr(text, ':') ||
	    !reader->places[PEER_NAME] || !reader->node)
		return true;
	return read_row(reader, line, text, error);
}

static bool add_adapter(struct dump *dump, const struct row *row, const char *id, uint64_t port,
			GError **error)
{
	g_autofree char *description = g_strdelimit(g_strdup(row->cells[PEER_NAME]), "\"", ' ');
	g_autofree char *switch_id = id_of(row->node->guid, "");
	struct node *node = g_hash_table_lookup(dump->nodes, id);
	const char *at = row->cells[PEER_LID];
	uint64_t lid;

	if (!node) {
		node = dump_add_node(dump, row->line, NODE_ADAPTER, description, error);
		if (!node)
			return false;
		node->guid = row->peer_guid;
		g_hash_table_insert(dump->nodes, g_strdup(id), node);
	}
	node_grow(node, port);
	node->ports[port].guid = row->peer_guid;
	if (scan_number(&at, 10, &lid) && lid <= UNICAST_LIDS)
		node->ports[port].lid = lid;
	return dump_add_port(dump, row->line, node, port, switch_id, row->port, error);
}

static bool add_cable(const struct reader *reader, const struct row *row, GError **error)
{
	g_autofree char *label = id_of(row->peer_guid, row->cells[PEER_LABEL]);
	g_autofree char *id = id_of(row->peer_guid, "");
	const struct node *peer = g_hash_table_lookup(reader->dump->nodes, id);
	uint64_t port = GPOINTER_TO_UINT(g_hash_table_lookup(reader->ports, label));
	const char *number = row->cells[PEER_LABEL];

	if (!port && (!scan_number(&number, 10, &port) || *number))
		port = 0;
	if ((!peer || peer->type == NODE_ADAPTER) && port && port <= MAX_ADAPTER_PORT &&
	    !add_adapter(reader->dump, row, id, port, error))
		return false;
	node_grow(row->node, row->port);
	return dump_add_port(reader->dump, row->line, row->node, row->port, id, port, error);
}

bool dump_read_net(struct dump *dump, GError **error)
{
	g_autoptr(GHashTable) ports = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct row));
	struct reader reader = { .dump = dump, .rows = rows, .ports = ports };

	for (unsigned int line = 1; line <= dump->text->n_lines; line++)
		if (!read_line(&reader, line, error))
			return false;
	for (unsigned int i = 0; i < rows->len; i++)
		if (!add_cable(&reader, &g_array_index(rows, struct row, i), error))
			return false;
	return true;
}
