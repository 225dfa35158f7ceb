// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "engine/fabric/routes.h"

#include <glib/gstdio.h>
#include <string.h>
#include <utime.h>

#include "base/error.h"
#include "engine/fabric/daemon.h"
#include "engine/fabric/opensm.h"

/* Change it with struct routes. */
#define FORMAT "routes 2"

#define MOST_BYTES (512LL << 20)
#define MOST_FILES 256

struct entry {
	char *path;
	GStatBuf status;
};

static size_t routes_size(const struct routes *routes)
{
	return sizeof(*routes) + routes->n_nodes * sizeof(uint16_t) +
	       (size_t)routes->n_switches * routes->n_blocks * LFT_BLOCK;
}

struct routes *routes_new(const struct topology *topology)
{
	const struct routes start = {
		.n_nodes = topology->n_switches + topology->n_hosts,
		.n_switches = topology->n_switches,
		.n_blocks = topology->n_lids / LFT_BLOCK + 1,
	};
	struct routes *routes = g_malloc0(routes_size(&start));

	*routes = start;
	return routes;
}

static bool add_program(GChecksum *sum, const char *program, GError **error)
{
	g_autofree char *path = daemon_find(program, error);
	g_autofree char *bytes = NULL;
	size_t size;

	if (!path)
		return false;
	if (!g_file_get_contents(path, &bytes, &size, NULL))
		return error_broken(error, "cannot read %s", path);
	g_checksum_update(sum, (const guchar *)bytes, (gssize)size);
	return true;
}

char *routes_key(const struct topology *topology, const char *routing, GError **error)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
	g_autofree char *start = g_strdup_printf(FORMAT ", %u hosts\n", topology->n_hosts);
	g_autofree char *config = opensm_config(routing);
	g_autofree char *net = ibsim_net(topology);

	g_checksum_update(sum, (const guchar *)start, -1);
	g_checksum_update(sum, (const guchar *)config, -1);
	g_checksum_update(sum, (const guchar *)net, -1);
	if (!add_program(sum, "ibsim", error) ||
	    !add_program(sum, "opensm", error))
		return NULL;
	return g_strdup(g_checksum_get_string(sum));
}

static char *cache_path(const char *key)
{
	return g_build_filename(g_get_user_cache_dir(), "cmstorm", "routes", key, NULL);
}

/* It covers the key, so that a file under another's name counts as damaged. */
static void write_checksum(char *checksum, const char *key, const struct routes *routes, size_t size)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);

	g_checksum_update(sum, (const guchar *)key, -1);
	g_checksum_update(sum, (const guchar *)routes + sizeof(routes->checksum),
			  (gssize)(size - sizeof(routes->checksum)));
	g_strlcpy(checksum, g_checksum_get_string(sum), sizeof(routes->checksum));
}

bool routes_load(const char *key, struct routes **routes)
{
	g_autofree char *path = cache_path(key);
	g_autofree struct routes *stored = NULL;
	char checksum[sizeof(stored->checksum)] = {};
	size_t size;

	if (!g_file_get_contents(path, (char **)&stored, &size, NULL) || size != routes_size(*routes))
		return false;
	write_checksum(checksum, key, stored, size);
	if (memcmp(checksum, stored->checksum, sizeof(checksum)) != 0)
		return false;
	utime(path, NULL);
	g_free(*routes);
	*routes = g_steal_pointer(&stored);
	return true;
}

static int newest_first(const void *a, const void *b)
{
	const struct entry *one = a, *other = b;

	return (one->status.st_mtime < other->status.st_mtime) -
	       (one->status.st_mtime > other->status.st_mtime);
}

static void make_room(const char *directory, long long bytes)
{
	g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
	g_autoptr(GDir) dir = g_dir_open(directory, 0, NULL);
	const char *name;

	while (dir && (name = g_dir_read_name(dir))) {
		struct entry entry = { .path = g_build_filename(directory, name, NULL) };

		g_lstat(entry.path, &entry.status);
		g_array_append_val(entries, entry);
	}
	g_array_sort(entries, newest_first);
	for (guint i = 0; i < entries->len; i++) {
		const struct entry *entry = &g_array_index(entries, struct entry, i);

		bytes += entry->status.st_size;
		if (bytes > MOST_BYTES || i + 1 >= MOST_FILES)
			g_unlink(entry->path);
		g_free(entry->path);
	}
}

void routes_store(const char *key, struct routes *routes)
{
	g_autofree char *path = cache_path(key);
	g_autofree char *directory = g_path_get_dirname(path);
	size_t size = routes_size(routes);

	write_checksum(routes->checksum, key, routes, size);
	g_mkdir_with_parents(directory, 0700);
	make_room(directory, (long long)size);
	g_file_set_contents_full(path, (char *)routes, (gssize)size,
				 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600,
				 NULL);
}
