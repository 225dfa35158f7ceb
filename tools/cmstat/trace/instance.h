/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A buffer of our own in tracefs. Its kprobes are in the group of its name. */
#ifndef TRACE_INSTANCE_H
#define TRACE_INSTANCE_H

#include <tracefs.h>

#include "base/error.h"

/* @lock tells other cmstats that it is in use. To close @buffer frees its memory, even by SIGKILL. */
struct instance {
	struct tracefs_instance *tracefs;
	int lock;
	int buffer;
};

bool instance_create(struct instance *instance, GError **error);
void instance_remove(struct instance *instance);

#endif
