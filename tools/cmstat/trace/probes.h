/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The kprobes and tracepoints that show the CM at work, and their records. */
#ifndef TRACE_PROBES_H
#define TRACE_PROBES_H

#include "trace/event.h"
#include "trace/instance.h"

struct probes;

struct probes *probes_set(struct tracefs_instance *instance, GPtrArray *gaps);
bool probes_have(const struct probes *probes, enum event_kind kind);
bool probes_decode(const struct probes *probes, void *data, int size, struct event *event);
void probes_free(struct probes *probes);

#endif
