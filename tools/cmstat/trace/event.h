/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the kernel's probes report. */
#ifndef TRACE_EVENT_H
#define TRACE_EVENT_H

#include <stdint.h>

#include "model/frame.h"

enum event_kind {
	EVENT_SENT,
	EVENT_RECEIVED,
	EVENT_HANDLE,		/* an address handle is made, as for each message that is sent */
	EVENT_RESOLVE,
	EVENT_LISTEN,
	EVENT_CALLBACK,		/* rdma_cm gives its consumer an event */
	EVENT_RETURNED,		/* the consumer has taken or refused a CONNECT_REQUEST */
	EVENT_DESTROY,
	EVENT_KINDS
};

/* The kprobes in probes.c copy these three from the kernel, 8 bytes at a time. */
struct event_message {
	uint8_t mad[MAD_BYTES];
	uint64_t agent;		/* one for each port */
	uint8_t grh[40];	/* this and the rest only if it was received */
	uint32_t slid;
	uint32_t wc_flags;
};

struct event_handle {
	uint8_t sgid[16];
	uint8_t dgid[16];
	uint32_t flags;
	uint32_t type;
	uint16_t dlid;
	uint8_t rest[6];
};

/* Of a listener only @local is there, and @event and @status only for a callback. */
struct event_id {
	uint8_t local[32];
	uint8_t remote[32];
	int event;
	int status;
};

/**
 * struct event - one report
 * @kind: its probe
 * @time_us: in Unix time, but never stepped
 * @order: nanoseconds, by which events are sorted
 * @thread: which was running
 * @comm: its name, where the probe has that; any bytes
 * @message: of EVENT_SENT and EVENT_RECEIVED
 * @handle: of EVENT_HANDLE
 * @id: of the others
 */
struct event {
	enum event_kind kind;
	int64_t time_us;
	uint64_t order;
	int thread;
	char comm[16];
	union {
		struct event_message message;
		struct event_handle handle;
		struct event_id id;
	};
};

#endif
