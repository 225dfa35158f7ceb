/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What became of a plan: the raw figures from which a result is made. */
#ifndef CMSTORM_MODEL_RAW_RESULT_H
#define CMSTORM_MODEL_RAW_RESULT_H

#include <glib.h>
#include <stdint.h>

#include "model/message.h"
#include "model/plan.h"
#include "topology/topology.h"

/**
 * struct raw_result - all that a storm left
 * @outcomes: one for each of the plan's requests
 * @hosts: one for each of its hosts
 * @samples: struct storm_sample, in order of time
 * @log: the lines that the hosts' ib_cm logged, as "host 3: text"
 * @sha256: of the patched and of the stock module, which last; NULL on real hosts
 * @mads: MADs sent, by kind
 * @retries: how many of those repeat an earlier REQ, REP, DREQ or SIDR REQ
 * @dropped: MADs that never reached their peer's ib_cm
 * @path_queries: path records that ranks asked of the SA
 * @path_wait_ns: the longest that one of those waited
 * @packet_life: the packet lifetime's exponent, from the SA
 * @end_ns: when the last host fell quiet
 */
struct raw_result {
	struct storm_outcome *outcomes;
	struct storm_host_stats *hosts;
	GArray *samples;
	GPtrArray *log;
	const char *const *sha256;
	uint64_t mads[CM_MESSAGES];
	uint64_t retries[CM_MESSAGES];
	uint64_t dropped;
	uint64_t path_queries;
	long long path_wait_ns;
	unsigned int packet_life;
	long long end_ns;
};

/* @raw may be NULL. */
void raw_result_free(struct raw_result *raw);

#endif /* CMSTORM_MODEL_RAW_RESULT_H */
