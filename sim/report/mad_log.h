/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Every MAD of a storm, in brief. Which connection was the slowest is known
 * only at the end, so they go to a nameless file and take no memory.
 */
#ifndef REPORT_MAD_LOG_H
#define REPORT_MAD_LOG_H

#include "engine/guest/guest.h"

#define EXCHANGE_MAX 24

struct mad_log;

/**
 * struct logged_mad - one MAD
 * @at_ns: when it was sent
 * @request: its connection
 * @from: the sending host; a subnet has fewer than 2^16
 * @kind: enum cm_message
 * @lost: the fabric lost it
 */
struct logged_mad {
	int64_t at_ns;
	uint32_t request;
	uint16_t from;
	uint8_t kind;
	uint8_t lost;
};

/**
 * struct exchange - the MADs of one connection
 * @mads: in order; of more than EXCHANGE_MAX, the first and the last EXCHANGE_MAX / 2
 * @count: how many @mads holds
 * @omitted: how many are left out in the middle
 */
struct exchange {
	struct logged_mad mads[EXCHANGE_MAX];
	unsigned int count;
	unsigned int omitted;
};

/* An empty log under TMPDIR. NULL, with @error set, on failure. */
struct mad_log *mad_log_new(GError **error);

/* A guest_observer's @mad, with the log as its @data. */
void mad_log_observe(void *data, const struct mad_record *record);

/* Picks out one connection's MADs. False, with @error set, if the file could not take them all. */
bool mad_log_exchange(struct mad_log *log, unsigned int request, struct exchange *exchange,
		      GError **error);

/* @log may be NULL. */
void mad_log_free(struct mad_log *log);

#endif /* REPORT_MAD_LOG_H */
