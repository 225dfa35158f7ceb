/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Which process a listener or a connection belongs to. */
#ifndef TRACE_OWNERS_H
#define TRACE_OWNERS_H

#include "trace/attempt.h"
#include "trace/event.h"

struct owners;

struct owners *owners_new(void);
void owners_free(struct owners *owners);
const struct process *owners_of_thread(struct owners *owners, const struct event *event);
const struct process *owners_find(const struct owners *owners, const struct ends *ends, bool passive);
void owners_listen(struct owners *owners, const struct endpoint *local, const struct event *event);
void owners_close(struct owners *owners, const struct endpoint *local);

#endif
