// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Each storm is a random choice of scenario lines. All share one fabric and one
 * guest, so that a storm costs milliseconds, and the worst can be cut down line
 * by line to what makes it bad.
 */
#include "study/search.h"

#include <stdio.h>
#include <string.h>

#include "cmd/storm.h"
#include "cmd/variant.h"
#include "report/result.h"

#define FABRIC_HOSTS 16
#define GUEST_MEMORY (1ULL << 30)
#define TOLERANCE 1.05
#define TOLERANCE_S 0.1

/* A key is left at its default, or with a chance of @percent takes one of @values. */
static const struct choice {
	const char *section;
	const char *key;
	int percent;
	const char *values;
} choices[] = {
	{ "fabric", "hosts", 90, "3|4|8|16" },
	{ "fabric", "loss", 25, "1%|5%|20%" },
	{ "fabric", "duplicate", 10, "5%|50%" },
	{ "fabric", "delay", 10, "5%|50%" },
	{ "fabric", "max_delay", 50, "100ms|10s" },
	{ "job", "pattern", 70, "mesh|mesh|ring|halo3d|tree|butterfly|client-server" },
	{ "job", "ranks_per_host", 60, "2|3|4" },
	{ "job", "dial", 20, "both" },
	{ "job", "skew", 20, "1s|30s|5min" },
	{ "job", "max_in_flight", 15, "1|4" },
	{ "job", "response_timeout", 25, "14|18|22|24" },
	{ "job", "retries", 25, "0|1|3|7" },
	{ "job", "redials", 10, "1|3" },
	{ "hosts", "listener", 66, "deferred|user" },
	{ "hosts", "accept_time", 90,
	  "1ms|100ms|500ms|2s|7s|20s|1min|5min|0..10s|exponential 3s|lognormal 100ms p99 1min" },
	{ "hosts", "backlog", 50, "1|2|8" },
	{ "hosts", "lanes", 30, "2|4|16" },
	{ "hosts", "rtu_time", 15, "10ms|5s|30s" },
	{ "hosts", "mad_rate", 15, "1|10|1000" },
	{ "hosts", "ring_size", 70, "2|8|32" },
	{ "hosts 0", "listener", 20, "kernel|deferred|user" },
	{ "hosts 0", "accept_time", 30, "0|1s|10s|90s|10min" },
	{ "script", "at 0s", 15,
	  "stall hosts 0 for 30s|stall hosts 0 for 90s|stall hosts 0-1 for 5min" },
	{ "script", "at 8s", 10, "stall hosts 1 for 1min|stall hosts 0 for 15min" },
	{ "script", "at 10s", 4,
	  "unlink hosts 0\nat 40s = relink hosts 0|unlink hosts 0\nat 190s = relink hosts 0" },
	{ "script", "at 20s", 4, "reboot hosts 0 for 10s|reboot hosts 1 for 10s" },
	{ "hosts 1", "reject", 4, "20%" },
	{ "hosts 1", "refuse", 4, "20%" },
};

/* For each of the choices, its value or NULL. */
struct recipe {
	char *values[G_N_ELEMENTS(choices)];
};

struct bench {
	struct topology *topology;
	struct fabric *fabric;
	struct guest *guest;
	GError *error;
};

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

static void recipe_draw(struct recipe *recipe, unsigned int number)
{
	g_autoptr(GRand) chance = g_rand_new_with_seed(number);

	for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
		g_auto(GStrv) values = g_strsplit(choices[i].values, "|", -1);
		const char *value = values[g_rand_int_range(chance, 0, g_strv_length(values))];
		bool taken = g_rand_int_range(chance, 0, 100) < choices[i].percent;

		recipe->values[i] = taken ? g_strdup(value) : NULL;
	}
}

static void recipe_clear(struct recipe *recipe)
{
	for (size_t i = 0; i < G_N_ELEMENTS(choices); i++)
		g_free(recipe->values[i]);
}

static char *recipe_text(const struct recipe *recipe)
{
	GString *text = g_string_new(NULL);
	const char *section = "";

	for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
		if (!recipe->values[i])
			continue;
		if (strcmp(section, choices[i].section))
			g_string_append_printf(text, "[%s]\n", choices[i].section);
		section = choices[i].section;
		g_string_append_printf(text, "%s = %s\n", choices[i].key, recipe->values[i]);
	}
	return g_string_free(text, false);
}

/* NULL if the lines make no valid scenario, or with the bench's error set. */
static struct storm *simulate(struct bench *bench, const char *text, enum variant variant)
{
	const struct storm_options options = { .seed = 1 };
	struct result_fabric facts = { bench->topology, FABRIC_TABLES, fabric_routing_engines[0] };
	struct scenario *written = scenario_parse(text, "search", &bench->error);
	struct scenario *scenario = written ? variant_scenario(written, variant) : NULL;
	struct storm *storm = scenario ? storm_prepare(scenario, &options, NULL) : NULL;

	scenario_free(scenario);
	scenario_free(written);
	if (!storm)
		return NULL;
	storm->outcome = guest_run(bench->guest, bench->fabric, storm->plan, NULL, &bench->error);
	if (!storm->outcome) {
		g_prefix_error(&bench->error, "%s, in this storm:\n%s", variant_label(variant),
			       text);
		storm_free(storm);
		return NULL;
	}
	storm->result = result_new(storm->plan, storm->outcome, &facts);
	return storm;
}

static unsigned int kept_by_stock_alone(const struct storm *stock, const struct storm *patched)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < stock->plan->n_dials; i++)
		count += stock->outcome->fates[i].outcome == STORM_ESTABLISHED &&
			 patched->outcome->fates[i].outcome != STORM_ESTABLISHED;
	return count;
}

/* Whether every request is there from the start, and nothing but the accepts takes time. */
static bool only_accepts_wait(const struct plan *plan)
{
	bool only = !plan->n_events && !plan->job.max_in_flight;

	for (unsigned int i = 0; i < plan->n_hosts; i++)
		only &= !plan->hosts[i].rtu_ns && !plan->hosts[i].mad_rate;
	for (unsigned int i = 0; i < plan->n_dials; i++)
		only &= !plan->dials[i].start_ns;
	return only;
}

static struct finding weigh(bool exposed, bool harmed, double severity, double stock,
			    double patched)
{
	harmed &= exposed;
	return (struct finding){ exposed, harmed, 0, harmed ? severity : 0, NULL, stock, patched };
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
	double stock_mads = result_number(stock->result, "mads.total");
	double mads = result_number(patched->result, "mads.total");
	double time_s = result_number(patched->result, "time_s");
	double alone = kept_by_stock_alone(stock, patched);
	bool sound = !plan->noise.loss_ppm && !plan->noise.delay_ppm && !stock->outcome->dropped &&
		     !patched->outcome->dropped;

	findings[HARM_LOSES] = weigh(sound, alone, alone / plan->n_dials, stock_lost, lost);
	findings[HARM_LOSES_IN_FAULTS] = weigh(!sound, lost > stock_lost, lost - stock_lost,
					       stock_lost, lost);
	findings[HARM_OVER_LIMIT] = weigh_time(sound && !lost && only_accepts_wait(plan),
					       result_number(patched->result, "accept_limit_s"),
					       time_s);
	findings[HARM_SLOWER] = weigh_time(!lost && !stock_lost,
					   result_number(stock->result, "time_s"), time_s);
	findings[HARM_CHATTIER] = weigh(!lost && !stock_lost, mads > stock_mads, mads / stock_mads,
					stock_mads, mads);
	for (enum harm harm = 0; harm < HARMS; harm++)
		findings[harm].with_lanes = findings[harm].storms && plan->hosts[0].lanes > 1;
}

/* Runs a recipe both ways. @sums, if not NULL, gets its figures added. */
static void try(struct bench *bench, const struct recipe *recipe, struct finding findings[HARMS],
		struct search *sums)
{
	g_autofree char *text = recipe_text(recipe);
	struct storm *stock = bench->error ? NULL : simulate(bench, text, VARIANT_STOCK);
	struct storm *patched = stock ? simulate(bench, text, VARIANT_PATCHED) : NULL;

	memset(findings, 0, HARMS * sizeof(*findings));
	if (patched)
		examine(stock, patched, findings);
	if (patched && sums) {
		sums->requested += patched->plan->n_dials;
		sums->stock_lost += result_lost(stock->result);
		sums->patched_lost += result_lost(patched->result);
		sums->stock_mads += result_number(stock->result, "mads.total");
		sums->patched_mads += result_number(patched->result, "mads.total");
	}
	storm_free(patched);
	storm_free(stock);
}

/* Drops each line of a storm without which its harm is still at least @least. */
static struct finding shrink(struct bench *bench, unsigned int number, enum harm harm, double least)
{
	struct finding findings[HARMS], found;
	struct recipe recipe;

	recipe_draw(&recipe, number);
	try(bench, &recipe, findings, NULL);
	found = findings[harm];
	for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
		g_autofree char *value = g_steal_pointer(&recipe.values[i]);

		if (!value)
			continue;
		try(bench, &recipe, findings, NULL);
		if (findings[harm].storms && findings[harm].severity >= least)
			found = findings[harm];
		else
			recipe.values[i] = g_steal_pointer(&value);
	}
	found.scenario = recipe_text(&recipe);
	recipe_clear(&recipe);
	return found;
}

static void print_finding(struct bench *bench, unsigned int number, enum harm harm)
{
	struct finding finding = shrink(bench, number, harm, 0);
	g_autofree char *size = finding_size(harm, &finding);

	printf("# Storm %u. %s: %s.\n%s\n", number, harm_name(harm), size, finding.scenario);
	fflush(stdout);
	g_free(finding.scenario);
}

static void hunt(struct search *search, struct bench *bench)
{
	unsigned int worst[HARMS] = {};

	for (unsigned int number = search->first; number < search->first + search->count;
	     number++) {
		struct finding findings[HARMS];
		struct recipe recipe;

		recipe_draw(&recipe, number);
		try(bench, &recipe, findings, search);
		recipe_clear(&recipe);
		for (enum harm harm = 0; harm < HARMS; harm++) {
			struct finding *sum = &search->findings[harm];

			sum->exposed += findings[harm].exposed;
			sum->storms += findings[harm].storms;
			sum->with_lanes += findings[harm].with_lanes;
			if (findings[harm].severity > sum->severity) {
				sum->severity = findings[harm].severity;
				worst[harm] = number;
			}
			if (search->verbose && findings[harm].storms && harm <= HARM_OVER_LIMIT)
				print_finding(bench, number, harm);
		}
	}
	for (enum harm harm = 0; harm < HARMS; harm++) {
		struct finding *sum = &search->findings[harm];
		struct finding least;

		if (!sum->storms)
			continue;
		least = shrink(bench, worst[harm], harm, sum->severity);
		least.exposed = sum->exposed;
		least.storms = sum->storms;
		least.with_lanes = sum->with_lanes;
		*sum = least;
	}
}

bool search_run(struct search *search, GError **error)
{
	const struct guest_options options = { .memory = GUEST_MEMORY, .reusable = true };
	struct bench bench = {};

	bench.topology = topology_fat_tree(FABRIC_HOSTS, &bench.error);
	if (bench.topology)
		bench.fabric = fabric_start(bench.topology, fabric_routing_engines[0],
					    FABRIC_TABLES, &bench.error);
	if (bench.fabric)
		bench.guest = guest_start(&options, &bench.error);
	if (bench.guest)
		hunt(search, &bench);

	guest_stop(bench.guest);
	fabric_stop(bench.fabric);
	g_clear_pointer(&bench.topology, topology_free);
	if (bench.error)
		g_propagate_error(error, bench.error);
	return !bench.error;
}
