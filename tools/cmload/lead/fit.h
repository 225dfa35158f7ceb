/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What of a scenario real hosts can honour, and its plan for the hosts of this job. */
#ifndef CMLOAD_LEAD_FIT_H
#define CMLOAD_LEAD_FIT_H

#include "job/messages.h"
#include "input/scenario/scenario.h"
#include "topology/topology.h"

/**
 * struct real_job - the hosts that the launcher has given
 * @topology: has their names, and no other truth
 * @hosts: each, as it was before the storm
 * @ranks_per_host: the same on all
 */
struct real_job {
	struct topology *topology;
	struct load_host *hosts;
	unsigned int ranks_per_host;
};

/**
 * fit_scenario - refuse what would mislead if it were ignored; this needs no host
 * @scenario: loses the keys that are ignored, and the expectations that cannot be measured
 * @notes: gets a string for each of those
 * @error: set, with file and line, to bad input
 *
 * Return: false on bad input.
 */
bool fit_scenario(struct scenario *scenario, GPtrArray *notes, GError **error);

/**
 * fit_plan - plan the storm for a job, with the modules that its hosts run
 * @scenario: after fit_scenario(); it gets the job's size
 * @job: the job
 * @seed: as for the simulator
 * @notes: gets a string for each thing in which the hosts differ from the scenario
 * @error: set to bad input
 *
 * Return: the plan, or NULL.
 */
struct plan *fit_plan(struct scenario *scenario, const struct real_job *job, uint64_t seed,
		      GPtrArray *notes, GError **error);

#endif /* CMLOAD_LEAD_FIT_H */
