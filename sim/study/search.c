// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "study/search.h"

#include <stdio.h>
#include <string.h>

#include "base/table.h"
#include "model/result.h"
#include "search/storms.h"

#define TOLERANCE 1.05
#define TOLERANCE_S 0.1

const char *harm_name(enum harm harm)
{
	static const char *const names[HARMS] = {
		[HARM_LOSES] =
			"Loses a connection that stock keeps, where no MAD is dropped or late",
		[HARM_LOSES_IN_FAULTS] = "Loses more than stock, where MADs are dropped or late",
		[HARM_OVER_LIMIT] = "Ends over 5 % past the limit, where only accepts hold it up",
		[HARM_SLOWER] = "Takes over 5 % longer than stock, where both lose nothing",
		[HARM_CHATTIER] = "Sends more MADs than stock, where both lose nothing",
	};

	return names[harm];
}

char *finding_size(enum harm harm, const struct finding *finding)
{
	if (harm == HARM_OVER_LIMIT || harm == HARM_SLOWER)
		return g_strdup_printf("patched takes %s, and %s %s",
				       figure_seconds(finding->patched).text,
				       harm == HARM_SLOWER ? "stock" : "the limit is",
				       figure_seconds(finding->stock).text);
	return g_strdup_printf("patched %s %s, and stock %s",
			       harm == HARM_CHATTIER ? "sends" : "loses",
			       figure_count(finding->patched).text,
			       figure_count(finding->stock).text);
}

/* Whether every request is there from the start, and nothing but the accepts takes time. */
static bool only_accepts_wait(const struct plan *plan)
{
	bool only = !plan->n_events && !plan->job.max_in_flight;

	for (unsigned int i = 0; i < plan->n_hosts; i++)
		only &= !plan->hosts[i].rtu_ns && !plan->hosts[i].mad_rate;
	for (unsigned int i = 0; i < plan->n_requests; i++)
		only &= !plan->requests[i].start_ns;
	return only;
}

/* How many connections came up in the first run of a storm, and not in the second. */
static unsigned int kept_by_stock_alone(const struct storm *stock, const struct storm *patched)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < stock->plan->n_requests; i++)
		count += stock->raw->outcomes[i].status == STORM_ESTABLISHED &&
			 patched->raw->outcomes[i].status != STORM_ESTABLISHED;
	return count;
}

static struct finding weigh(bool exposed, bool harmed, double severity, double stock,
			    double patched)
{
	harmed &= exposed;
	return (struct finding){ exposed, harmed, harmed ? severity : 0, NULL, stock, patched };
}

static struct finding weigh_time(bool exposed, double other_s, double patched_s)
{
	return weigh(exposed, patched_s > MAX(other_s * TOLERANCE, other_s + TOLERANCE_S),
		     patched_s / MAX(other_s, TOLERANCE_S), other_s, patched_s);
}

static void examine(const struct storm *stock, const struct storm *patched,
		    struct finding findings[HARMS])
{
	const struct plan *plan = patched->plan;
	double stock_lost = result_lost(stock->result), lost = result_lost(patched->result);
	double stock_mads = stock->result->mads.total;
	double mads = patched->result->mads.total;
	double time_s = patched->result->time_s;
	double alone = kept_by_stock_alone(stock, patched);
	bool sound = !plan->noise.loss_ppm && !plan->noise.delay_ppm && !stock->raw->dropped &&
		     !patched->raw->dropped;

	findings[HARM_LOSES] = weigh(sound, alone, alone / plan->n_requests, stock_lost, lost);
	findings[HARM_LOSES_IN_FAULTS] = weigh(!sound, lost > stock_lost, lost - stock_lost,
					       stock_lost, lost);
	findings[HARM_OVER_LIMIT] = weigh_time(sound && !lost && only_accepts_wait(plan),
					       patched->result->accept_limit_s,
					       time_s);
	findings[HARM_SLOWER] = weigh_time(!lost && !stock_lost,
					   stock->result->time_s, time_s);
	findings[HARM_CHATTIER] = weigh(!lost && !stock_lost, mads > stock_mads, mads / stock_mads,
					stock_mads, mads);
}

/* Runs a storm both ways. @sums, if not NULL, gets its figures added. */
static void try(struct hunt *hunt, const struct generator *generator, struct finding findings[HARMS],
		struct search *sums)
{
	struct storm *pair[2];
	bool ran = storms_run_pair(hunt, generator, 1, NULL, pair);

	memset(findings, 0, HARMS * sizeof(*findings));
	if (ran)
		examine(pair[0], pair[1], findings);
	if (ran && sums) {
		sums->requested += pair[1]->plan->n_requests;
		sums->stock_lost += result_lost(pair[0]->result);
		sums->patched_lost += result_lost(pair[1]->result);
		sums->stock_mads += pair[0]->result->mads.total;
		sums->patched_mads += pair[1]->result->mads.total;
	}
	hunt->skipped += !ran && sums;
	storm_free(pair[0]);
	storm_free(pair[1]);
}

/* The smallest storm so far in which a harm is still at least @least. */
struct smallest {
	struct hunt *hunt;
	enum harm harm;
	double least;
	struct finding found;
};

static bool keeps(const struct generator *generator, void *data)
{
	struct smallest *smallest = data;
	struct finding findings[HARMS];

	try(smallest->hunt, generator, findings, NULL);
	if (!findings[smallest->harm].storms || findings[smallest->harm].severity < smallest->least)
		return false;
	smallest->found = findings[smallest->harm];
	return true;
}

static struct finding shrink(struct hunt *hunt, unsigned int number, enum harm harm, double least)
{
	struct generator *generator = storms_draw(number, false);
	struct smallest smallest = { hunt, harm, .least = least };

	keeps(generator, &smallest);
	storms_drop_lines(generator, keeps, &smallest);
	smallest.found.scenario = generator_text(generator);
	generator_free(generator);
	return smallest.found;
}

static void print_finding(struct hunt *hunt, unsigned int number, enum harm harm)
{
	struct finding finding = shrink(hunt, number, harm, 0);
	g_autofree char *size = finding_size(harm, &finding);

	printf("# Storm %u. %s: %s.\n%s\n", number, harm_name(harm), size, finding.scenario);
	fflush(stdout);
	g_free(finding.scenario);
}

static void find_harms(struct search *search, struct hunt *hunt)
{
	unsigned int worst[HARMS] = {};

	for (unsigned int number = search->first; number < search->first + search->count;
	     number++) {
		struct generator *generator = storms_draw(number, false);
		struct finding findings[HARMS];

		try(hunt, generator, findings, search);
		generator_free(generator);
		for (enum harm harm = 0; harm < HARMS; harm++) {
			struct finding *sum = &search->findings[harm];

			sum->exposed += findings[harm].exposed;
			sum->storms += findings[harm].storms;
			if (findings[harm].severity > sum->severity) {
				sum->severity = findings[harm].severity;
				worst[harm] = number;
			}
			if (search->verbose && findings[harm].storms && harm <= HARM_OVER_LIMIT)
				print_finding(hunt, number, harm);
		}
	}
	for (enum harm harm = 0; harm < HARMS; harm++) {
		struct finding *sum = &search->findings[harm];
		struct finding least;

		if (!sum->storms)
			continue;
		least = shrink(hunt, worst[harm], harm, sum->severity);
		least.exposed = sum->exposed;
		least.storms = sum->storms;
		*sum = least;
	}
}

bool search_run(struct search *search, GError **error)
{
	struct hunt hunt = {};

	find_harms(search, &hunt);
	return storms_end_hunt(&hunt, search->count, error);
}
