// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Runs "cmstorm tune" on random storms. Each fix that it gives must hold under ten new seeds.
 * Where it gives none, no point of the whole grid of settings may be one.
 */
#include <stdio.h>

#include "base/options.h"
#include "base/output.h"
#include "engine/storm/runner.h"
#include "input/scenario/generator.h"
#include "input/scenario/section.h"
#include "render/comparison.h"
#include "../truth/follow.h"

#define HOSTS 6
#define NEW_SEEDS 10
#define FIRST_NEW_SEED 1000
#define MARGIN "1.5"

static const struct generator_choice choices[] = {
	{ "fabric", "hosts", 100, G_STRINGIFY(HOSTS) },
	{ "fabric", "loss", 10, "2%|20%" },
	{ "job", "pattern", 100, "incast|incast|mesh|client-server|tree" },
	{ "job", "ranks_per_host", 100, "1|2|3" },
	{ "job", "port", 10, "4420" },
	{ "job", "dial", 20, "both" },
	{ "job", "skew", 15, "10s" },
	{ "job", "response_timeout", 20, "14|18|22" },
	{ "job", "retries", 15, "0|3" },
	{ "job", "deadline", 4, "30s" },
	{ "job", "transport", 5, "datagram" },
	{ "hosts", "listener", 100, "kernel|deferred|user|user" },
	{ "hosts", "backlog", 50, "1|4" },
	{ "hosts", "mad_rate", 15, "{1|20}\nring_size = {2|8}" },
	{ "hosts", "rtu_time", 8, "10s|2min" },
	{ "hosts 0", "module", 20, "stock" },
	{ "hosts 0", "accept_time", 85, "100ms|2s|10s|10s|40s|5min|0..30s|exponential 10s" },
	{ "script", "at 0s", 20, "stall hosts 0 for {1min|5min|40min}" },
	{ "script", "at 3s", 4, "{crash hosts 0|unlink hosts 0\nat 3min = relink hosts 0}" },
	{}
};

/* 0 leaves a value alone. */
struct setting {
	bool module;
	char options[STORM_OPTIONS_SIZE];
	unsigned int backlog, ring;
};

static struct runner *runner;
static unsigned int misses, fixes, hopeless, healthy;

static void check(GError *error)
{
	if (!error)
		return;
	runner_free(runner);
	exit(error_report("tune-truth", error));
}

static void slow_down(struct plan *plan, double factor)
{
	for (unsigned int i = 0; i < plan->n_requests; i++)
		plan->requests[i].accept_ns *= factor;
	for (unsigned int i = 0; i < plan->n_events; i++)
		plan->events[i].duration_ns *= factor;
	for (struct storm_host *host = plan->hosts; host < plan->hosts + plan->n_hosts; host++) {
		host->rtu_ns *= factor;
		host->mad_rate = host->mad_rate ? MAX(1, host->mad_rate / factor) : 0;
	}
}

static bool holds(const struct scenario *scenario, const struct setting *setting, unsigned int first,
		  unsigned int seeds, double factor)
{
	bool held = true;

	for (unsigned int seed = first; held && seed < first + seeds; seed++) {
		const struct storm_options options = { .seed = seed };
		GError *error = NULL;
		struct storm *storm = storm_prepare(scenario, &options, &error);

		check(error);
		slow_down(storm->plan, factor);
		for (struct storm_host *host = storm->plan->hosts; host < storm->plan->hosts + HOSTS; host++) {
			if (!setting->module)
				host->module = STORM_STOCK;
			if (host->module == STORM_PATCHED)
				g_strlcpy(host->options, setting->options, sizeof(host->options));
			host->backlog = MAX(host->backlog, setting->backlog);
			host->ring_size = MAX(host->ring_size, setting->ring);
		}
		runner_run(runner, &storm, 1, NULL, &error);
		check(error);
		held = !result_lost(storm->result);
		storm_free(storm);
	}
	return held;
}

static struct setting read_fix(const json_t *fix)
{
	struct storm_host host = {};
	struct setting setting;

	follow_fix(&host, fix);
	setting = (struct setting){ needs_module(fix), "", host.backlog, host.ring_size };
	g_strlcpy(setting.options, host.options, sizeof(setting.options));
	return setting;
}

/* A timeout of 19 stands for none. */
static bool search_module(const struct scenario *scenario, struct setting *setting, unsigned int seeds)
{
	for (int timeout = 19; timeout <= 31; timeout++) {
		for (int mra = 24; mra <= 31; mra++) {
			g_snprintf(setting->options, sizeof(setting->options),
				   "cm_response_timeout=%d mra_service_timeout=%d max_cm_retries=15",
				   timeout == 19 ? -1 : timeout, mra);
			if (holds(scenario, setting, 1, seeds, g_ascii_strtod(MARGIN, NULL)) &&
			    holds(scenario, setting, 1, seeds, 1))
				return true;
			if (!setting->module)
				return false;
		}
	}
	return false;
}

static bool search_grid(const struct scenario *scenario, unsigned int seeds, struct setting *setting)
{
	struct host_settings all = {};
	bool has_rate, has_backlog;

	section_apply(section_at(scenario, SECTION_HOSTS), &all);
	has_rate = all.host.mad_rate;
	has_backlog = all.host.listener == STORM_LISTENER_USER;

	/* No storm here has 512 MADs on their way to one host, so a larger ring changes nothing. */
	for (unsigned int ring = 32; ring <= (has_rate ? 1024 : 32); ring *= 2) {
		for (unsigned int point = 0; point < (has_backlog ? 4 : 2); point++) {
			*setting = (struct setting){ point & 1, "", point & 2 ? 1024 : 0,
						     ring > 32 ? ring : 0 };
			if (search_module(scenario, setting, seeds))
				return true;
		}
	}
	return false;
}

static void judge(unsigned int seed, const struct scenario *scenario, const json_t *tuned)
{
	const json_t *list = json_object_get(tuned, "cures");
	bool stock = g_str_equal(json_string_value(json_object_get(tuned, "answer")), "stock");
	struct setting setting = {};

	healthy += stock;
	fixes += json_array_size(list);
	for (size_t i = 0; i < json_array_size(list) + stock; i++) {
		if (!stock)
			setting = read_fix(json_array_get(list, i));
		if (holds(scenario, &setting, FIRST_NEW_SEED, NEW_SEEDS, 1))
			continue;
		printf("seed %u: fix %zu does not hold under new seeds\n", seed, i + !stock);
		misses++;
	}
	if (stock || json_array_size(list))
		return;
	hopeless++;
	if (!search_grid(scenario, json_integer_value(json_object_get(tuned, "seeds")), &setting))
		return;
	printf("seed %u: tune has missed module %d, %s, backlog %u, ring %u\n", seed, setting.module,
	       setting.options, setting.backlog, setting.ring);
	misses++;
}

int main(int argc, char **argv)
{
	int64_t first = 1, count = 1;
	const struct option_entry entries[] = {
		{ "seed", OPTION_NUMBER, &first, "N", "the first storm (1)", .max = G_MAXINT / 2 },
		{ "count", OPTION_NUMBER, &count, "N", "how many (1)", .max = G_MAXINT / 2 },
		{}
	};
	GError *error = NULL;
	g_auto(GStrv) operands =
		options_parse_or_help(argc, argv, "tune-truth [OPTION]... DIR", entries, &error);

	if (operands && !*operands)
		error_refuse(&error, "give a directory for the scenarios");
	check(error);
	runner = runner_of_fat_tree(HOSTS);
	for (unsigned int seed = first; seed < first + count; seed++) {
		g_autofree char *path = g_strdup_printf("%s/%u.ini", *operands, seed);
		struct generator *generator = generator_new(seed);
		g_autofree char *text = NULL;
		json_auto_t *tuned = NULL;
		struct scenario *scenario;

		generator_draw(generator, choices, NULL);
		text = generator_text(generator);
		scenario = output_write(path, text, &error) ? scenario_read(path, &error) : NULL;
		check(error);
		tuned = ask_cmstorm("tune", path, "--margin", MARGIN, &error);
		check(error);
		judge(seed, scenario, tuned);
		scenario_free(scenario);
		generator_free(generator);
	}
	runner_free(runner);
	printf("%d storms: %u need no fix, %u have none, the others have %u; %u misses\n", (int)count,
	       healthy, hopeless, fixes, misses);
	return misses > 0;
}
