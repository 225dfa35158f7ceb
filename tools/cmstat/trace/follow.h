/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Sorts the events by connection, and reports each connection once its outcome is known. */
#ifndef TRACE_FOLLOW_H
#define TRACE_FOLLOW_H

#include "trace/attempt.h"
#include "trace/wire.h"

typedef void follower_report_fn(const struct attempt *attempt, const struct judgement *judgement,
				bool teardown, void *data);

struct follower;

struct follower *follower_new(const struct callbacks *callbacks, follower_report_fn *report, void *data);
void follower_message(struct follower *follower, const struct event *event,
		      const struct wire_message *message, const struct erf_frame *frame);
void follower_event(struct follower *follower, const struct event *event);
void follower_review(struct follower *follower, struct moment moment);
uint64_t follower_finish(struct follower *follower);

#endif
