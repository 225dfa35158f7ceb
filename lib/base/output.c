// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output.h"

/**
 * struct output - a file that is being written
 * @path: as the user gave it
 * @target: where that leads, or NULL if it is written in place
 * @spare: a name beside @target
 * @named: the file has that name. Otherwise it has none, so that a kill leaves nothing.
 * @file: the stream
 */
struct output {
	char *path;
	char *target;
	char *spare;
	bool named;
	FILE *file;
};

static char *resolve(const char *path)
{
	g_autofree char *directory = g_path_get_dirname(path);
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *real = realpath(directory, NULL);

	return realpath(path, NULL) ?: g_build_filename(real ?: directory, name, NULL);
}

bool output_is_same(const char *path, const char *other)
{
	g_autofree char *one = path && other ? resolve(path) : NULL;
	g_autofree char *two = one ? resolve(other) : NULL;
	struct stat a, b;

	if (!one)
		return false;
	if (stat(path, &a) || stat(other, &b))
		return !strcmp(one, two);
	return S_ISREG(a.st_mode) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool output_fail(const char *path, int cause, GError **error)
{
	bool of_disk = cause == ENOSPC || cause == EDQUOT || cause == EFBIG || cause == EIO;

	return (of_disk ? error_broken : error_refuse)(error, "cannot write %s: %s", path,
						       g_strerror(cause));
}

static int open_spare(struct output *output)
{
	g_autofree char *directory = NULL;
	int fd;

	output->target = resolve(output->path);
	directory = g_path_get_dirname(output->target);
	output->spare = g_strdup_printf("%s/.cmstorm-%08x", directory, g_random_int());
	fd = open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
	/* NFS and Lustre have no files without a name. */
	if (fd < 0 && errno == EOPNOTSUPP) {
		fd = open(output->spare, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
		output->named = fd >= 0;
	}
	return fd;
}

struct output *output_open(const char *path, GError **error)
{
	struct output *output = g_new0(struct output, 1);
	struct stat old;
	bool exists = !stat(path, &old);
	int fd = -1;

	output->path = g_strdup(path);
	if (exists && !S_ISREG(old.st_mode))
		fd = open(path, O_WRONLY | O_CLOEXEC);
	else if (exists ? !access(path, W_OK) : errno == ENOENT && *path)
		fd = open_spare(output);
	if (fd < 0) {
		output_fail(path, errno, error);
		output_discard(output);
		return NULL;
	}
	if (exists && output->target)
		fchmod(fd, old.st_mode & 0777);
	output->file = fdopen(fd, "w");
	return output;
}

FILE *output_file(const struct output *output)
{
	return output->file;
}

static bool put_in_place(struct output *output)
{
	g_autofree char *own = g_strdup_printf("/proc/self/fd/%d", fileno(output->file));

	if (fsync(fileno(output->file)) ||
	    (!output->named && linkat(AT_FDCWD, own, AT_FDCWD, output->spare, AT_SYMLINK_FOLLOW)))
		return false;
	output->named = rename(output->spare, output->target);
	return !output->named;
}

bool output_commit(struct output *output, GError **error)
{
	bool written;

	/* A write that failed earlier has left no errno, and most often the disk was full. */
	errno = ENOSPC;
	written = !fflush(output->file) && !ferror(output->file) &&
		  (!output->target || put_in_place(output));
	if (!written)
		output_fail(output->path, errno, error);
	output_discard(output);
	return written;
}

void output_discard(struct output *output)
{
	if (!output)
		return;
	if (output->file)
		fclose(output->file);
	if (output->named)
		unlink(output->spare);
	g_free(output->path);
	g_free(output->target);
	g_free(output->spare);
	g_free(output);
}

bool output_write(const char *path, const char *text, GError **error)
{
	struct output *output = output_open(path, error);

	if (output)
		fputs(text, output->file);
	return output && output_commit(output, error);
}
