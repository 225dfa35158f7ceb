// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "engine/fabric/cache.h"

#include <glib/gstdio.h>
#include <string.h>
#include <utime.h>

#define MOST_BYTES (512LL << 20)
#define MOST_FILES 256

struct entry {
	char *path;
	GStatBuf status;
};

static char *cache_path(const char *key)
{
	return g_build_filename(g_get_user_cache_dir(), "cmstorm", "routes", key, NULL);
}

/* It covers the key, so that a file under another's name counts as damaged. */
static void write_head(char *head, const char *key, const char *block, size_t size)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);

	g_checksum_update(sum, (const guchar *)key, -1);
	g_checksum_update(sum, (const guchar *)block + CACHE_HEAD, (gssize)(size - CACHE_HEAD));
	memset(head, 0, CACHE_HEAD);
	g_strlcpy(head, g_checksum_get_string(sum), CACHE_HEAD);
}

void *cache_load(const char *key, size_t *size)
{
	g_autofree char *path = cache_path(key);
	g_autofree char *block = NULL;
	char head[CACHE_HEAD];

	if (!g_file_get_contents(path, &block, size, NULL) || *size < CACHE_HEAD)
		return NULL;
	write_head(head, key, block, *size);
	if (memcmp(head, block, CACHE_HEAD) != 0)
		return NULL;
	utime(path, NULL);
	return g_steal_pointer(&block);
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

void cache_store(const char *key, void *block, size_t size)
{
	g_autofree char *path = cache_path(key);
	g_autofree char *directory = g_path_get_dirname(path);

	write_head(block, key, block, size);
	g_mkdir_with_parents(directory, 0700);
	make_room(directory, (long long)size);
	g_file_set_contents_full(path, block, (gssize)size,
				 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600,
				 NULL);
}
