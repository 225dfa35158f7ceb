// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Makes one outcome of what the ranks have seen. No two hosts' clocks are compared. */
#include <stdlib.h>
#include <string.h>

#include "lead/run.h"

void merge_begin(struct real_run *run)
{
	const struct plan *plan = run->plan;

	run->outcome = g_new0(struct outcome, 1);
	run->outcome->fates = g_new0(struct storm_fate, plan->n_dials);
	run->outcome->hosts = g_new0(struct storm_host_stats, plan->n_hosts);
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
	struct outcome *outcome = run->outcome;

	if (count)
		qsort(facts, count, sizeof(*facts), by_attempt);
	for (size_t i = 0; i < count; i++) {
		const struct load_fact *fact = &facts[i];
		unsigned int listener = run->plan->dials[fact->id.dial].to;
		struct storm_fate *fate = &outcome->fates[fact->id.dial];

		switch (fact->kind) {
		case FACT_PATH:
			outcome->path_queries++;
			outcome->path_wait_ns = MAX(outcome->path_wait_ns, fact->ns);
			break;
		case FACT_TAKEN:
			fate->ghosts += i && !by_attempt(fact - 1, fact);
			break;
		case FACT_ACCEPTED:
			g_array_append_val(run->accept_ns[listener / run->job.ranks_per_host],
					   fact->ns);
			break;
		case FACT_UP:
			if (fate->outcome == STORM_HALF_OPEN && fate->dials == fact->id.attempt)
				fate->outcome = STORM_ESTABLISHED;
			break;
		default:
			fate->closed_ns = MAX(fate->closed_ns, fact->ns);
			fate->dreq_timed_out |= fact->kind == FACT_CLOSE_TIMED_OUT;
			break;
		}
	}
}

static uint64_t rise(const struct load_host *before, const struct load_host *after,
		     enum cm_group group, enum cm_message kind)
{
	return excess(after->count[group][kind], before->count[group][kind]);
}

/* @attempts were made to reach the host. */
static void merge_host(struct outcome *outcome, unsigned int host, const struct load_host *before,
		       const struct load_host *after, uint64_t attempts)
{
	uint64_t duplicates = rise(before, after, CM_DUPLICATES, CM_REQ);
	struct storm_host_stats *stats = &outcome->hosts[host];

	for (enum cm_message kind = 0; kind < CM_MESSAGES; kind++) {
		outcome->mads[kind] += rise(before, after, CM_SENT, kind);
		outcome->retries[kind] += rise(before, after, CM_RETRIES, kind);
	}
	for (enum pending_counter i = 0; i < PENDING_COUNTERS; i++)
		stats->counters[i] = excess(after->pending[i],
					    pending_counters[i].cumulative ? before->pending[i] : 0);

	/*
	 * No counter has these two, and they serve only to find the cause of a loss. A request
	 * that is known again has waited, and one that looks new again had been dropped. If the
	 * job sent the host none, they were another program's.
	 */
	if (!attempts)
		return;
	stats->peak_queue = duplicates > 0;
	stats->refused = excess(rise(before, after, CM_RECEIVED, CM_REQ), duplicates + attempts);
}

void merge_counters(struct real_run *run, const struct load_host *after)
{
	const struct plan *plan = run->plan;
	g_autofree uint64_t *attempts = g_new0(uint64_t, plan->n_hosts);

	for (unsigned int i = 0; i < plan->n_dials; i++)
		attempts[plan->dials[i].to / run->job.ranks_per_host] += run->outcome->fates[i].dials;
	for (unsigned int i = 0; i < plan->n_hosts; i++)
		merge_host(run->outcome, i, &run->job.hosts[i], &after[i], attempts[i]);
}
