/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The events of all CPUs, in the order of their times. */
#ifndef TRACE_READER_H
#define TRACE_READER_H

#include "trace/probes.h"

/**
 * struct reader - an instance with its probes
 * @instance: the kernel's buffers
 * @probes: what fills them
 * @cpus: a struct cpu for each buffer
 * @events: struct event, read from those
 * @due: how many of @events, from the first, the caller is to take
 * @now_us: no event before this time is still to come
 * @lost: events that the kernel has overwritten
 * @lost_until_us: none of those came after this
 * @offset_us: from the kernel's clock to Unix time
 */
struct reader {
	struct instance instance;
	struct probes *probes;
	GArray *cpus;
	GArray *events;
	guint due;
	int64_t now_us;
	uint64_t lost;
	int64_t lost_until_us;
	int64_t offset_us;
};

struct reader *reader_start(GPtrArray *gaps, GError **error);
void reader_fill(struct reader *reader, bool last);
void reader_free(struct reader *reader);

#endif
