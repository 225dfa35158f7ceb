// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "study/bench.h"

#include "result/result.h"

#define FABRIC_HOSTS 16
#define GUEST_MEMORY (1ULL << 30)
#define SEED_SHIFT_NS 1700000000LL

bool bench_start(struct bench *bench)
{
	const struct guest_options options = { .memory = GUEST_MEMORY, .reusable = true };

	bench->topology = topology_fat_tree(FABRIC_HOSTS, &bench->error);
	if (bench->topology)
		bench->fabric = fabric_start(bench->topology, fabric_routing_engines[0],
					     FABRIC_TABLES, &bench->error);
	if (bench->fabric)
		bench->guest = guest_start(&options, &bench->error);
	return bench->guest;
}

bool bench_stop(struct bench *bench, GError **error)
{
	guest_stop(bench->guest);
	fabric_stop(bench->fabric);
	g_clear_pointer(&bench->topology, topology_free);
	if (bench->error)
		g_propagate_error(error, bench->error);
	return !bench->error;
}

/* Else a fault, or the end of an accept, would meet stock's retries alike with every seed. */
static void shift_times(struct plan *plan, unsigned int seed)
{
	for (unsigned int i = 0; i < plan->n_events; i++)
		if (plan->events[i].at_ns)
			plan->events[i].at_ns += (seed - 1) * SEED_SHIFT_NS;
	for (unsigned int i = 0; i < plan->n_dials; i++)
		plan->dials[i].accept_ns += (seed - 1) * (plan->dials[i].accept_ns / 100);
}

struct storm *bench_run(struct bench *bench, const char *text, enum variant variant,
			unsigned int seed)
{
	const struct storm_options options = { .seed = seed };
	struct result_fabric facts = { bench->topology, FABRIC_TABLES, fabric_routing_engines[0] };
	struct scenario *written =
		bench->error ? NULL : scenario_parse(text, "search", &bench->error);
	struct scenario *scenario = written ? variant_scenario(written, variant) : NULL;
	struct storm *storm = scenario ? storm_prepare(scenario, &options, NULL) : NULL;

	scenario_free(scenario);
	scenario_free(written);
	if (!storm)
		return NULL;
	shift_times(storm->plan, seed);
	storm->outcome = guest_run(bench->guest, bench->fabric, storm->plan, bench->observer,
				   &bench->error);
	if (!storm->outcome) {
		g_prefix_error(&bench->error, "%s, in this storm with seed %u:\n%s",
			       variant_label(variant), seed, text);
		storm_free(storm);
		return NULL;
	}
	storm->result = result_new(storm->plan, storm->outcome, &facts);
	return storm;
}

unsigned int kept_by_stock_alone(const struct storm *stock, const struct storm *patched)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < stock->plan->n_dials; i++)
		count += stock->outcome->fates[i].outcome == STORM_ESTABLISHED &&
			 patched->outcome->fates[i].outcome != STORM_ESTABLISHED;
	return count;
}
