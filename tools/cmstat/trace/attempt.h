/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* This host's end of a connection, as the probes have shown it so far. */
#ifndef TRACE_ATTEMPT_H
#define TRACE_ATTEMPT_H

#include "advice/capture.h"
#include "input/capture/endpoint.h"
#include "model/ids.h"

/* The kernel's enum rdma_cm_event_type. librdmacm has it too, but cmstat does without that. */
enum cma_event {
	CMA_ADDR_RESOLVED,
	CMA_ADDR_ERROR,
	CMA_ROUTE_RESOLVED,
	CMA_ROUTE_ERROR,
	CMA_CONNECT_REQUEST,
	CMA_CONNECT_RESPONSE,
	CMA_CONNECT_ERROR,
	CMA_UNREACHABLE,
	CMA_REJECTED,
	CMA_ESTABLISHED,
	CMA_DISCONNECTED,
	CMA_DEVICE_REMOVAL,
	CMA_NO_EVENT
};

/* Each is named after what ends it. */
enum phase { PHASE_ADDRESS, PHASE_ROUTE, PHASE_REQ, PHASE_REP, PHASE_RTU, PHASE_TEARDOWN, PHASES };

/* Compared as bytes. Both ports are 0 unless the connection is rdma_cm's. */
struct ends {
	struct endpoint local;
	struct endpoint remote;
};

/**
 * struct attempt - one end of a connection. A time is 0 if that has not been seen.
 * @ends: its addresses and ports
 * @passive: it has received the REQ
 * @process: whose it is
 * @wire: its messages, or NULL
 * @start_us: when it was first seen
 * @resolve_us: when it began to resolve its peer's address
 * @address_us: when that ended
 * @route_us: when the resolving of its route ended
 * @event: rdma_cm's last
 * @result: the first that ended its setup
 * @status: of that
 * @result_us: the time of that
 * @offered_us: when its listener's callback was last called
 * @in_callback: that has not returned
 * @refusals: how often it has returned -ENOMEM
 * @refused: it did so the last time
 * @busy_us: as in struct callbacks, at @start_us
 * @retry_busy_us: the same, at its second REQ
 */
struct attempt {
	struct ends ends;
	bool passive;
	struct process process;
	struct connection *wire;
	int64_t start_us;
	int64_t resolve_us;
	int64_t address_us;
	int64_t route_us;
	enum cma_event event;
	enum cma_event result;
	int status;
	int64_t result_us;
	int64_t offered_us;
	bool in_callback;
	unsigned int refusals;
	bool refused;
	int64_t busy_us;
	int64_t retry_busy_us;
};

/**
 * struct callbacks - the time that listeners spend in their callbacks, which keeps requests waiting
 * @seen: the probes report them
 * @shared: one of them holds up the requests of other listeners, as on stock
 * @running: how many have not returned
 * @since_us: when that last rose from 0
 * @busy_us: for how long any had run before
 * @port: of the listener whose callback began then
 * @process: and its process
 */
struct callbacks {
	bool seen;
	bool shared;
	unsigned int running;
	int64_t since_us;
	int64_t busy_us;
	uint32_t port;
	struct process process;
};

static inline int64_t callbacks_busy_us(const struct callbacks *callbacks, int64_t now_us)
{
	return callbacks->busy_us + (callbacks->running ? now_us - callbacks->since_us : 0);
}

/**
 * struct moment - when a judgement is made
 * @now_us: the time up to which all events are known
 * @slow_us: the time from which a setup counts as slow
 * @lost_until_us: events before this may have been lost
 * @last: the trace is ending
 * @callbacks: the host's
 */
struct moment {
	int64_t now_us;
	int64_t slow_us;
	int64_t lost_until_us;
	bool last;
	const struct callbacks *callbacks;
};

enum ruling {
	RULING_NOT_YET,
	RULING_MADE,
	RULING_NONE,	/* it is over, with nothing to say */
	RULING_LOST,	/* it is over, and lost events hide how */
};

enum ruling attempt_judge(const struct attempt *attempt, const struct moment *moment,
			  struct judgement *judgement);
enum ruling attempt_judge_teardown(const struct attempt *attempt, const struct moment *moment,
				   struct judgement *judgement);
int64_t attempt_phase_us(const struct attempt *attempt, enum phase phase);

#endif
