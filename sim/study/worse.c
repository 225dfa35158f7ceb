// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A storm is worse if a connection that stock keeps is lost, or if a failover
 * service's request is given up later than on stock. Each such storm must show the
 * marks of a kind that "What gets worse" in cm-mra.rst lists.
 */
#include "study/worse.h"

#include <math.h>
#include <rdma/iba_time.h>
#include <stdio.h>

#include "cm/frame.h"
#include "cm/timeouts.h"
#include "result/result.h"
#include "study/bench.h"
#include "study/storms.h"

#define WAIT_TOLERANCE 1.15
/* Over so many further seeds, chance passes so many standard errors once in 2,000 times. */
#define CHANCE_SEEDS 12
#define CHANCE_T 4.4

enum kind {
	LOST_EXCHANGE,
	LOST_CHANCE,
	LOST_LEASE,
	LOST_LATE_MRA,
	LOST_EARLY_DUPLICATE,
	LOST_UNLISTED,
	WAIT_PROGRESS,
	WAIT_CONSUMER,
	WAIT_SERVER_GONE,
	WAIT_UNLISTED,
	KINDS,
	NOT_WORSE = KINDS
};

static const char *const kind_names[KINDS] = {
	[LOST_EXCHANGE] = "Loses other connections than stock, and no more",
	[LOST_CHANCE] = "Loses more with this seed, but not over further ones",
	[LOST_LEASE] = "Loses more, but not with mra_lease=N",
	[LOST_LATE_MRA] = "Loses more to a user-space failover service's late MRA",
	[LOST_EARLY_DUPLICATE] = "Loses more as a late REQ makes its last retry look early",
	[LOST_UNLISTED] = "Loses more, for no reason that is listed",
	[WAIT_PROGRESS] = "Waits longer, but no longer than stock from the last accept",
	[WAIT_CONSUMER] = "Waits for an MRA of rdma_cm's that stock missed",
	[WAIT_SERVER_GONE] = "Waits out an MRA without frequent leases, as its server is gone",
	[WAIT_UNLISTED] = "Waits longer, for no reason that is listed",
};

/* A harm in one storm, or the worst of a kind. @stock and @patched are connections or seconds. */
struct harm {
	enum kind kind;
	double stock;
	double patched;
	unsigned int number;
};

/* What a run has put on the wire. */
struct wire {
	GHashTable *accepts;	/* struct accept, by host and communication ID */
	GHashTable *had_mra;	/* dials */
};

struct accept {
	unsigned int host;
	long long at_ns;
};

static void watch_mad(void *data, const struct mad_record *record)
{
	const struct accept accept = { record->from, record->at_ns };
	struct wire *wire = data;
	uint32_t comm_id;
	gpointer key;

	memcpy(&comm_id, record->mad + MAD_LOCAL_ID, sizeof(comm_id));
	key = GSIZE_TO_POINTER((gsize)record->from << 32 | comm_id);
	if (record->kind == CM_MRA)
		g_hash_table_add(wire->had_mra, GINT_TO_POINTER(record->dial));
	if (record->kind == CM_REP && !g_hash_table_contains(wire->accepts, key))
		g_hash_table_insert(wire->accepts, key, g_memdup2(&accept, sizeof(accept)));
}

static unsigned int host_of(const struct plan *plan, unsigned int rank)
{
	return rank / plan->job.ranks_per_host;
}

/* From when the dial began, or from the last accept on either of its hosts, to its end. */
static double stalled_s(const struct plan *plan, const struct wire *wire,
			const struct storm_dial *dial, const struct storm_fate *fate)
{
	long long last_ns = fate->dialled_ns;
	const struct accept *accept;
	GHashTableIter all;

	g_hash_table_iter_init(&all, wire->accepts);
	while (g_hash_table_iter_next(&all, NULL, (gpointer *)&accept))
		if (accept->at_ns <= fate->answered_ns &&
		    (accept->host == host_of(plan, dial->to) ||
		     accept->host == host_of(plan, dial->from)))
			last_ns = MAX(last_ns, accept->at_ns);
	return (double)(fate->answered_ns - last_ns) / 1e9;
}

/* All the tries of a REQ, with the tolerance and the timer wheel's usual sixteenth. */
static double tries_s(const struct storm *storm, int timeout_exp)
{
	return (storm->plan->job.retries + 1) * WAIT_TOLERANCE * 17 / 16 *
	       iba_req_try_ms(timeout_exp, (int)storm->outcome->packet_life) / 1e3;
}

static bool has_faults(const struct plan *plan)
{
	bool any = plan->noise.loss_ppm || plan->noise.delay_ppm;

	for (unsigned int i = 0; i < plan->n_hosts; i++)
		any |= plan->hosts[i].alloc_failure_ppm || plan->hosts[i].mad_rate;
	for (unsigned int i = 0; i < plan->n_events; i++)
		any |= plan->events[i].action != STORM_STALL;
	return any;
}

static bool has_user_listener(const struct plan *plan)
{
	bool any = false;

	for (unsigned int i = 0; i < plan->n_hosts; i++)
		any |= plan->hosts[i].listener == STORM_LISTENER_USER;
	return any;
}

/* Whether a REQ can be so late that all its retries follow within one try. */
static bool may_bunch_all_tries(const struct storm *storm)
{
	const struct plan *plan = storm->plan;
	double try_ns = 1e6 * iba_req_try_ms((int)plan->job.response_timeout,
					     (int)storm->outcome->packet_life);

	return plan->noise.delay_ppm &&
	       (double)plan->noise.max_delay_ns > (plan->job.retries - 1.0) * try_ns;
}

static enum kind kind_of_wait(const struct storm *patched, const struct wire *wire, unsigned int i)
{
	const struct plan *plan = patched->plan;
	const struct storm_dial *dial = &plan->dials[i];
	double stalled = stalled_s(plan, wire, dial, &patched->outcome->fates[i]);
	int timeout_exp = (int)plan->job.response_timeout;
	bool asks_often = plan->hosts[host_of(plan, dial->from)].module == STORM_PATCHED &&
			  plan->job.retries == IBA_CM_MAX_RETRIES;

	if (stalled <= tries_s(patched, timeout_exp))
		return WAIT_PROGRESS;
	if (!g_hash_table_contains(wire->had_mra, GUINT_TO_POINTER(i)))
		return WAIT_UNLISTED;
	if (plan->hosts[host_of(plan, dial->to)].listener == STORM_LISTENER_USER &&
	    stalled <= tries_s(patched, MAX(timeout_exp, RDMA_CM_MRA_EXP)))
		return WAIT_CONSUMER;
	return !asks_often && has_faults(plan) ? WAIT_SERVER_GONE : WAIT_UNLISTED;
}

static double waited_s(const struct storm_fate *fate)
{
	return (double)(fate->answered_ns - fate->dialled_ns) / 1e9;
}

static bool timed_out(const struct storm_fate *fate)
{
	return fate->dials == 1 &&
	       (fate->cause == STORM_CAUSE_REQ_TIMEOUT || fate->rej_reason == REJ_NO_RESOURCES);
}

/* Of the requests that both give up, the one of the last kind, and then the longest. */
static struct harm longer_wait(const struct storm *stock, const struct storm *patched,
			       const struct wire *wire)
{
	const struct plan *plan = patched->plan;
	struct harm worst = { .kind = NOT_WORSE };

	for (unsigned int i = 0; i < plan->n_dials; i++) {
		const struct storm_fate *then = &stock->outcome->fates[i];
		const struct storm_fate *now = &patched->outcome->fates[i];
		struct harm harm = { .stock = waited_s(then), .patched = waited_s(now) };

		if (!timed_out(then) || !timed_out(now) ||
		    harm.patched <= WAIT_TOLERANCE * harm.stock ||
		    !plan_fails_over(plan, host_of(plan, plan->dials[i].to), &plan->dials[i]))
			continue;
		harm.kind = kind_of_wait(patched, wire, i);
		if (worst.kind == NOT_WORSE || harm.kind > worst.kind ||
		    (harm.kind == worst.kind && harm.patched > worst.patched))
			worst = harm;
	}
	return worst;
}

static double count_lost(struct bench *bench, const char *text, enum variant variant,
			 unsigned int seed)
{
	struct storm *storm = bench_run(bench, text, variant, seed);
	double lost = storm ? result_lost(storm->result) : 0;

	storm_free(storm);
	return lost;
}

/* Whether patched, with @options, loses no more than stock over further seeds, but by chance. */
static bool is_no_worse(struct bench *bench, const char *text, const char *options)
{
	g_autofree char *changed = g_strconcat(text, "[hosts all]\noptions = ", options, NULL);
	double sum = 0, squares = 0;

	for (unsigned int seed = 2; seed < 2 + CHANCE_SEEDS; seed++) {
		double more = count_lost(bench, changed, VARIANT_PATCHED, seed) -
			      count_lost(bench, text, VARIANT_STOCK, seed);

		sum += more;
		squares += more * more;
	}
	/* Student's t, of the pairs */
	return sum <= CHANCE_T * sqrt((CHANCE_SEEDS * squares - sum * sum) / (CHANCE_SEEDS - 1));
}

static struct harm lost_connection(struct bench *bench, const char *text,
				   const struct storm *stock, const struct storm *patched)
{
	struct harm harm = { LOST_UNLISTED, result_lost(stock->result),
			     result_lost(patched->result), 0 };
	const struct plan *plan = patched->plan;

	if (!kept_by_stock_alone(stock, patched))
		harm.kind = NOT_WORSE;
	else if (harm.patched <= harm.stock)
		harm.kind = LOST_EXCHANGE;
	else if (is_no_worse(bench, text, ""))
		harm.kind = LOST_CHANCE;
	else if (is_no_worse(bench, text, "mra_lease=N"))
		harm.kind = LOST_LEASE;
	else if (has_user_listener(plan) && has_faults(plan) &&
		 is_no_worse(bench, text, "mra_lease=N failover_services="))
		harm.kind = LOST_LATE_MRA;
	else if (has_user_listener(plan) && may_bunch_all_tries(patched) &&
		 is_no_worse(bench, text, "auto_mra=N"))
		harm.kind = LOST_EARLY_DUPLICATE;
	return harm;
}

/* Sets the storm's two harms. Returns false if its lines make no valid scenario. */
static bool examine(struct bench *bench, const char *text, struct harm *harms)
{
	g_autoptr(GHashTable) accepts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GHashTable) had_mra = g_hash_table_new(NULL, NULL);
	struct wire wire = { accepts, had_mra };
	const struct guest_observer observer = { .mad = watch_mad, .data = &wire };
	struct storm *stock = bench_run(bench, text, VARIANT_STOCK, 1), *patched;

	bench->observer = &observer;
	patched = stock ? bench_run(bench, text, VARIANT_PATCHED, 1) : NULL;
	bench->observer = NULL;
	if (patched) {
		harms[0] = lost_connection(bench, text, stock, patched);
		harms[1] = longer_wait(stock, patched, &wire);
	}
	storm_free(patched);
	storm_free(stock);
	return patched;
}

static void print_kind(enum kind kind, unsigned int storms, const struct harm *worst)
{
	printf("%5u  %s\n", storms, kind_names[kind]);
	if (storms && kind != LOST_EXCHANGE)
		printf("       at worst %.0f%s against %.0f%s, in storm %u\n", worst->patched,
		       kind > LOST_UNLISTED ? " s" : " lost", worst->stock,
		       kind > LOST_UNLISTED ? " s" : "", worst->number);
}

bool worse_check(unsigned int first, unsigned int count, unsigned int *unlisted, GError **error)
{
	unsigned int storms[KINDS] = {}, valid = 0;
	struct harm worst[KINDS] = {};
	struct bench bench = {};

	bench_start(&bench);
	for (unsigned int number = first; number < first + count && !bench.error; number++) {
		struct recipe *recipe = storms_draw(number, true);
		g_autofree char *text = recipe_text(recipe);
		struct harm harms[2];

		recipe_free(recipe);
		if (!examine(&bench, text, harms))
			continue;
		valid++;
		for (struct harm *harm = harms; harm < harms + G_N_ELEMENTS(harms); harm++) {
			enum kind kind = harm->kind;

			if (kind == NOT_WORSE)
				continue;
			harm->number = number;
			if (!storms[kind]++ ||
			    harm->patched - harm->stock > worst[kind].patched - worst[kind].stock)
				worst[kind] = *harm;
			if (count == 1 || kind == LOST_UNLISTED || kind == WAIT_UNLISTED)
				printf("# Storm %u. %s: %.0f against %.0f.\n%s\n", number,
				       kind_names[kind], harm->patched, harm->stock, text);
		}
	}
	printf("Of %u storms:\n", valid);
	for (enum kind kind = 0; kind < KINDS; kind++)
		print_kind(kind, storms[kind], &worst[kind]);
	*unlisted = storms[LOST_UNLISTED] + storms[WAIT_UNLISTED];
	return bench_stop(&bench, error);
}
