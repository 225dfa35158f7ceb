// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Reads the small files of sysfs and procfs. A copy is seldom exact: tar pads
 * a sysfs file with NULs and leaves one of procfs empty, and a detour through
 * Windows adds a byte order mark and carriage returns.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "base/tree.h"

/* sysfs gives no more than a page. */
#define MAX_LINE_BYTES 4096

/* Frees @path. */
static char *full_path(const struct tree *tree, char *path)
{
	char *full = g_strconcat(tree->root, path, NULL);

	g_free(path);
	return full;
}

/**
 * tree_has - whether a file or directory exists
 * @tree: the host
 * @format: the absolute path on that host, as for printf()
 *
 * Return: true if it does.
 */
bool tree_has(const struct tree *tree, const char *format, ...)
{
	g_autofree char *path = full_path(tree, FORMATTED(format));

	return g_file_test(path, G_FILE_TEST_EXISTS);
}

/**
 * tree_list - the names in a directory, mlx5_2 before mlx5_10
 * @tree: the host
 * @format: the absolute path on that host, as for printf()
 *
 * Return: a new array, which is empty if there is no such directory.
 */
GStrv tree_list(const struct tree *tree, const char *format, ...)
{
	GPtrArray *names = g_ptr_array_new();
	g_autofree char *path = full_path(tree, FORMATTED(format));
	g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
	const char *name;

	while (dir && (name = g_dir_read_name(dir)))
		g_ptr_array_add(names, g_strdup(name));
	g_ptr_array_sort(names, text_by_name);
	g_ptr_array_add(names, NULL);
	return (GStrv)g_ptr_array_free(names, FALSE);
}

static char *read_line(const char *path, GError **error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char bytes[MAX_LINE_BYTES];
	ssize_t got = fd < 0 ? -1 : read(fd, bytes, sizeof(bytes));
	g_autofree char *line = NULL;

	if (got < 0 && errno != ENOENT && errno != ENOTDIR)
		error_refuse(error, "%s: %s", path, g_strerror(errno));
	if (fd >= 0)
		close(fd);
	if (got <= 0)
		return NULL;
	line = g_strndup(bytes, got);
	if (g_str_has_prefix(line, BYTE_ORDER_MARK))
		memset(line, ' ', strlen(BYTE_ORDER_MARK));
	g_strstrip(g_strdelimit(line, "\r\n", ' '));
	return *line ? text_printable(line) : NULL;
}

/**
 * tree_line - the text of a file of one line
 * @tree: the host
 * @format: the absolute path on that host, as for printf()
 *
 * Return: an interned string, or NULL if the file is missing, empty or unreadable,
 * as many in sysfs are while what they describe does not exist.
 */
const char *tree_line(const struct tree *tree, const char *format, ...)
{
	g_autofree char *path = full_path(tree, FORMATTED(format));
	g_autofree char *line = read_line(path, NULL);

	return intern(line);
}

/**
 * tree_number - the number in a file; Y is 1 and N is 0
 * @tree: the host, whose error is set if the file holds anything else
 * @min: the least value that makes sense
 * @max: the greatest
 * @format: the absolute path on that host, as for printf()
 *
 * Return: the number, or TREE_ABSENT.
 */
int64_t tree_number(struct tree *tree, int64_t min, int64_t max, const char *format, ...)
{
	GError **error = tree->error ? NULL : &tree->error;
	g_autofree char *path = full_path(tree, FORMATTED(format));
	g_autofree char *line = read_line(path, error);
	gint64 number;

	if (!line)
		return TREE_ABSENT;
	if (max == 1 && !line[1] && strchr("YyNn", *line))
		return g_ascii_toupper(*line) == 'Y';
	if (g_ascii_string_to_signed(line, 10, min, max, &number, NULL))
		return number;
	error_refuse(error, "%s:1: \"%.40s\" is not a number from %" PRId64 " to %" PRId64,
		     path, line, min, max);
	return TREE_ABSENT;
}
