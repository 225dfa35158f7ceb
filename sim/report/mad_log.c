// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "report/mad_log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"

struct mad_log {
	FILE *file;
	int error;
};

static bool fail(GError **error, int cause)
{
	return error_broken(error,
			    "cannot keep the report's MADs in %s: %s; set TMPDIR to another directory",
			    g_get_tmp_dir(), g_strerror(cause));
}

struct mad_log *mad_log_new(GError **error)
{
	g_autofree char *path = g_build_filename(g_get_tmp_dir(), "cmstorm-trace-XXXXXX", NULL);
	int fd = mkostemp(path, O_CLOEXEC);
	struct mad_log *log;

	if (fd < 0) {
		fail(error, errno);
		return NULL;
	}
	unlink(path);
	log = g_new0(struct mad_log, 1);
	log->file = fdopen(fd, "w+");
	return log;
}

void mad_log_observe(void *data, const struct mad_record *record)
{
	struct logged_mad mad = { record->at_ns, record->request, record->from, record->kind,
				 record->lost };
	struct mad_log *log = data;

	if (record->request >= 0 && !log->error &&
	    !fwrite_unlocked(&mad, sizeof(mad), 1, log->file))
		log->error = errno;
}

static void exchange_add(struct exchange *exchange, const struct logged_mad *mad)
{
	struct logged_mad *tail = exchange->mads + EXCHANGE_MAX / 2;

	if (exchange->count == EXCHANGE_MAX) {
		memmove(tail, tail + 1, (EXCHANGE_MAX / 2 - 1) * sizeof(*tail));
		exchange->count--;
		exchange->omitted++;
	}
	exchange->mads[exchange->count++] = *mad;
}

bool mad_log_exchange(struct mad_log *log, unsigned int request, struct exchange *exchange,
		      GError **error)
{
	struct logged_mad mad;

	if (log->error || fseek(log->file, 0, SEEK_SET))
		return fail(error, log->error ? log->error : errno);

	*exchange = (struct exchange){};
	while (fread_unlocked(&mad, sizeof(mad), 1, log->file))
		if (mad.request == request)
			exchange_add(exchange, &mad);
	return !ferror(log->file) || fail(error, errno);
}

void mad_log_free(struct mad_log *log)
{
	if (!log)
		return;
	fclose(log->file);
	g_free(log);
}
