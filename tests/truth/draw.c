// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A healthy job, in which up to three hosts or the fabric get a fault. */
#include "input/scenario/generator.h"
#include "truth.h"

#define MOST_FAULTS 3
#define OUTAGE "{3s|10s|40s|90s|3min|10min}"
#define SOON "at {0|0|{1..9001..100}}ms"

static const struct generator_choice small_choices[] = {
	{ "job", "pattern", 100,
	  "incast|incast|mesh|mesh|client-server\nservers = 2|ring|tree|butterfly|halo3d" },
	{}
};

static const struct generator_choice job_choices[] = {
	{ "job", "ranks_per_host", 100, "1|2|4|4" },
	{ "job", "port", 25, "4420|4420|445,20049|987,40000" },
	{ "job", "dial", 25, "both" },
	{ "job", "skew", 40, "1s|10s" },
	{ "job", "max_in_flight", 15, "1|8" },
	{ "job", "redials", 10, "2" },
	{ "job", "deadline", 15, "5s|30s" },
	{ "job", "transport", 3, "datagram" },
	{ "fabric", "loss", 6, "1%|10%" },
	{ "fabric", "duplicate", 2, "10%" },
	{ "fabric", "delay", 2, "10%\nmax_delay = {1s|10s}" },
	{ "hosts", "module", 100, "stock|patched" },
	{ "hosts", "listener", 100, "kernel|deferred|user|user" },
	{ "hosts", "accept_time", 50, "100us|0..2ms" },
	{ "hosts", "ring_size", 30, "16" },
	{ "hosts 50%", "module", 33, "stock|patched" },
	{ "script", "at 15min", 20, "disconnect hosts all" },
	{}
};

/* A mesh of these would take too long. */
static const struct generator_choice large_choices[] = {
	{ "job", "pattern", 100, "incast|client-server\nservers = {2|4}|halo3d|halo3d|tree|butterfly" },
	{}
};

/* A line of the script takes the host's number. */
static const struct generator_choice faults[] = {
	{ NULL, "accept_time", 100, "200ms|1s|4s|0..15s|2min|lognormal 20ms p99 30s" },
	{ NULL, "accept_time", 100, "500ms|2s|10s\nlistener = {kernel|deferred|user}\nlanes = {1|4}" },
	{ NULL, "accept_time", 100, "{100ms|1s|5s}\nlistener = user\nbacklog = {1|4|16}" },
	{ NULL, "accept_time", 100, "{1s|10s}\noptions = {auto_mra=N|max_pending=4|mra_service_timeout=20}" },
	{ NULL, "rtu_time", 100, "10s|90s" },
	{ NULL, "mad_rate", 100, "{5|50|1000}\nring_size = {4|16}" },
	{ NULL, "{reject|reject|reject_enomem|refuse|reject_after_rep|reject_rep}", 100, "10%|100%" },
	{ NULL, "alloc_failure", 100, "10%|10%|100%" },
	{ NULL, "listen_at", 100, "2s|1min" },
	{ "script", SOON, 100, "stall hosts %s for " OUTAGE },
	{ "script", SOON, 100, "stall hosts %s for {" OUTAGE "|30min}" },
	{ "script", SOON, 100, "{crash|abort|unload|unplug|unlink} hosts %s" },
	{ "script", SOON, 100, "reboot hosts %s for " OUTAGE "|unlink hosts %s\nat 1min = relink hosts %s" },
};

static void draw_fault(struct generator *generator, unsigned int host)
{
	struct generator_choice choices[2] = {
		faults[g_rand_int_range(generator->random, 0, G_N_ELEMENTS(faults))],
	};
	g_autofree char *section = g_strdup_printf("hosts %u", host);
	g_auto(GStrv) parts = g_strsplit(choices[0].values, "%s", -1);
	g_autofree char *values = g_strjoinv(section + strlen("hosts "), parts);

	choices[0].values = values;
	generator_draw(generator, choices, section);
}

void draw_scenario(struct trial *trial)
{
	struct generator *generator = generator_new(trial->seed);
	int size = g_rand_int_range(generator->random, 0, 20);
	int hosts = size < 4 ? MOST_HOSTS >> size : g_rand_int_range(generator->random, 4, SMALL_HOSTS + 1);
	g_autofree char *late = NULL;
	int count = g_rand_int_range(generator->random, 0, 8) ? 1 : 0;
	g_autofree char *text = NULL;

	while (count && count < MOST_FAULTS && !g_rand_int_range(generator->random, 0, 3))
		count++;
	generator_draw(generator, job_choices, NULL);
	generator_draw(generator, hosts > SMALL_HOSTS ? large_choices : small_choices, NULL);
	for (int i = 0; i < count; i++) {
		/* In most patterns, the first host is the one that matters. */
		int host = g_rand_boolean(generator->random) ? 0 : g_rand_int_range(generator->random, 0, hosts);

		if (!trial->faulty[host])
			draw_fault(generator, host);
		trial->faulty[host] = true;
	}
	text = generator_text(generator);
	/* A node goes down for no related reason, before the job ends or after. */
	if (!g_rand_int_range(generator->random, 0, 5))
		late = g_strdup_printf("[script]\nat %s = crash hosts %d\n",
				       g_rand_boolean(generator->random) ? "14min" : "16min",
				       g_rand_int_range(generator->random, 1, hosts));
	trial->stray = g_rand_boolean(generator->random);
	trial->text = g_strdup_printf("[fabric]\nhosts = %d\n%s%s", hosts, text, late ?: "");
	generator_free(generator);
}
