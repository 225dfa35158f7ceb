/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The sums and extremes of an outcome, over its dials and its hosts. */
#ifndef CMSTORM_TALLY_H
#define CMSTORM_TALLY_H

#include "result/outcome.h"

/* Higher codes count as the last, which the specification does not use. */
#define TALLY_REJ_REASONS 64

/**
 * struct host_tally - a host as a listener
 * @host: its number
 * @requests: connections dialled to it
 * @lost: those that are not established
 * @peak_queue: as in struct storm_host_stats
 * @max_wait_ns: the longest that a dialler waited for it
 */
struct host_tally {
	unsigned int host;
	unsigned int requests;
	unsigned int lost;
	unsigned int peak_queue;
	long long max_wait_ns;
};

/**
 * struct tally - a storm
 * @outcomes: connections, by enum storm_outcome
 * @causes: failed ones, by enum storm_cause
 * @rej_reasons: connections, by the reason of the last REJ that the dialler got
 * @ghosts: summed over the fates
 * @redials: dials after a connection's first
 * @closed: connections whose DREQ was answered
 * @dreq_timeouts: those whose DREQ was given up
 * @last_answer_ns: when the last dialler had its answer or gave up
 * @last_up_ns: when the last established connection came up
 * @teardown_ns: from the first event that closes connections to the last DREQ's end
 * @accept_limit_ns: the time that the busiest listener needs for its accepts alone
 * @connect_ns: from dial to both sides up, for each established connection, sorted
 * @counters: summed over the hosts; the greatest, for PENDING_PEAK and PENDING_MAX_WAIT_MS
 * @peak_queue: the greatest of the hosts'
 * @ring_drops: summed over the hosts
 * @refused: likewise
 * @redelivered: likewise
 * @double_ends: likewise
 * @hosts: every host, the worst first: by connections lost, then wait, then queue
 * @n_troubled: how many of those lost a connection, had a queue or kept a dialler waiting
 */
struct tally {
	unsigned int outcomes[STORM_REJECTED + 1];
	unsigned int causes[STORM_CAUSES];
	unsigned int rej_reasons[TALLY_REJ_REASONS];
	uint64_t ghosts;
	uint64_t redials;
	unsigned int closed;
	unsigned int dreq_timeouts;
	long long last_answer_ns;
	long long last_up_ns;
	long long teardown_ns;
	long long accept_limit_ns;
	GArray *connect_ns;
	uint64_t counters[PENDING_COUNTERS];
	unsigned int peak_queue;
	uint64_t ring_drops;
	uint64_t refused;
	uint64_t redelivered;
	uint64_t double_ends;
	struct host_tally *hosts;
	unsigned int n_troubled;
};

/* Fills @tally in; tally_clear() frees what it then holds. */
void tally_count(struct tally *tally, const struct plan *plan, const struct outcome *outcome);
void tally_clear(struct tally *tally);

/* The least connect time that @percent of the established connections kept to, or STORM_NEVER. */
long long tally_percentile(const struct tally *tally, unsigned int percent);

/* The time that the busiest listener needs for its accepts alone. */
long long tally_accept_limit(const struct plan *plan);

#endif /* CMSTORM_TALLY_H */
