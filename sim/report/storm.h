/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What the stages have made of one storm, for a report to draw on. */
#ifndef CMSTORM_REPORT_STORM_H
#define CMSTORM_REPORT_STORM_H

#include <jansson.h>

#include "guest/guest.h"

/**
 * struct storm - a storm, before or after its run
 * @topology: the cabling
 * @plan: what is to happen; a caller may change the hosts' settings before storm_execute()
 * @notes: strings on what the scenario says to no effect
 * @routing: the routing engine asked for
 * @carriage: how its MADs travel
 * @memory: the bytes that it is estimated to need, in all its processes
 * @outcome: what happened; NULL before the run
 * @result: what --json prints; NULL before the run
 */
struct storm {
	struct topology *topology;
	struct plan *plan;
	GPtrArray *notes;
	const char *routing;
	enum fabric_carriage carriage;
	uint64_t memory;
	struct outcome *outcome;
	json_t *result;
};

#endif /* CMSTORM_REPORT_STORM_H */
