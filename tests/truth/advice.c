// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Follows all the advice for a storm together, and runs the storm again. */
#include <stdlib.h>

#include "follow.h"
#include "truth.h"

#define MOST_SLOWER 1.1
#define OTHER_SEEDS 12
#define CRAWLING_RATE 5
#define MRAS_LAST_NS (20 * 60 * 1000000000LL)

/* A finding's lines, and the host whose finding it is; -1 for none. */
struct piece {
	const json_t *finding;
	int host;
};

static void follow(struct plan *plan, const struct piece *piece)
{
	const json_t *also = json_object_get(piece->finding, "also");
	bool here = g_str_equal(text_of(piece->finding, "hosts"), "this host");

	for (unsigned int i = 0; i < plan->n_hosts; i++) {
		if (here && (int)i != piece->host)
			continue;
		if (needs_module(piece->finding) && plan->hosts[i].module == STORM_STOCK)
			plan_set_module(&plan->hosts[i], "");
		follow_line(&plan->hosts[i], piece->finding);
		for (size_t line = 0; line < json_array_size(also); line++)
			follow_line(&plan->hosts[i], json_array_get(also, line));
	}
}

static void collect(GArray *pieces, const json_t *findings, int host)
{
	for (size_t i = 0; i < json_array_size(findings); i++) {
		const struct piece piece = { json_array_get(findings, i), host };
		const char *where = text_of(piece.finding, "where");

		if (where && (needs_module(piece.finding) || !g_str_equal(where, "shell")))
			g_array_append_val(pieces, piece);
	}
}

struct cost {
	unsigned int lost;
	double time_s;
};

static struct cost cost_of(const struct storm *storm)
{
	return (struct cost){ count_lost(storm), storm->result->time_s };
}

/* The sum over @seeds runs, from the storm's own seed plus @first. @pieces may be NULL. */
static struct cost run_with(const struct trial *trial, const GArray *pieces, unsigned int first,
			    unsigned int seeds)
{
	struct storm *storms[OTHER_SEEDS];
	struct cost sum = {};

	for (unsigned int n = 0; n < seeds; n++) {
		storms[n] = trial_prepare(trial);
		storms[n]->plan->job.seed += first + n;
		for (guint i = 0; pieces && i < pieces->len; i++)
			follow(storms[n]->plan, &g_array_index(pieces, struct piece, i));
	}
	trial_run(storms, seeds);
	for (unsigned int n = 0; n < seeds; n++) {
		sum.lost += cost_of(storms[n]).lost;
		sum.time_s += cost_of(storms[n]).time_s;
		storm_free(storms[n]);
	}
	return sum;
}

static bool is_worse(struct cost after, struct cost before)
{
	return after.lost > before.lost ||
	       (after.lost == before.lost && after.time_s > MOST_SLOWER * before.time_s);
}

/* Any change of timing lets these hit other messages. */
static bool has_random_faults(const struct plan *plan)
{
	for (unsigned int i = 0; i < plan->n_hosts; i++)
		if (plan->hosts[i].alloc_failure_ppm)
			return true;
	return plan->noise.loss_ppm || plan->noise.delay_ppm;
}

/* On stock, such a stall leaves the counters of one of three minutes, which MRAs do mend. */
static bool outlasts_mras(const struct plan *plan)
{
	for (unsigned int i = 0; i < plan->n_events; i++)
		if (plan->events[i].action == STORM_STALL && plan->events[i].duration_ns > MRAS_LAST_NS)
			return true;
	return false;
}

/* No counter shows a host's pace. At this one, a longer ring fills with retries. */
static bool has_crawling_host(const struct plan *plan)
{
	for (unsigned int i = 0; i < plan->n_hosts; i++)
		if (plan->hosts[i].mad_rate && plan->hosts[i].mad_rate <= CRAWLING_RATE)
			return true;
	return false;
}

static void try_advice(const struct trial *trial, const GArray *pieces)
{
	struct cost before = cost_of(trial->storm), after = run_with(trial, pieces, 0, 1);
	const struct plan *plan = trial->storm->plan;

	scores[SCORE_ADVICE]++;
	scores[SCORE_ADVICE_SAVES] += is_worse(before, after);
	if (!is_worse(after, before))
		return;
	if (after.lost == before.lost && outlasts_mras(plan))
		scores[SCORE_ADVICE_HUNG]++;
	else if (after.lost == before.lost && has_crawling_host(plan))
		scores[SCORE_ADVICE_CRAWLING]++;
	else if (has_random_faults(plan) && !is_worse(run_with(trial, pieces, 1, OTHER_SEEDS),
						      run_with(trial, NULL, 1, OTHER_SEEDS)))
		scores[SCORE_ADVICE_UNLUCKY]++;
	else
		miss(trial, "%s: %u lost in %.1f s became %u in %.1f s",
		     text_of(g_array_index(pieces, struct piece, 0).finding, "id"), before.lost,
		     before.time_s, after.lost, after.time_s);
}

void judge_advice(const struct trial *trial, const json_t *verdict)
{
	static const char *const lists[] = { "culprits", "victims", "unknown", "others" };
	g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(struct piece));

	collect(pieces, json_object_get(verdict, "findings"), -1);
	for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
		const json_t *hosts = json_object_get(verdict, lists[list]);

		for (size_t i = 0; i < json_array_size(hosts); i++) {
			const json_t *host = json_array_get(hosts, i);

			collect(pieces, json_object_get(host, "findings"),
				atoi(text_of(host, "hostname") + strlen("node")));
		}
	}
	if (pieces->len)
		try_advice(trial, pieces);
}
