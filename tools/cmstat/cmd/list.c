// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmstat list: the listeners, and the connections that are being set up or torn down. */
#include <inttypes.h>
#include <stdio.h>

#include "base/table.h"
#include "cmd/command.h"
#include "host/ids.h"
#include "input/sysfs/snapshot.h"

static bool is_wanted(const struct cm_id *id, const void *data)
{
	const struct cmstat_options *options = data;

	return (options->all || id->state == ID_LISTENING || cm_id_is_unfinished(id)) &&
	       (!options->port || id->port == options->port || id->peer_port == options->port) &&
	       (!options->pid || id->process.pid == options->pid);
}

static void add_number(struct table *table, int64_t number)
{
	table_add(table, "%s", number == TREE_ABSENT ? "-" : figure_count((double)number).text);
}

static void add_place(struct table *table, const struct cm_id *id)
{
	g_autofree char *local = endpoint_text(id->address, id->port);
	g_autofree char *who = process_text(&id->process);

	table_add(table, "%s%s", who, id->process.stopped ? " (stopped)" : "");
	table_add(table, "%s", id->device ?: "all");
	if (id->port == TREE_ABSENT && id->service_id)
		table_add(table, "service 0x%" PRIx64, id->service_id);
	else
		table_add(table, "%s", local);
}

static void add_listener(struct table *table, const struct cm_id *id, bool exact)
{
	add_place(table, id);
	add_number(table, id->unanswered);
	if (!exact)
		return;
	add_number(table, id->queued);
	add_number(table, id->parked);
	add_number(table, id->running);
}

static void add_connection(struct table *table, const struct cm_id *id, bool exact)
{
	g_autofree char *peer = endpoint_text(id->peer, id->peer_port);

	add_place(table, id);
	table_add(table, "%s", peer);
	table_add(table, "%s", cm_id_state_names[id->state]);
	if (!exact)
		return;
	table_add(table, "%s", id->cm_state ?: "-");
	table_add(table, "%s", id->age_ms == TREE_ABSENT ? "-" :
			       figure_seconds((double)id->age_ms / 1e3).text);
	add_number(table, id->tries);
	add_number(table, id->mras);
}

/* The last @exact_columns are the patched module's. */
static const struct listing {
	const char *headings[9];
	unsigned int columns, exact_columns, labels;
	void (*add)(struct table *table, const struct cm_id *id, bool exact);
} listeners = {
	{ "Listener", "Device", "Address", "Unanswered", "Queued", "Parked", "Running" },
	4, 3, 3, add_listener,
}, connections = {
	{ "Process", "Device", "Address", "Peer", "State", "CM state", "Age", "Tries", "MRAs" },
	5, 4, 6, add_connection,
};

static void print_ids(const struct listing *listing, const GPtrArray *ids, bool exact, const char *none)
{
	unsigned int columns = listing->columns + exact * listing->exact_columns;
	struct table *table = table_new(columns, MIN(listing->labels, columns));
	g_autoptr(GString) out = g_string_new(NULL);

	for (unsigned int i = 0; i < columns; i++)
		table_add(table, "%s", listing->headings[i]);
	for (guint i = 0; i < ids->len; i++)
		listing->add(table, ids->pdata[i], exact);
	table_to_text(table, "", out);
	table_free(table);
	fputs(ids->len ? out->str : none, stdout);
}

static void print_list(const struct cm_host *host, bool all)
{
	print_ids(&listeners, host->listeners, host->exact_ids, "No listener.\n");
	putchar('\n');
	print_ids(&connections, host->connections, host->exact_ids,
		  all ? "No connection.\n" : "No connection is being set up or torn down.\n");
	if (host->module == MODULE_PATCHED && !host->exact_ids)
		puts("\nAges, tries and queued requests take root, debugfs and auto_mra=Y.");
}

/**
 * cmstat_list - list the live host's listeners and connections
 * @options: the command line
 * @error: why they cannot be listed
 *
 * Return: the exit status.
 */
enum cmstat_exit cmstat_list(const struct cmstat_options *options, GError **error)
{
	struct cm_host *host = cm_host_read("", error);

	if (!host || !cm_host_require_ports(host, error) || !ids_read(host, true, error)) {
		cm_host_free(host);
		return CMSTAT_CANNOT_TELL;
	}
	cm_ids_keep(host->listeners, is_wanted, options);
	cm_ids_keep(host->connections, is_wanted, options);
	if (options->json)
		cmstat_print_json(snapshot_ids(host), false);
	else
		print_list(host, options->all);
	cm_host_free(host);
	return CMSTAT_HEALTHY;
}
