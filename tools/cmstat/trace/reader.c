// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* libtracefs's own loop has no order between its calls, and no end while one CPU stays busy. */
#include <errno.h>
#include <fcntl.h>
#include <kbuffer.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/numbers.h"
#include "trace/reader.h"

/* A CPU may still be writing an event that is younger. */
#define SETTLE_US 20000

struct cpu {
	int number;
	int pipe;
	uint64_t lost;
};

static bool open_cpus(struct reader *reader, GError **error)
{
	for (int i = 0; ; i++) {
		g_autofree char *path = g_strdup_printf("per_cpu/cpu%d/trace_pipe_raw", i);
		struct cpu cpu = { i, -1, 0 };

		if (i && !tracefs_file_exists(reader->instance.tracefs, path))
			return true;
		cpu.pipe = tracefs_instance_file_open(reader->instance.tracefs, path, O_RDONLY | O_NONBLOCK);
		if (cpu.pipe < 0)
			return error_refuse(error, "cannot trace: %s: %s", path, g_strerror(errno));
		g_array_append_val(reader->cpus, cpu);
	}
}

/**
 * reader_start - begin to trace
 * @gaps: gets a sentence for each thing that cannot be seen
 * @error: why nothing can
 *
 * Return: the reader, for reader_free(); or NULL.
 */
struct reader *reader_start(GPtrArray *gaps, GError **error)
{
	struct reader *reader = g_new0(struct reader, 1);

	reader->cpus = g_array_new(false, false, sizeof(struct cpu));
	reader->events = g_array_new(false, false, sizeof(struct event));
	if (instance_create(&reader->instance, error) && open_cpus(reader, error)) {
		reader->probes = probes_set(reader->instance.tracefs, gaps);
		reader->now_us = g_get_real_time();
		reader->offset_us = reader->now_us - g_get_monotonic_time();
		if ((probes_have(reader->probes, EVENT_SENT) || probes_have(reader->probes, EVENT_CALLBACK)) &&
		    !tracefs_trace_on(reader->instance.tracefs))
			return reader;
		error_refuse(error, "cannot trace: the kernel has none of the probes; is rdma_cm loaded?");
	}
	reader_free(reader);
	return NULL;
}

/* A full page has no room for the number of events that were lost before it. */
static void count_lost(struct reader *reader, struct cpu *cpu)
{
	g_autofree char *path = g_strdup_printf("per_cpu/cpu%d/stats", cpu->number);
	char *stats = tracefs_instance_file_read(reader->instance.tracefs, path, NULL);
	const char *overrun = stats ? strstr(stats, "\noverrun:") : NULL;
	uint64_t lost = overrun ? g_ascii_strtoull(overrun + strlen("\noverrun:"), NULL, 10) : cpu->lost + 1;

	reader->lost += lost - cpu->lost;
	cpu->lost = lost;
	free(stats);
}

static void read_cpu(struct reader *reader, struct cpu *cpu, struct kbuffer *buffer, void *page)
{
	unsigned long long ns = 0;

	while ((int64_t)(ns / 1000) + reader->offset_us <= reader->now_us &&
	       read(cpu->pipe, page, getpagesize()) > 0 && !kbuffer_load_subbuffer(buffer, page)) {
		bool missed = kbuffer_missed_events(buffer);
		void *data = kbuffer_read_event(buffer, &ns);

		if (missed) {
			count_lost(reader, cpu);
			reader->lost_until_us = MAX(reader->lost_until_us,
						    (int64_t)(ns / 1000) + reader->offset_us);
		}
		for (; data; data = kbuffer_next_event(buffer, &ns)) {
			struct event event = { .order = ns, .time_us = (int64_t)(ns / 1000) + reader->offset_us };

			if (probes_decode(reader->probes, data, kbuffer_event_size(buffer), &event))
				g_array_append_val(reader->events, event);
		}
	}
}

static int by_time(const void *a, const void *b)
{
	const struct event *one = a, *other = b;

	return COMPARE(one->order, other->order);
}

/**
 * reader_fill - replace the events that were due with the next
 * @reader: the reader
 * @last: stop the probes, and make all that is left due
 */
void reader_fill(struct reader *reader, bool last)
{
	struct kbuffer *buffer = kbuffer_alloc(KBUFFER_LSIZE_8, GUINT16_TO_BE(1) == 1 ?
					       KBUFFER_ENDIAN_BIG : KBUFFER_ENDIAN_LITTLE);
	g_autofree void *page = g_malloc(getpagesize());

	if (last)
		tracefs_trace_off(reader->instance.tracefs);
	reader->now_us = g_get_monotonic_time() + reader->offset_us - (last ? 0 : SETTLE_US);
	if (reader->due)
		g_array_remove_range(reader->events, 0, reader->due);
	for (guint i = 0; i < reader->cpus->len; i++)
		read_cpu(reader, &g_array_index(reader->cpus, struct cpu, i), buffer, page);
	kbuffer_free(buffer);
	g_array_sort(reader->events, by_time);
	reader->due = reader->events->len;
	while (reader->due && g_array_index(reader->events, struct event, reader->due - 1).time_us > reader->now_us)
		reader->due--;
}

/**
 * reader_free - stop tracing, and leave nothing in the kernel
 * @reader: the reader
 */
void reader_free(struct reader *reader)
{
	for (guint i = 0; i < reader->cpus->len; i++)
		close(g_array_index(reader->cpus, struct cpu, i).pipe);
	instance_remove(&reader->instance);
	probes_free(reader->probes);
	g_array_unref(reader->cpus);
	g_array_unref(reader->events);
	g_free(reader);
}
