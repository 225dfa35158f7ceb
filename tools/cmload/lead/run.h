/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One storm on real hosts, as the lead puts it together. */
#ifndef CMLOAD_LEAD_RUN_H
#define CMLOAD_LEAD_RUN_H

#include <jansson.h>
#include <stdio.h>

#include "input/scenario/scenario.h"
#include "job/messages.h"
#include "model/raw_result.h"

/**
 * struct real_job - the hosts that the launcher has given
 * @topology: has their names; its cabling is made up
 * @hosts: each, as it was before the storm, with only the port that its ranks use
 * @ranks_per_host: the same on all
 */
struct real_job {
	struct topology *topology;
	struct cm_host **hosts;
	unsigned int ranks_per_host;
};

static inline const struct cm_port *real_port(const struct cm_host *host)
{
	return host->ports->pdata[0];
}

/**
 * struct real_run - a storm
 * @job: its hosts
 * @plan: what was to happen
 * @raw: what did
 * @after: each host after the storm. merge_counters() takes the earlier counts off.
 * @paces: of each host
 * @accept_ns: for each host, its work on each request that it accepted, as int64_t
 */
struct real_run {
	struct real_job job;
	struct plan *plan;
	struct raw_result *raw;
	struct cm_host **after;
	struct load_pace *paces;
	GArray **accept_ns;
};

/* fit.c: what of a scenario real hosts can honour, and its plan for the hosts of this job */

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

/* merge.c */

/* Gives a planned run an outcome in which nothing has happened. */
void merge_begin(struct real_run *run);

/* Adds what a rank has recorded. The clients' outcomes must be in the raw result. */
void merge_facts(struct real_run *run, struct load_fact *facts, size_t count);

/* Adds what the hosts have counted in the storm. This comes last. */
void merge_counters(struct real_run *run);

/* measured.c */

/* The hosts' modules and paces, for a result's "hosts". */
json_t *measured_hosts(const struct real_run *run);

/* Those paces, as lines of a scenario; for g_free(). */
char *measured_lines(const struct real_run *run);

/* report.c */

/* Prints the result, and checks [expect]. Returns an enum storm_exit. */
int report_run(const struct real_run *run, const struct scenario *scenario, bool json);

/* lead.c: plans the storm, takes the ranks through it, and reports */

/**
 * struct lead_args - what the user asks
 * @operands: the scenario's file
 * @sets: each --set
 * @scenario: after fit_scenario()
 * @notes: from fit_scenario()
 * @seed: for all that is left to chance
 * @limit_us: how long the job may take
 * @interface: the network interface to use on rank 0's host, or NULL
 * @no_qp: connections have no QP of their own
 * @json: print JSON
 */
struct lead_args {
	char **operands;
	char **sets;
	struct scenario *scenario;
	GPtrArray *notes;
	int64_t seed;
	int64_t limit_us;
	const char *interface;
	bool no_qp;
	bool json;
};

/**
 * lead_open - get ready for the ranks' connections
 * @count: how many will come
 * @interface: as in struct lead_args
 * @invitation: filled in
 * @error: set on failure
 *
 * Return: false on failure.
 */
bool lead_open(unsigned int count, const char *interface, struct load_invitation *invitation,
	       GError **error);

/* Leads in a thread of its own, which ends by having every rank exit. @args must last. */
void lead_start(struct lead_args *args);

#endif /* CMLOAD_LEAD_RUN_H */
