// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Makes one outcome of what the ranks have seen. No two hosts' clocks are compared. */
#include <stdlib.h>
#include <string.h>

#include "lead/run.h"

void merge_begin(struct real_run *run)
{
	const struct plan *plan = run->plan;

	run->raw = g_new0(struct raw_result, 1);
	run->raw->outcomes = g_new0(struct storm_outcome, plan->n_requests);
	run->raw->hosts = g_new0(struct storm_host_stats, plan->n_hosts);
	run->accept_ns = g_new(GArray *, plan->n_hosts);
	for (unsigned int i = 0; i < plan->n_hosts; i++)
		run->accept_ns[i] = g_array_new(false, false, sizeof(int64_t));
}

/* Equal facts of one attempt come together. */
static int by_attempt(const void *a, const void *b)
{
	const struct load_fact *x = a, *y = b;

	return memcmp(&x->id, &y->id, sizeof(x->id)) ?: (int)x->kind - (int)y->kind;
}

void merge_facts(struct real_run *run, struct load_fact *facts, size_t count)
{
	struct raw_result *raw = run->raw;

	if (count)
		qsort(facts, count, sizeof(*facts), by_attempt);
	for (size_t i = 0; i < count; i++) {
		const struct load_fact *fact = &facts[i];
		unsigned int listener = run->plan->requests[fact->id.request].to;
		struct storm_outcome *outcome = &raw->outcomes[fact->id.request];

		switch (fact->kind) {
		case FACT_PATH:
			raw->path_queries++;
			raw->path_wait_ns = MAX(raw->path_wait_ns, fact->ns);
			break;
		case FACT_TAKEN:
			outcome->ghosts += i && !by_attempt(fact - 1, fact);
			break;
		case FACT_ACCEPTED:
			g_array_append_val(run->accept_ns[listener / run->job.ranks_per_host],
					   fact->ns);
			break;
		case FACT_UP:
			if (outcome->status == STORM_HALF_OPEN && outcome->attempts == fact->id.attempt)
				outcome->status = STORM_ESTABLISHED;
			break;
		default:
			outcome->closed_ns = MAX(outcome->closed_ns, fact->ns);
			outcome->dreq_timed_out |= fact->kind == FACT_CLOSE_TIMED_OUT;
			break;
		}
	}
}

/* @rise is what the host has counted in the storm. @attempts were made to reach it. */
static void merge_host(struct raw_result *raw, unsigned int host, const struct cm_port *rise,
		       uint64_t attempts)
{
	uint64_t duplicates = rise->count[CM_DUPLICATES][CM_REQ];
	struct storm_host_stats *stats = &raw->hosts[host];

	for (enum cm_message kind = 0; kind < CM_MESSAGES; kind++) {
		raw->mads[kind] += rise->count[CM_SENT][kind];
		raw->retries[kind] += rise->count[CM_RETRIES][kind];
	}
	for (enum pending_counter i = 0; i < PENDING_COUNTERS; i++)
		stats->counters[i] = rise->pending[i];

	/*
	 * No counter has these two, and they serve only to find the cause of a loss. A request
	 * that is known again has waited, and one that looks new again had been dropped. If the
	 * job sent the host none, they were another program's.
	 */
	if (!attempts)
		return;
	stats->peak_queue = duplicates > 0;
	stats->refused = excess(rise->count[CM_RECEIVED][CM_REQ], duplicates + attempts);
}

void merge_counters(struct real_run *run)
{
	const struct plan *plan = run->plan;
	g_autofree uint64_t *attempts = g_new0(uint64_t, plan->n_hosts);

	for (unsigned int i = 0; i < plan->n_requests; i++)
		attempts[plan->requests[i].to / run->job.ranks_per_host] += run->raw->outcomes[i].attempts;
	for (unsigned int i = 0; i < plan->n_hosts; i++) {
		since_subtract(run->after[i], run->job.hosts[i]);
		merge_host(run->raw, i, real_port(run->after[i]), attempts[i]);
	}
}
