// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A storm is worse if it breaks a promise, or loses more connections than on stock.
 * Loss, jitter and failing allocations hit other messages than on stock, so one seed
 * decides nothing: a storm that loses more is run with further seeds.
 */
#include "search/worse.h"

#include <math.h>
#include <string.h>

#include "render/comparison.h"

/* Over SEEDS seeds, chance gives a Student's t above CHANCE_T once in 2,000 times. */
#define SEEDS 12
#define CHANCE_T 4.4
/* If more seeds than this lose no more than stock, t cannot reach CHANCE_T. */
#define MOST_EVEN_SEEDS 4

#define PROMISE(name) (WORSE_FIRST_PROMISE + PROMISE_##name)
#define EXCEPTION(name) (WORSE_FIRST_EXCEPTION + EXCEPTION_##name)

const struct worse_name worse_names[WORSE_KINDS] = {
	[WORSE_BREAKS] = { "breaks", "The guest stops: an oops, a warning, a leak or a hang" },
	[WORSE_ENDS_TWICE] = { "ends_twice", "A client is told of two ends of one request" },
	[WORSE_LOSES_MORE] = { "loses_more", "Loses more than stock over 12 seeds" },
	[PROMISE(OWN_LISTENER)] = { "waits_longer", "A request waits for more than its own listener" },
	[PROMISE(NOT_SOONER)] = { "gives_up_sooner", "A client gives up sooner than stock would" },
	[PROMISE(FAILOVER)] = { "late_failover", "A failover service's silence is noticed late" },
	[PROMISE(LOST_MAD)] = { "slow_retry", "A lost MAD costs more than a try" },
	[EXCEPTION(SILENT_FAILOVER)] = { "silent_failover",
		"Allowed: loses more only as clients leave a silent failover service" },
	[EXCEPTION(REBOOTED_CLIENT)] = { "rebooted_client",
		"Allowed: loses more only as rebooted clients meet their old connections" },
	[EXCEPTION(FULL_RING)] = { "full_ring",
		"Allowed: loses up to a fifth more only as receive rings stay full" },
	[WORSE_SLOWER] = { "slower", "Allowed: takes over 5 % longer, where neither loses any" },
	[WORSE_MORE_MADS] = { "more_mads", "Allowed: sends more MADs, where neither loses any" },
};

enum { STOCK, MODULE };

/* How many more connections a run has lost than stock, and how many of those by each exception. */
struct excess {
	double all;
	double excepted[EXCEPTIONS];
};

static void note(struct worse *worse, enum worse_kind kind, bool checked, bool found)
{
	worse->checked[kind] |= checked;
	worse->found[kind] |= checked && found;
}

/* A variant is held only to the promises that stock keeps in this storm. */
static struct excess weigh(struct storm *const pair[2], const struct guest_observer observers[2],
			   struct worse *worse)
{
	const struct plan *plan = pair[MODULE]->plan;
	const struct raw_result *stock = pair[STOCK]->raw;
	struct promises own = promises_check(&observers[MODULE], plan, pair[MODULE]->raw, stock);
	struct promises its = plan->n_variants ? promises_check(&observers[STOCK], plan, stock, NULL) :
						 (struct promises){};
	struct excess excess = {
		.all = result_lost(pair[MODULE]->result) - result_lost(pair[STOCK]->result),
	};

	note(worse, WORSE_ENDS_TWICE, !pair[STOCK]->result->connections.double_ends,
	     pair[MODULE]->result->connections.double_ends);
	for (enum promise i = 0; i < PROMISES; i++)
		note(worse, WORSE_FIRST_PROMISE + i, own.checked[i] && !its.broken[i], own.broken[i]);
	for (enum exception i = 0; i < EXCEPTIONS; i++)
		excess.excepted[i] = own.excepted[i];
	return excess;
}

static void note_costs(const struct result *stock, const struct result *own, struct worse *worse)
{
	bool lossless = !result_lost(stock) && !result_lost(own);

	note(worse, WORSE_SLOWER, lossless, verdict_weigh(stock, own) == VERDICT_WORSE);
	note(worse, WORSE_MORE_MADS, lossless, own->mads.total > stock->mads.total);
}

static struct worse_figures figures_of(const struct result *result)
{
	return result ? (struct worse_figures){ result->connections.established, result->time_s,
						result->connect_time_s.max } :
			(struct worse_figures){};
}

/* Runs a storm both ways, and adds to @worse. False if it is no valid scenario, or stock broke. */
static bool run_pair(struct hunt *hunt, const struct generator *generator, unsigned int seed,
		     struct worse *worse, struct excess *excess)
{
	struct guest_observer observers[2] = { promises_observer(), promises_observer() };
	struct storm *pair[2];
	bool ran = storms_run_pair(hunt, generator, seed, observers, pair);
	bool stock_ran = pair[STOCK] && pair[STOCK]->result;

	*excess = stock_ran && ran ? weigh(pair, observers, worse) : (struct excess){};
	note(worse, WORSE_BREAKS, stock_ran, !ran);
	if (stock_ran && !ran) {
		g_strlcpy(worse->report, hunt->error->message, sizeof(worse->report));
		g_clear_error(&hunt->error);
	}
	if (stock_ran && ran && seed == 1)
		note_costs(pair[STOCK]->result, pair[MODULE]->result, worse);
	if (stock_ran && seed == 1) {
		worse->stock = figures_of(pair[STOCK]->result);
		worse->module = figures_of(pair[MODULE]->result);
	}
	for (int i = STOCK; i <= MODULE; i++) {
		g_array_unref(observers[i].data);
		storm_free(pair[i]);
	}
	return stock_ran;
}

/* Whether the module loses more than chance explains, if the first @exceptions kinds do not count. */
static bool is_more(const struct excess excess[SEEDS], int exceptions)
{
	double sum = 0, squares = 0;

	for (int seed = 0; seed < SEEDS; seed++) {
		double more = excess[seed].all;

		for (int i = 0; i < exceptions && more > 0; i++)
			more = MAX(more - excess[seed].excepted[i], 0);
		sum += more;
		squares += more * more;
	}
	return sum > CHANCE_T * sqrt((SEEDS * squares - sum * sum) / (SEEDS - 1));
}

bool worse_glance(struct hunt *hunt, const struct generator *generator, struct worse *worse)
{
	struct excess excess;

	*worse = (struct worse){};
	if (!run_pair(hunt, generator, 1, worse, &excess))
		return false;
	memcpy(worse->at_once, worse->found, sizeof(worse->at_once));
	worse->at_once[WORSE_LOSES_MORE] = excess.all > 0;
	return true;
}

enum worse_kind worse_gravest(const struct worse *worse)
{
	enum worse_kind kind = 0;

	while (kind < WORSE_NONE && !worse->found[kind])
		kind++;
	return kind;
}

bool worse_examine(struct hunt *hunt, const struct generator *generator, enum worse_kind wanted,
		   struct worse *worse)
{
	struct excess excess[SEEDS];

	if (!worse_glance(hunt, generator, worse))
		return false;
	if (!worse->at_once[WORSE_LOSES_MORE] ||
	    (wanted == WORSE_NONE ? worse_gravest(worse) != WORSE_NONE : worse->found[wanted]))
		return true;
	for (int i = 0, even = 0; i < SEEDS; i++) {
		run_pair(hunt, generator, 2 + i, worse, &excess[i]);
		even += excess[i].all <= 0;
		if (wanted == WORSE_LOSES_MORE && even > MOST_EVEN_SEEDS)
			return !hunt->error;
	}
	note(worse, WORSE_LOSES_MORE, true, is_more(excess, EXCEPTIONS));
	for (int i = 0; i < EXCEPTIONS; i++)
		note(worse, WORSE_FIRST_EXCEPTION + i, true, is_more(excess, i) && !is_more(excess, i + 1));
	return !hunt->error;
}
