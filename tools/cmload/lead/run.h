/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* One storm on real hosts, as the lead puts it together. */
#ifndef CMLOAD_LEAD_RUN_H
#define CMLOAD_LEAD_RUN_H

#include <jansson.h>
#include <stdio.h>

#include "lead/fit.h"
#include "model/raw_result.h"

/**
 * struct real_run - a storm
 * @job: its hosts
 * @plan: what was to happen
 * @raw: what did
 * @paces: of each host
 * @accept_ns: for each host, its work on each request that it accepted, as int64_t
 */
struct real_run {
	struct real_job job;
	struct plan *plan;
	struct raw_result *raw;
	struct load_pace *paces;
	GArray **accept_ns;
};

/* merge.c */

/* Gives a planned run an outcome in which nothing has happened. */
void merge_begin(struct real_run *run);

/* Adds what a rank has recorded. The clients' outcomes must be in the raw result. */
void merge_facts(struct real_run *run, struct load_fact *facts, size_t count);

/* Adds the hosts' counters, as they are after the storm. This comes last. */
void merge_counters(struct real_run *run, const struct load_host *after);

/* measured.c */

/* The hosts' modules and paces, for a result's "hosts". */
json_t *measured_hosts(const struct real_run *run);

/* Those paces, as lines of a scenario; for g_free(). */
char *measured_lines(const struct real_run *run);

/* report.c */

/* Prints the result, and checks [expect]. Returns an enum storm_exit. */
int report_run(const struct real_run *run, const struct scenario *scenario, bool json);

#endif /* CMLOAD_LEAD_RUN_H */
