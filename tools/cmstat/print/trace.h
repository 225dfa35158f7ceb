/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The lines and the summary of cmstat trace. */
#ifndef PRINT_TRACE_H
#define PRINT_TRACE_H

#include <stdio.h>

#include "trace/attempt.h"

struct trace_summary;

void attempt_print(const struct attempt *attempt, const struct judgement *judgement, bool teardown);
void attempt_print_json(const struct attempt *attempt, const struct judgement *judgement, int64_t start_us);

struct trace_summary *trace_summary_new(void);
void trace_summary_add(struct trace_summary *summary, const struct attempt *attempt,
		       const struct judgement *judgement, bool teardown);
void trace_summary_finish(struct trace_summary *summary, FILE *out);

#endif
