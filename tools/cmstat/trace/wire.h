/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Makes frames of the MADs that the probes report. */
#ifndef TRACE_WIRE_H
#define TRACE_WIRE_H

#include "input/capture/erf.h"
#include "trace/event.h"

/**
 * struct wire_message - a MAD on its way
 * @kind: what it is
 * @local_id: its sender's communication ID, or 0
 * @route: its addresses. One that is not known is the LID 0.
 * @psn: how many copies of it came before, so that the traces of both ends can be merged
 * @looped: it was received from this host, and so has been seen already
 */
struct wire_message {
	enum cm_message kind;
	uint32_t local_id;
	struct cm_route route;
	uint32_t psn;
	bool looped;
};

struct wire;

struct wire *wire_new(uint16_t only_lid);
bool wire_take(struct wire *wire, const struct event *event, struct wire_message *message);
void wire_free(struct wire *wire);

#endif
