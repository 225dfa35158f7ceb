// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <glib/gstdio.h>

#include "base/hostlist.h"
#include "base/json.h"
#include "input/sysfs/snapshot.h"
#include "report/snapshots.h"

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_"
#define MAX_NAME 64
#define DRAFT ".draft"

/**
 * struct snapshots - a directory that is being written
 * @storm: whose hosts it gets
 * @path: the directory
 * @before: where the hosts go before the storm
 * @with_before: they do go there
 * @earlier: the files of the set that this one replaces
 * @written: its own, under hidden names that end in DRAFT
 * @names: the hosts', each different
 * @error: the first failure
 */
struct snapshots {
	const struct storm *storm;
	char *path;
	char *before;
	bool with_before;
	GPtrArray *earlier, *written;
	GPtrArray *names;
	GError *error;
};

/* Hosts that share a name, as the adapters of one machine do, get their numbers after it. */
static GPtrArray *name_hosts(const struct storm *storm)
{
	g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

	for (unsigned int i = 0; i < storm->plan->n_hosts; i++) {
		g_autofree char *word = host_short_name(topology_host_name(storm->topology, i));
		GString *name = g_string_truncate(g_string_new(word), MAX_NAME);

		g_strcanon(name->str, NAME_CHARACTERS, '_');
		while (!name->len || g_hash_table_contains(taken, name->str))
			g_string_append_printf(name, "_%u", i);
		g_hash_table_add(taken, name->str);
		g_ptr_array_add(names, g_string_free(name, false));
	}
	return names;
}

static bool is_simulated(const char *file)
{
	struct cm_host *host = snapshot_load(file, NULL);
	GStatBuf status;
	bool simulated = host ? host->boot_id && g_str_has_prefix(host->boot_id, GUEST_BOOT_ID) :
				!g_stat(file, &status) && !status.st_size;

	cm_host_free(host);
	return simulated;
}

static bool list_earlier(const char *path, GPtrArray *files, GError **error)
{
	g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
	const char *name;

	while (directory && (name = g_dir_read_name(directory))) {
		char *file;

		if (!g_str_has_suffix(name, ".json"))
			continue;
		file = g_build_filename(path, name, NULL);
		g_ptr_array_add(files, file);
		if (!is_simulated(file))
			return error_refuse(error,
					    "%s is no snapshot of cmstorm's; give --snapshots a directory of its own",
					    file);
	}
	return true;
}

/* Counters begin at 0, so only a reboot or a link that went down needs the state before. */
static bool needs_before(const struct plan *plan)
{
	for (unsigned int i = 0; i < plan->n_events; i++)
		if (plan->events[i].action == STORM_REBOOT || plan->events[i].action == STORM_UNLINK)
			return true;
	return false;
}

struct snapshots *snapshots_open(const char *path, const struct storm *storm, bool with_before,
				 GError **error)
{
	g_autofree char *before = g_build_filename(path, SNAPSHOTS_BEFORE, NULL);
	g_autoptr(GPtrArray) earlier = g_ptr_array_new_with_free_func(g_free);
	struct snapshots *snapshots;

	with_before |= needs_before(storm->plan);
	if (!list_earlier(path, earlier, error) || !list_earlier(before, earlier, error))
		return NULL;
	if (!*path || g_mkdir_with_parents(with_before ? before : path, 0777)) {
		error_refuse(error, "--snapshots %s: %s", path, g_strerror(*path ? errno : ENOENT));
		return NULL;
	}
	snapshots = g_new(struct snapshots, 1);
	*snapshots = (struct snapshots){
		.storm = storm,
		.path = g_strdup(path),
		.before = g_steal_pointer(&before),
		.with_before = with_before,
		.earlier = g_steal_pointer(&earlier),
		.written = g_ptr_array_new_with_free_func(g_free),
		.names = name_hosts(storm),
	};
	return snapshots;
}

static void follow_cable(const struct storm *storm, unsigned int index, bool after,
			 struct cm_port *port)
{
	unsigned int cable = topology_host_cable(storm->topology, index);
	bool down = false;

	port->link_downed = 0;
	for (unsigned int i = 0; after && i < storm->plan->n_events; i++) {
		const struct storm_event *event = &storm->plan->events[i];

		if (event->host != cable ||
		    (event->action != STORM_UNLINK && event->action != STORM_RELINK))
			continue;
		port->link_downed += !down && event->action == STORM_UNLINK;
		down = event->action == STORM_UNLINK;
	}
	port->state = down ? "DOWN" : "ACTIVE";
}

void snapshots_add(struct snapshots *snapshots, unsigned int index, bool after,
		   struct cm_host *host)
{
	const char *directory = after ? snapshots->path : snapshots->before;
	const char *name = snapshots->names->pdata[index];
	char *path;
	FILE *file;

	if ((!after && !snapshots->with_before) || snapshots->error)
		return;
	path = g_strdup_printf("%s/.%s" DRAFT, directory, name);
	g_ptr_array_add(snapshots->written, path);
	file = fopen(path, "we");
	if (file && host) {
		json_auto_t *json = NULL;

		host->hostname = intern(name);
		follow_cable(snapshots->storm, index, after, host->ports->pdata[0]);
		json = snapshot_take(host);
		json_print(file, json, false);
	}
	if (!file || (ferror(file) | fclose(file)))
		error_broken(&snapshots->error, "%s: %s", directory, g_strerror(errno));
}

static void publish(struct snapshots *snapshots, const char *draft)
{
	const char *name = strrchr(draft, '/') + 2;
	g_autofree char *path = g_strdup_printf("%.*s%.*s.json", (int)(name - 1 - draft), draft,
						(int)(strlen(name) - strlen(DRAFT)), name);

	if (g_rename(draft, path) && !snapshots->error)
		error_broken(&snapshots->error, "%s: %s", path, g_strerror(errno));
}

bool snapshots_close(struct snapshots *snapshots, bool keep, GError **error)
{
	bool written;

	if (!snapshots)
		return true;
	keep = keep && !snapshots->error;
	for (guint i = 0; keep && i < snapshots->earlier->len; i++)
		g_unlink(snapshots->earlier->pdata[i]);
	for (guint i = 0; i < snapshots->written->len; i++) {
		if (keep)
			publish(snapshots, snapshots->written->pdata[i]);
		else
			g_unlink(snapshots->written->pdata[i]);
	}
	g_rmdir(snapshots->before);
	written = !snapshots->error;
	if (!written)
		g_propagate_error(error, snapshots->error);
	g_ptr_array_unref(snapshots->earlier);
	g_ptr_array_unref(snapshots->written);
	g_ptr_array_unref(snapshots->names);
	g_free(snapshots->before);
	g_free(snapshots->path);
	g_free(snapshots);
	return written;
}
