// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Which host has which address, from snapshots or from a dump of the fabric. */
#include <inttypes.h>
#include <string.h>

#include "base/hostlist.h"
#include "fleet/load.h"
#include "input/sysfs/snapshot.h"
#include "topology/topology.h"

#define MAX_LMC 7

static void name_lid(GHashTable *names, int64_t lid, char *name)
{
	g_hash_table_insert(names, g_strdup_printf("lid:%" PRId64, lid), name);
}

static void name_ports(GHashTable *names, const struct member *member)
{
	const struct cm_host *host = member->diagnosis.host;

	for (guint i = 0; host && i < host->ports->len; i++) {
		const struct cm_port *port = host->ports->pdata[i];

		for (int path = 0; port->lid > 0 && path < 1 << CLAMP(port->lmc, 0, MAX_LMC); path++)
			name_lid(names, port->lid + path, g_strdup(member->name));
		for (guint each = 0; each < port->addresses->len; each++)
			g_hash_table_insert(names, g_strdup(port->addresses->pdata[each]),
					    g_strdup(member->name));
	}
}

/* A host that has crashed is only among the snapshots from before the job. */
static bool read_snapshots(GHashTable *names, const char *path, GError **error)
{
	g_autofree char *inside = g_build_filename(path, SNAPSHOTS_BEFORE, NULL);
	const char *const paths[] = { inside, path };

	for (size_t i = !g_file_test(inside, G_FILE_TEST_IS_DIR); i < G_N_ELEMENTS(paths); i++) {
		g_autoptr(GPtrArray) members = members_load(paths[i], error);

		if (!members)
			return false;
		for (guint each = 0; each < members->len; each++)
			name_ports(names, members->pdata[each]);
	}
	return true;
}

static bool read_dump(GHashTable *names, const char *path, GError **error)
{
	struct topology *topology = topology_read(path, error);
	g_autoptr(GHashTable) by_lid = NULL;
	void *lid, *description;
	GHashTableIter each;

	if (!topology)
		return false;
	by_lid = topology_names_by_lid(topology);
	g_hash_table_iter_init(&each, by_lid);
	while (g_hash_table_iter_next(&each, &lid, &description))
		name_lid(names, GPOINTER_TO_UINT(lid), host_short_name(description));
	topology_free(topology);
	return true;
}

/**
 * names_load - find the hosts' names
 * @names: gets them, by their addresses as cm_address_text() writes those; it frees both
 * @path: a directory of snapshots, or what ibnetdiscover printed
 * @error: why it gives no name
 *
 * Return: true if it gives some.
 */
bool names_load(GHashTable *names, const char *path, GError **error)
{
	if (!(g_file_test(path, G_FILE_TEST_IS_DIR) ? read_snapshots : read_dump)(names, path, error))
		return false;
	return g_hash_table_size(names) ||
	       error_refuse(error, "--names: %s has no host's LID or address", path);
}
