/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What became of each connection in a capture. */
#ifndef ADVICE_CAPTURE_H
#define ADVICE_CAPTURE_H

#include "advice/cause.h"
#include "input/capture/trace.h"

enum connection_outcome {
	OUTCOME_ESTABLISHED,
	OUTCOME_FAILED,
	OUTCOME_REJECTED,
	OUTCOME_HALF_OPEN,
	OUTCOME_UNFINISHED,	/* the capture ends first */
	OUTCOME_EARLIER,	/* only its teardown was captured */
	OUTCOMES
};

/**
 * struct judgement - what became of a connection
 * @outcome: how its setup ended
 * @sign: what the wire shows that is worth listing, as a word for scripts; or NULL
 * @reason: the same as a sentence
 * @cause: what that points to
 * @slow: whether it came up, but late or after retries
 * @duration_us: from its first REQ to its outcome, or to the last that was seen of it
 */
struct judgement {
	enum connection_outcome outcome;
	const char *sign;
	enum cause cause;
	char reason[200];
	bool slow;
	int64_t duration_us;
};

static inline bool outcome_is_loss(enum connection_outcome outcome)
{
	return outcome >= OUTCOME_FAILED && outcome <= OUTCOME_HALF_OPEN;
}

enum cause rej_cause(unsigned int reason);
bool connection_is_silent(const struct connection *connection, int64_t now_us);
void connection_judge_teardown(const struct connection *connection, struct judgement *judgement);
void connection_judge(const struct connection *connection, int64_t end_us, int64_t slow_us,
		      struct judgement *judgement);

#endif
