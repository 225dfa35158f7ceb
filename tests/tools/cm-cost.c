// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Usage: cm-cost ROUNDS FROM_S TO_S SCENARIO SETS...
 *
 * Measures the guest's CPU time between two virtual times, without its boot. Each
 * of SETS is a list of --set assignments, separated by semicolons; the first must
 * be the largest storm. They take turns for ROUNDS rounds, in one guest. Each
 * run prints a line: the CPU time in ns, the MADs sent meanwhile, and the connections.
 */
#include <stdio.h>

#include "engine/guest/machine.h"
#include "engine/storm/storm.h"

struct meter {
	const struct guest *guest;
	unsigned int hosts;
	long long from_ns, to_ns;
	long long start_cpu_ns, end_cpu_ns;
	uint64_t mads;
};

static void on_progress(void *data, unsigned int loaded, long long now_ns)
{
	struct meter *meter = data;

	if (loaded == meter->hosts && (!meter->start_cpu_ns || now_ns < meter->from_ns))
		meter->start_cpu_ns = sandbox_cpu_ns(meter->guest->box);
}

/* The guest waits while its MADs are carried, so once for each batch would do. */
static void on_mad(void *data, const struct mad_record *record)
{
	struct meter *meter = data;

	if (record->at_ns >= meter->from_ns && record->at_ns <= meter->to_ns &&
	    meter->mads++ % 16 == 0)
		meter->end_cpu_ns = sandbox_cpu_ns(meter->guest->box);
}

static struct storm *prepare(const char *path, const char *sets, GError **error)
{
	const struct storm_options options = { .seed = 1 };
	struct scenario *scenario = scenario_read(path, error);
	g_auto(GStrv) assignments = g_strsplit(sets, ";", 0);
	struct storm *storm = NULL;
	char **next;

	for (next = assignments; scenario && *next && !*error; next++)
		scenario_set(scenario, *next, error);
	if (!*error)
		storm = storm_prepare(scenario, &options, error);
	scenario_free(scenario);
	return storm;
}

static void measure(struct meter meter, struct guest *guest, struct fabric *fabric,
		    const struct topology *topology, const struct plan *plan, GError **error)
{
	const struct guest_observer observer = { on_mad, on_progress, .data = &meter, .in_step = true };
	struct guest_run *run;

	meter.guest = guest;
	meter.hosts = plan->n_hosts;
	run = guest_begin(guest, topology, plan, &observer, error);
	if (!run)
		return;
	while (guest_serve(run, fabric, -1, error) > 0)
		;
	raw_result_free(guest_end(run));
	if (!*error)
		printf("%lld %" G_GUINT64_FORMAT " %u\n", meter.end_cpu_ns - meter.start_cpu_ns,
		       meter.mads, plan->n_requests);
}

int main(int argc, char **argv)
{
	int count = argc - 5, i, turn;
	struct storm **storms = g_new0(struct storm *, MAX(count, 1));
	struct meter meter = { 0 };
	struct guest_options options = { .reusable = true };
	struct fabric *fabric = NULL;
	struct guest *guest = NULL;
	GError *error = NULL;

	if (count < 1) {
		fputs("Usage: cm-cost ROUNDS FROM_S TO_S SCENARIO SETS...\n", stderr);
		return 2;
	}
	meter.from_ns = (long long)(g_ascii_strtod(argv[2], NULL) * 1e9);
	meter.to_ns = (long long)(g_ascii_strtod(argv[3], NULL) * 1e9);
	for (i = 0; i < count && !error; i++)
		storms[i] = prepare(argv[4], argv[5 + i], &error);
	if (!error) {
		options.memory = guest_memory_size(storms[0]->plan, false);
		fabric = fabric_start(storms[0]->topology, "ftree", FABRIC_TABLES, &error);
	}
	if (!error)
		guest = guest_start(&options, &error);
	for (turn = 0; !error && turn < count * g_ascii_strtoll(argv[1], NULL, 10); turn++)
		measure(meter, guest, fabric, storms[0]->topology, storms[turn % count]->plan, &error);

	if (error)
		fprintf(stderr, "%s\n", error->message);
	guest_stop(guest);
	fabric_stop(fabric);
	return error ? 3 : 0;
}
