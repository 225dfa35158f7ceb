// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <glib.h>
#include <string.h>
#include <unistd.h>

#include "engine/sandbox/memory.h"

/* A container sees its group's path on the host, but only the top of it is there. */
static uint64_t least_along(const char *top, const char *group, const char *file)
{
	g_autofree char *directory = g_strdup(group);
	uint64_t least = UINT64_MAX;

	for (char *end = strchr(directory, '\0'); end; end = strrchr(directory, '/')) {
		g_autofree char *path = NULL;
		g_autofree char *text = NULL;

		*end = '\0';
		path = g_build_filename(top, directory, file, NULL);
		if (g_file_get_contents(path, &text, NULL, NULL) && g_ascii_isdigit(*text))
			least = MIN(least, g_ascii_strtoull(text, NULL, 10));
	}
	return least;
}

uint64_t memory_cgroup_limit(const char *membership, const char *mount)
{
	g_auto(GStrv) lines = g_strsplit(membership, "\n", -1);
	uint64_t least = UINT64_MAX;

	for (char **line = lines; *line; line++) {
		g_auto(GStrv) fields = g_strsplit(*line, ":", 3);
		g_autofree char *top = NULL;
		uint64_t limit = UINT64_MAX;

		if (g_strv_length(fields) != 3)
			continue;
		/* Version 2 has one tree, with no name; version 1 has one for each controller. */
		top = g_build_filename(mount, fields[1], NULL);
		if (!*fields[1])
			limit = least_along(top, fields[2], "memory.max");
		else if (strstr(fields[1], "memory"))
			limit = least_along(top, fields[2], "memory.limit_in_bytes");
		least = MIN(least, limit);
	}
	return least;
}

uint64_t memory_limit(void)
{
	uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
	g_autofree char *membership = NULL;
	uint64_t group = UINT64_MAX;

	if (g_file_get_contents("/proc/self/cgroup", &membership, NULL, NULL))
		group = memory_cgroup_limit(membership, "/sys/fs/cgroup");
	return MIN(machine, group);
}
