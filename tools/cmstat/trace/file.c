// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <fcntl.h>
#include <pcap/pcap.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace/file.h"

struct trace_file {
	const char *path;
	pcap_t *pcap;
	pcap_dumper_t *dumper;
};

/* Private data can hold secrets. Whoever has an older file open must not get them either. */
static FILE *create(const char *path, GError **error)
{
	struct stat older;
	bool replace = lstat(path, &older) || S_ISREG(older.st_mode);
	int fd = -1;

	if (!replace && !stat(path, &older) && S_ISREG(older.st_mode)) {
		error_refuse(error, "%s: is a link to a file; give a new name, or that of the file", path);
		return NULL;
	}
	/* A pipe that nobody reads would block while the probes are set. */
	if (!replace || !unlink(path) || errno == ENOENT)
		fd = open(path, O_WRONLY | O_CLOEXEC | O_NONBLOCK | (replace ? O_CREAT | O_EXCL : 0), 0600);
	if (fd >= 0 && !fcntl(fd, F_SETFL, 0))
		return fdopen(fd, "wb");
	error_refuse(error, "%s: %s", path, errno == ENXIO ? "start its reader first" : g_strerror(errno));
	return NULL;
}

/**
 * trace_file_open - begin a pcap that only its owner can read
 * @path: the file, which must outlive the result; or a pipe
 * @error: why it cannot be written
 *
 * Return: the file, for trace_file_close(); or NULL.
 */
struct trace_file *trace_file_open(const char *path, GError **error)
{
	FILE *stream = create(path, error);
	struct trace_file *file;

	if (!stream)
		return NULL;
	file = g_new(struct trace_file, 1);
	file->path = path;
	file->pcap = pcap_open_dead(DLT_ERF, sizeof(struct erf_frame));
	file->dumper = pcap_dump_fopen(file->pcap, stream);
	if (!trace_file_flush(file, error))
		g_clear_pointer(&file, trace_file_close);
	return file;
}

/**
 * trace_file_add - append a frame
 * @file: the file
 * @time_us: when it was seen
 * @frame: the frame
 */
void trace_file_add(struct trace_file *file, int64_t time_us, const struct erf_frame *frame)
{
	const struct pcap_pkthdr header = {
		{ time_us / G_USEC_PER_SEC, time_us % G_USEC_PER_SEC }, frame->length, frame->length,
	};

	pcap_dump((u_char *)file->dumper, &header, frame->bytes);
}

/**
 * trace_file_flush - write out what has been added
 * @file: the file
 * @error: why not all of it was written
 *
 * Return: true if it was.
 */
bool trace_file_flush(struct trace_file *file, GError **error)
{
	return (!pcap_dump_flush(file->dumper) && !ferror(pcap_dump_file(file->dumper))) ||
	       error_refuse(error, "%s: %s", file->path, g_strerror(errno));
}

/**
 * trace_file_close - close a file
 * @file: the file, or NULL
 */
void trace_file_close(struct trace_file *file)
{
	if (!file)
		return;
	pcap_dump_close(file->dumper);
	pcap_close(file->pcap);
	g_free(file);
}
