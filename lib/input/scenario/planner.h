/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* From a scenario to its topology and its plan. */
#ifndef CMSTORM_PLANNER_H
#define CMSTORM_PLANNER_H

#include <stdint.h>

#include "input/scenario/keys.h"
#include "input/scenario/scenario.h"
#include "topology/topology.h"

/**
 * struct planner - what a plan is made from
 * @scenario: the scenario
 * @topology: from planner_topology()
 * @seed: for all that is left to chance
 * @notes: gets a string for each thing that the scenario says to no effect
 * @admit: may refuse the storm before its requests, which can be billions, are listed. It
 *	gets their number, and the plan so far, which has none.
 * @data: passed to @admit and @admit_variant
 * @admit_variant: may refuse the plan's variant of that number, once it has been read
 */
struct planner {
	const struct scenario *scenario;
	const struct topology *topology;
	uint64_t seed;
	GPtrArray *notes;
	bool (*admit)(void *data, const struct plan *outline, uint64_t requests, GError **error);
	void *data;
	bool (*admit_variant)(void *data, const struct plan *outline, unsigned int index,
			      GError **error);
};

/* Fills in [fabric] and [job]. The paths in @settings belong to @scenario. */
void planner_settings(const struct scenario *scenario, struct settings *settings);

/* Reads or generates the scenario's topology. NULL, with @error set, on bad input. */
struct topology *planner_topology(const struct scenario *scenario, GError **error);

/* The plan, for plan_free(). NULL, with @error set, on bad input. */
struct plan *planner_plan(const struct planner *planner, GError **error);

/* Prints a planner's notes on standard error. */
void planner_print_notes(const GPtrArray *notes);

#endif /* CMSTORM_PLANNER_H */
