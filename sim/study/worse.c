// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A storm is worse if it breaks a promise, or loses more connections than on stock.
 * Loss, jitter and failing allocations hit other messages than on stock, so one seed
 * decides nothing: a storm that loses more is run with further seeds.
 */
#include "study/worse.h"

#include <math.h>
#include <stdio.h>

#include "model/result.h"
#include "study/promises.h"
#include "study/storms.h"

/* Over so many seeds, chance passes so many standard errors once in 2,000 times. */
#define SEEDS 12
#define CHANCE_T 4.4

/* The promises come first, and the exceptions last. Those fail no storm. */
enum { LOSES_MORE = PROMISES, FIRST_EXCEPTION, KINDS = FIRST_EXCEPTION + EXCEPTIONS };

static const char *const harm_names[KINDS] = {
	[PROMISE_OWN_LISTENER] = "A request waits for more than its own listener",
	[PROMISE_NOT_SOONER] = "A client gives up sooner than stock would",
	[PROMISE_FAILOVER] = "A failover service's silence is noticed late",
	[PROMISE_LOST_MAD] = "A lost MAD costs more than a try",
	[LOSES_MORE] = "Loses more than stock over 12 seeds",
	[FIRST_EXCEPTION + EXCEPTION_SILENT_FAILOVER] =
		"Allowed: loses more only as clients leave a silent failover service",
	[FIRST_EXCEPTION + EXCEPTION_REBOOTED_CLIENT] =
		"Allowed: loses more only as rebooted clients meet their old connections",
	[FIRST_EXCEPTION + EXCEPTION_FULL_RING] =
		"Allowed: loses up to a fifth more only as receive rings stay full",
};

/* Of one storm, or of all. @lost and @stock_lost are sums over the seeds that were run. */
struct harms {
	unsigned int checked[KINDS];
	unsigned int broken[KINDS];
	double lost, stock_lost;
};

/* How many more connections a run has lost than stock, and how many of those by each exception. */
struct excess {
	double all;
	double excepted[EXCEPTIONS];
};

/* Runs a storm both ways, and adds to @harm. The excess is NAN if it is no valid scenario. */
static struct excess run_pair(struct hunt *hunt, const struct generator *generator,
			      unsigned int seed, struct harms *harm)
{
	struct guest_observer observer = promises_observer();
	struct storm *pair[2];
	bool ran = storms_run_pair(hunt, generator, seed, &observer, pair);
	struct promises promises = promises_check(&observer, ran ? pair[1] : NULL, pair[0]);
	struct excess excess = { .all = NAN };

	for (enum promise i = 0; i < PROMISES; i++) {
		harm->checked[i] += promises.checked[i];
		harm->broken[i] += promises.broken[i];
	}
	for (enum exception i = 0; i < EXCEPTIONS; i++)
		excess.excepted[i] = promises.excepted[i];
	if (ran) {
		harm->lost += result_lost(pair[1]->result);
		harm->stock_lost += result_lost(pair[0]->result);
		excess.all = result_lost(pair[1]->result) - result_lost(pair[0]->result);
	}
	storm_free(pair[0]);
	storm_free(pair[1]);
	return excess;
}

/* Student's t, of the pairs of runs, without the first so many exceptions */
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

static void try_seeds(struct hunt *hunt, const struct generator *generator, struct harms *harm)
{
	struct excess excess[SEEDS];

	harm->lost = 0;
	harm->stock_lost = 0;
	for (int i = 0; i < SEEDS; i++)
		excess[i] = run_pair(hunt, generator, 2 + i, harm);
	harm->broken[LOSES_MORE] = is_more(excess, EXCEPTIONS);
	for (int i = 0; i < EXCEPTIONS; i++)
		harm->broken[FIRST_EXCEPTION + i] = is_more(excess, i) && !is_more(excess, i + 1);
}

/* Returns false if the generator's lines make no valid scenario. */
static bool examine(struct hunt *hunt, const struct generator *generator, struct harms *harm)
{
	double more;

	*harm = (struct harms){};
	more = run_pair(hunt, generator, 1, harm).all;
	for (int kind = LOSES_MORE; kind < KINDS; kind++)
		harm->checked[kind] = more > 0;
	if (more > 0)
		try_seeds(hunt, generator, harm);
	return !isnan(more);
}

/* Prints a storm without the lines that its harm does not need. */
static void print_smallest(struct hunt *hunt, unsigned int number, int kind,
			   struct harms found)
{
	struct generator *generator = storms_draw(number, true);
	g_autofree char *text = NULL;

	for (unsigned int i = 0; i < generator->lines->len; i++) {
		struct generator_line *line = &g_array_index(generator->lines, struct generator_line, i);
		struct harms harm;

		line->dropped = true;
		line->dropped = examine(hunt, generator, &harm) && harm.broken[kind];
		if (line->dropped)
			found = harm;
	}
	text = generator_text(generator);
	printf("# Storm %u. %s. In all it loses %.0f, and stock %.0f.\n%s\n", number, harm_names[kind],
	       found.lost, found.stock_lost, text);
	fflush(stdout);
	generator_free(generator);
}

bool worse_check(unsigned int first, unsigned int count, unsigned int *harmed, GError **error)
{
	struct harms storms = {};
	struct hunt hunt = {};

	for (unsigned int number = first; number < first + count && !hunt.error; number++) {
		struct generator *generator = storms_draw(number, true);
		struct harms harm;

		hunt.skipped += !examine(&hunt, generator, &harm);
		generator_free(generator);
		for (int kind = 0; kind < KINDS; kind++) {
			storms.checked[kind] += !!harm.checked[kind];
			storms.broken[kind] += !!harm.broken[kind];
			*harmed += harm.broken[kind] && kind < FIRST_EXCEPTION;
			if (harm.broken[kind] && (kind < FIRST_EXCEPTION || storms.broken[kind] == 1))
				print_smallest(&hunt, number, kind, harm);
		}
	}
	printf("Of %u storms:\n", count - hunt.skipped);
	for (int kind = 0; kind < KINDS; kind++)
		printf("%5u of %5u  %s\n", storms.broken[kind], storms.checked[kind], harm_names[kind]);
	return storms_end_hunt(&hunt, count, error);
}
