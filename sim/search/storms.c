// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "base/error.h"
#include "search/storms.h"

#define MOST_HOSTS 16
#define SEED_SHIFT_NS 1700000000LL
#define SKIPPED_SHARE 20

static const struct generator_choice choices[] = {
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
	{ "job", "redials", 20, "1|3|10" },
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
	{ "job", "port", 60, "4420|4420|7471|40000" },
	{ "job", "deadline", 20, "2s|5s|15s|1min" },
	{ "hosts", "alloc_failure", 15, "1%|5%|20%" },
	{ "hosts", "notify", 20, "50%" },
	{ "hosts 0", "module", 15, "stock" },
	{ "hosts 1", "module", 15, "stock" },
	{ "hosts 50%", "module", 15, "stock" },
	{ "script", "at 3s", 8, "reboot hosts 1 for 5s|reboot hosts 1 for 1min reusing ids" },
	{ "script", "at 30s", 8, "stall hosts 0 for 600min|crash hosts 0|reboot hosts 0 for 1min" },
	{ "script", "at 70s", 8,
	  "unlink hosts 0\nat 130s = relink hosts 0|unlink hosts 1\nat 370s = relink hosts 1" },
	{ "script", "at 95s", 8, "stall hosts 0 for 600min|crash hosts 0|reboot hosts 1 for 10s" },
	{}
};

struct generator *storms_draw(unsigned int number)
{
	struct generator *generator = generator_new(number);

	generator_draw(generator, choices, NULL);
	return generator;
}

char *storms_text(const struct hunt *hunt, const struct generator *generator)
{
	g_autofree char *text = generator_text(generator);

	return g_strdup_printf("%s[hosts]\nmodule = \"%s\"\n", text, hunt->module);
}

/* Without this, a fault or the end of an accept would fall between the same retries under every seed. */
static void shift_times(struct plan *plan, unsigned int seed)
{
	for (unsigned int i = 0; i < plan->n_events; i++)
		if (plan->events[i].at_ns)
			plan->events[i].at_ns += (seed - 1) * SEED_SHIFT_NS;
	for (unsigned int i = 0; i < plan->n_requests; i++)
		plan->requests[i].accept_ns += (seed - 1) * (plan->requests[i].accept_ns / 100);
}

bool storms_run_pair(struct hunt *hunt, const struct generator *generator, unsigned int seed,
		     const struct guest_observer observers[2], struct storm *pair[2])
{
	const struct storm_options options = { .seed = seed };
	g_autofree char *drawn = generator_text(generator), *text = storms_text(hunt, generator);

	pair[0] = hunt->error ? NULL : storm_of_text(drawn, &options, NULL);
	pair[1] = pair[0] ? storm_of_text(text, &options, &hunt->error) : NULL;
	if (!pair[0] || !pair[1])
		return false;
	plan_set_modules(pair[0]->plan, NULL);
	shift_times(pair[0]->plan, seed);
	shift_times(pair[1]->plan, seed);
	for (int i = 0; i < 2; i++)
		pair[i]->options.observer = observers[i];
	if (!hunt->runner)
		hunt->runner = runner_of_fat_tree(MOST_HOSTS);
	g_free(hunt->last);
	hunt->last = g_strdup_printf("in this storm with seed %u:\n%s", seed, text);
	return runner_run(hunt->runner, pair, 2, NULL, &hunt->error);
}

bool storms_end_hunt(struct hunt *hunt, unsigned int count, GError **error)
{
	runner_free(hunt->runner);
	g_prefix_error(&hunt->error, "%s", hunt->last ?: "");
	g_free(hunt->last);
	if (hunt->skipped)
		fprintf(stderr, "%u of %u random storms were not valid, and were skipped.\n", hunt->skipped, count);
	if (!hunt->error && hunt->skipped > 1 + count / SKIPPED_SHARE)
		error_broken(&hunt->error, "more than one random storm in %d was skipped", SKIPPED_SHARE);
	if (hunt->error)
		g_propagate_error(error, hunt->error);
	return !hunt->error;
}
