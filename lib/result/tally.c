// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdlib.h>

#include "result/tally.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static void count_fate(struct tally *tally, const struct storm_fate *fate, struct host_tally *host)
{
	tally->outcomes[fate->outcome]++;
	if (fate->outcome == STORM_FAILED)
		tally->causes[fate->cause]++;
	tally->rej_reasons[MIN(fate->rej_reason, TALLY_REJ_REASONS - 1)]++;
	tally->ghosts += fate->ghosts;
	tally->redials += MAX(fate->dials, 1) - 1;
	tally->dreq_timeouts += fate->dreq_timed_out;
	tally->closed += fate->closed_ns != STORM_NEVER && !fate->dreq_timed_out;
	tally->last_answer_ns = MAX(tally->last_answer_ns, fate->answered_ns);

	if (fate->outcome == STORM_ESTABLISHED) {
		long long connect_ns = fate->up_ns - fate->dialled_ns;

		g_array_append_val(tally->connect_ns, connect_ns);
		tally->last_up_ns = MAX(tally->last_up_ns, fate->up_ns);
	}

	/* Without a path record, or with its dialler gone, a connection is no listener's fault. */
	host->requests++;
	if (fate->outcome == STORM_FAILED &&
	    (fate->cause == STORM_CAUSE_PATH || fate->cause == STORM_CAUSE_LOCAL))
		return;
	host->lost += fate->outcome != STORM_ESTABLISHED;
	if (fate->dialled_ns != STORM_NEVER)
		host->max_wait_ns = MAX(host->max_wait_ns, fate->answered_ns - fate->dialled_ns);
}

static void count_host(struct tally *tally, const struct storm_host_stats *stats)
{
	for (enum pending_counter i = 0; i < PENDING_COUNTERS; i++) {
		if (i == PENDING_PEAK || i == PENDING_MAX_WAIT_MS)
			tally->counters[i] = MAX(tally->counters[i], stats->counters[i]);
		else
			tally->counters[i] += stats->counters[i];
	}
	tally->peak_queue = MAX(tally->peak_queue, stats->peak_queue);
	tally->ring_drops += stats->ring_drops;
	tally->refused += stats->refused;
	tally->redelivered += stats->redelivered;
	tally->double_ends += stats->double_ends;
}

/* A rank accepts one request at a time, and the ranks of a host accept side by side. */
long long tally_accept_limit(const struct plan *plan)
{
	unsigned int per_host = plan->job.ranks_per_host;
	g_autofree double *ranks = g_new0(double, (size_t)plan->n_hosts * per_host);
	double limit_ns = 0;

	for (const struct storm_dial *dial = plan->dials; dial < plan->dials + plan->n_dials;
	     dial++) {
		if (dial->answer == STORM_ANSWER_ENOMEM)
			continue;
		ranks[dial->to] += (double)dial->accept_ns;
		limit_ns = MAX(limit_ns, ranks[dial->to]);
	}
	return (long long)MIN(limit_ns, 0x1p62);
}

static long long teardown_time(const struct plan *plan, const struct outcome *outcome)
{
	long long last_ns = STORM_NEVER;

	for (unsigned int i = 0; i < plan->n_dials; i++)
		last_ns = MAX(last_ns, outcome->fates[i].closed_ns);
	for (unsigned int i = 0; i < plan->n_events && plan->events[i].at_ns <= last_ns; i++) {
		enum storm_action action = plan->events[i].action;

		if (action == STORM_DISCONNECT || action == STORM_ABORT || action == STORM_UNLOAD)
			return last_ns - plan->events[i].at_ns;
	}
	return STORM_NEVER;
}

static int by_time(const void *a, const void *b)
{
	return COMPARE(*(const long long *)a, *(const long long *)b);
}

/* Where a host never had a queue, its diallers waited for the fabric or for themselves. */
static long long own_wait(const struct host_tally *host)
{
	return host->peak_queue ? host->max_wait_ns : 0;
}

static int worst_first(const void *a, const void *b)
{
	const struct host_tally *x = a, *y = b;

	return COMPARE(y->lost, x->lost) ?: COMPARE(own_wait(y), own_wait(x)) ?:
	       COMPARE(y->peak_queue, x->peak_queue) ?:
	       COMPARE(y->max_wait_ns, x->max_wait_ns) ?: COMPARE(x->host, y->host);
}

void tally_count(struct tally *tally, const struct plan *plan, const struct outcome *outcome)
{
	*tally = (struct tally){
		.connect_ns = g_array_new(false, false, sizeof(long long)),
		.hosts = g_new0(struct host_tally, plan->n_hosts),
		.accept_limit_ns = tally_accept_limit(plan),
		.teardown_ns = teardown_time(plan, outcome),
	};
	for (unsigned int i = 0; i < plan->n_dials; i++)
		count_fate(tally, &outcome->fates[i],
			   &tally->hosts[plan->dials[i].to / plan->job.ranks_per_host]);
	g_array_sort(tally->connect_ns, by_time);

	for (unsigned int i = 0; i < plan->n_hosts; i++) {
		struct host_tally *host = &tally->hosts[i];

		count_host(tally, &outcome->hosts[i]);
		host->host = i;
		host->peak_queue = outcome->hosts[i].peak_queue;
		tally->n_troubled += host->lost || host->peak_queue || host->max_wait_ns;
	}
	qsort(tally->hosts, plan->n_hosts, sizeof(*tally->hosts), worst_first);
}

void tally_clear(struct tally *tally)
{
	g_array_unref(tally->connect_ns);
	g_free(tally->hosts);
}

long long tally_percentile(const struct tally *tally, unsigned int percent)
{
	uint64_t rank = ((uint64_t)tally->connect_ns->len * percent + 99) / 100;

	if (!tally->connect_ns->len)
		return STORM_NEVER;
	return g_array_index(tally->connect_ns, long long, MAX(rank, 1) - 1);
}
