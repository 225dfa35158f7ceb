/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * What a port's counters imply. A retry is a message of ours that a peer was slow to answer;
 * a duplicate is a peer's that we were slow to answer. The kernel counts a received message
 * on arrival, but a sent one only when its last try ends.
 */
#ifndef CMSTAT_TALLY_H
#define CMSTAT_TALLY_H

#include "advice/finding.h"

/**
 * struct port_tally - a port's connections
 * @requests: that it made
 * @lost: those of them that did not come up
 * @withdrawn: of those, at least so many it ended with a REJ of its own
 * @rejected: at most so many others got a REJ
 * @timed_out: the rest
 * @offered: requests that it received
 * @accepted: those to which it sent a REP
 * @unconfirmed: those of them that got no RTU
 * @refused: at least so many of @offered it rejected
 * @abandoned: at least so many their clients ended with a REJ
 * @crossing: its REJs are as those of a library that keeps one of two requests that cross
 *
 * Clients and listeners share one counter for REJs, which is why there are only bounds.
 */
struct port_tally {
	uint64_t requests;
	uint64_t lost;
	uint64_t withdrawn;
	uint64_t rejected;
	uint64_t timed_out;
	uint64_t offered;
	uint64_t accepted;
	uint64_t unconfirmed;
	uint64_t refused;
	uint64_t abandoned;
	bool crossing;
};

static inline uint64_t first_sent(const struct cm_port *port, enum cm_message message)
{
	return excess(port->count[CM_SENT][message], port->count[CM_RETRIES][message]);
}

static inline uint64_t first_received(const struct cm_port *port, enum cm_message message)
{
	return excess(port->count[CM_RECEIVED][message], port->count[CM_DUPLICATES][message]);
}

/* Evidence that could be either side's weighs by its share of the host's connections. */
static inline double shared_blame(uint64_t count, uint64_t of)
{
	return count ? BLAME_FOR_LOSS * (double)count * (double)count / (double)MAX(count, of) : 0;
}

struct port_tally port_tally(const struct cm_port *port);
enum finding_weight weigh_repeats(const struct diagnosis *diagnosis, uint64_t repeats,
				  uint64_t messages);
void cite_share(struct finding *finding, enum cm_group repeats, enum cm_message message);
struct finding *report_diluted(struct diagnosis *diagnosis, const struct cm_port *port,
			       enum cm_group repeats);

#endif /* CMSTAT_TALLY_H */
