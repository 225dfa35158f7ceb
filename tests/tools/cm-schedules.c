// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Runs seeded random schedules over the module, and checks its invariants. A
 * schedule is a scenario, which --print shows. The guest itself stops at a leak,
 * or at a request that never ends.
 *
 * Each schedule also runs on stock, and on our module with auto_mra=N mra_lease=N.
 * Those two must send the same MADs at the same times.
 */
#include <stdio.h>

#include "base/options.h"
#include "engine/storm/runner.h"
#include "input/scenario/generator.h"

#define HOSTS 3
/* lockdep never frees the stack traces of a module that has gone. */
#define DEBUG_GUEST_SCHEDULES 40

/* A cancelled send ends at the next tick. */
#define DESTROY_LIMIT_MS 20

#define PARAMETER "{auto_mra={N|Y}|mra_lease={N|Y}|cm_response_timeout={14|17s|-1}|" \
	"max_cm_retries={0|3}|max_timeout={18|21}|mra_service_timeout={8|22|26}|" \
	"max_pending={1|3|65536}|failover_services={|4421,0x1000000000000000}|failover_timeout=18}"
#define WITH_OPTIONS "patched\noptions = " PARAMETER
#define OUTAGE "{1ms|5s|30s|150s|5min}"
#define MOST_EVENTS 5

static int64_t first = 1, count = 1, most_requests = G_MAXINT;
static const char *scenario_file;
static bool debug, latest, print, no_compare;
static uint64_t totals[CM_MESSAGES];

/**
 * struct watch - what one run has put on the wire
 * @digests: for each host, a GChecksum of its MADs and their times. Hosts that send at one instant have no order.
 * @unanswered: by message, how many of its copies have arrived and drawn no MRA
 * @excess_mras: those that answered a first copy, or one that had had its MRA
 */
struct watch {
	GPtrArray *digests;
	GHashTable *unanswered;
	unsigned int excess_mras;
};

static const struct generator_choice job_choices[] = {
	{ "fabric", "hosts", 100, G_STRINGIFY(HOSTS) },
	{ "fabric", "loss", 50, "5%|30%" },
	{ "fabric", "duplicate", 50, "10%|60%" },
	{ "fabric", "delay", 50, "10%|60%" },
	{ "fabric", "max_delay", 100, "10ms|5s|100s" },
	{ "job", "pattern", 100, "incast|mesh|mesh" },
	{ "job", "ranks_per_host", 100, "1|2|3" },
	{ "job", "port", 50, "4420" },
	{ "job", "deadline", 15, "3s|20s" },
	{ "job", "dial", 33, "both" },
	{ "job", "skew", 33, "20s" },
	{ "job", "response_timeout", 40, "14|22" },
	{ "job", "retries", 50, "0|1|4" },
	{ "job", "redials", 33, "2" },
	{ "job", "transport", 5, "datagram" },
	{}
};

static const struct generator_choice host_choices[] = {
	{ NULL, "module", 100, "stock|patched|" WITH_OPTIONS "|" WITH_OPTIONS },
	{ NULL, "listener", 100, "kernel|kernel|deferred|user|user" },
	{ NULL, "backlog", 67, "1|2" },
	{ NULL, "accept_time", 83, "0..1s|0..15s|6400ms|0..2min|40s" },
	{ NULL, "rtu_time", 40, "5s|90s" },
	{ NULL, "lanes", 50, "2|8" },
	{ NULL, "reject", 25, "20%" },
	{ NULL, "reject_enomem", 25, "20%" },
	{ NULL, "refuse", 12, "20%" },
	{ NULL, "notify", 33, "50%" },
	{ NULL, "reject_after_rep", 25, "30%" },
	{ NULL, "follow_up_time", 67, "100ms|20s" },
	{ NULL, "reject_rep", 20, "20%" },
	{ NULL, "destroy", 33, "callback" },
	{ NULL, "alloc_failure", 25, "3%|20%" },
	{ NULL, "mad_rate", 12, "1\nring_size = 4" },
	{}
};

/* Half of the events fall on a retry, or on the end of an accept. */
static const struct generator_choice event_choices[] = {
	{ "script", "at {{0..124800..3200}|{0..199999..1}}ms", 50,
	  "stall hosts {0|1|2} for " OUTAGE "|"
	  "reboot hosts {0|1|2} for " OUTAGE "{| reusing ids| reusing ids}|"
	  "set hosts {0|1|2} " PARAMETER "|"
	  "{crash|disconnect|unload} hosts {0|1|2}|"
	  "{abort|disconnect|unplug} hosts {0|1|2}" },
	{}
};

static char *write_schedule(unsigned int seed)
{
	struct generator *generator = generator_new(seed);
	char *text;

	generator_draw(generator, job_choices, NULL);
	for (int i = 0; i < HOSTS; i++) {
		g_autofree char *section = g_strdup_printf("hosts %d", i);

		generator_draw(generator, host_choices, section);
	}
	for (int i = 0; i < MOST_EVENTS; i++)
		generator_draw(generator, event_choices, NULL);
	text = generator_text(generator);
	generator_free(generator);
	return text;
}

/* Names a REQ or REP by its two hosts and its sender's communication ID. */
static gpointer message_key(unsigned int sender, unsigned int receiver, bool rep, const uint8_t *id)
{
	uint32_t comm_id;

	memcpy(&comm_id, id, sizeof(comm_id));
	return GSIZE_TO_POINTER((gsize)comm_id << 32 | sender << 16 | receiver << 1 | rep);
}

static guint hash_key(gconstpointer key)
{
	return (guint)(GPOINTER_TO_SIZE(key) >> 32) * 31 + GPOINTER_TO_UINT(key);
}

static void watch_mad(void *data, const struct mad_record *record)
{
	const uint8_t *mad = record->mad;
	struct watch *watch = data;
	GChecksum *digest = watch->digests->pdata[record->from];
	gpointer key;
	int copies;

	g_checksum_update(digest, (const guchar *)&record->at_ns, sizeof(record->at_ns));
	g_checksum_update(digest, (const guchar *)&record->dlid, sizeof(record->dlid));
	/* Bytes 8 to 11 number the MAD agent, and so count the guest's earlier runs. */
	g_checksum_update(digest, mad, 8);
	g_checksum_update(digest, mad + 12, STORM_MAD_SIZE - 12);

	if (record->kind == CM_MRA)
		key = message_key(record->to, record->from, mad[32] >> 6, mad + 28);
	else if (record->kind == CM_REQ || record->kind == CM_REP)
		key = message_key(record->from, record->to, record->kind == CM_REP, mad + 24);
	else
		return;
	copies = GPOINTER_TO_INT(g_hash_table_lookup(watch->unanswered, key));
	if (record->kind != CM_MRA)
		copies += !record->lost + record->doubled;
	else if (--copies < 1)
		watch->excess_mras++;
	g_hash_table_insert(watch->unanswered, key, GINT_TO_POINTER(copies));
}

static const char *broken_invariant(const struct plan *plan, const struct raw_result *raw)
{
	unsigned int i;

	for (i = 0; i < plan->n_requests; i++)
		if (raw->outcomes[i].attempts && raw->outcomes[i].answered_ns == STORM_NEVER)
			return "a request never ended";
	for (i = 0; i < plan->n_hosts; i++) {
		const struct storm_host_stats *host = &raw->hosts[i];

		if (host->double_ends)
			return "a request ended twice";
		if (host->redelivered && plan->hosts[i].module == STORM_PATCHED)
			return "a request was delivered again while pending or connected";
		if (host->counters[PENDING_MRA_SENT] > host->counters[PENDING_DUPLICATES])
			return "a host sent more MRAs than it had duplicates";
		if (host->destroy_ms > DESTROY_LIMIT_MS && plan->hosts[i].module == STORM_PATCHED)
			return "ib_destroy_cm_id() waited for a timer";
		if (host->counters[PENDING_CURRENT])
			return "cm_pending/current did not end at 0";
	}
	return NULL;
}

/* Returns the digest of the run's MADs, or NULL with @error set. */
static char *run(struct runner *runner, struct storm *storm, GError **error)
{
	g_autoptr(GPtrArray) digests = g_ptr_array_new_with_free_func((GDestroyNotify)g_checksum_free);
	g_autoptr(GString) all = g_string_new(NULL);
	g_autoptr(GHashTable) unanswered = g_hash_table_new(hash_key, NULL);
	struct watch watch = { .digests = digests, .unanswered = unanswered };
	const char *broken;

	for (unsigned int i = 0; i < storm->plan->n_hosts; i++)
		g_ptr_array_add(digests, g_checksum_new(G_CHECKSUM_MD5));
	if (latest)
		storm->plan->kernel = PLAN_KERNEL_LATEST;
	storm->options.observer = (struct guest_observer){ .mad = watch_mad, .data = &watch };
	if (!runner_run(runner, &storm, 1, NULL, error))
		return NULL;
	broken = watch.excess_mras ? "an MRA answered no duplicate of its own" :
				     broken_invariant(storm->plan, storm->raw);
	for (int kind = 0; kind < CM_MESSAGES; kind++)
		totals[kind] += storm->raw->mads[kind];
	if (broken)
		g_set_error_literal(error, G_FILE_ERROR, 0, broken);
	for (guint i = 0; i < digests->len; i++)
		g_string_append(all, g_checksum_get_string(digests->pdata[i]));
	return broken ? NULL : g_strdup(all->str);
}

/*
 * Without parameters, and without failing allocations, of which the two make different ones.
 * No listener takes a REP back or reports COMM_EST: only stock goes on repeating that REP.
 */
static void make_uniform(struct plan *plan, const char *options)
{
	plan_set_modules(plan, options);
	for (unsigned int i = 0; i < plan->n_hosts; i++)
		plan->hosts[i].alloc_failure_ppm = 0;
	for (unsigned int i = 0; i < plan->n_requests; i++)
		if (plan->requests[i].follow_up != STORM_FOLLOW_DECLINE)
			plan->requests[i].follow_up = STORM_FOLLOW_NOTHING;
}

static bool off_equals_stock(struct runner *runner, struct storm *storm, GError **error)
{
	g_autofree char *stock = NULL;
	g_autofree char *off = NULL;

	make_uniform(storm->plan, NULL);
	stock = run(runner, storm, error);
	make_uniform(storm->plan, "auto_mra=N mra_lease=N");
	off = stock ? run(runner, storm, error) : NULL;
	if (off && !g_str_equal(stock, off))
		g_set_error(error, G_FILE_ERROR, 0, "auto_mra=N mra_lease=N differs from stock");
	return !*error;
}

static bool try_schedule(struct runner *runner, unsigned int seed, GError **error)
{
	const struct storm_options options = { .seed = seed, .debug_guest = debug };
	g_autofree char *text = write_schedule(seed);
	struct storm *storm = storm_of_text(text, &options, error);
	g_autofree char *digest = storm ? run(runner, storm, error) : NULL;
	bool held = digest && (no_compare || off_equals_stock(runner, storm, error));

	storm_free(storm);
	return held;
}

static const struct option_entry entries[] = {
	{ "seed", OPTION_NUMBER, &first, "N", "the first schedule (1)", .max = G_MAXINT / 2 },
	{ "count", OPTION_NUMBER, &count, "N", "how many (1)", .max = G_MAXINT / 2 },
	{ "debug-guest", OPTION_FLAG, &debug, .help = "use the debug guest" },
	{ "latest", OPTION_FLAG, &latest, .help = "use Debian's newest kernel" },
	{ "no-compare", OPTION_FLAG, &no_compare, .help = "skip the runs beside stock" },
	{ "print", OPTION_FLAG, &print, .help = "print the first schedule and exit" },
	{ "scenario", OPTION_TEXT, &scenario_file, "FILE",
	  .help = "only run this scenario beside stock" },
	{ "most-dials", OPTION_NUMBER, &most_requests, "N", "exit 77 if that has more connections",
	  .max = G_MAXINT },
	{}
};

/* Runs schedules from *@seed in one guest. Returns false at the first that fails. */
static bool run_guest(struct runner *runner, int *seed, int end, GError **error)
{
	int from = *seed;

	while (*seed < end && try_schedule(runner, *seed, error))
		++*seed;
	if (*error) {
		g_prefix_error(error, "replay with: cm-schedules --seed %d%s\n", *seed,
			       debug ? " --debug-guest" : latest ? " --latest" : "");
		++*seed;
	} else if (!runner_retire_guests(runner, error)) {
		g_prefix_error(error, "replay with: cm-schedules --seed %d --count %d --debug-guest\n",
			       from, end - from);
	}
	return !*error;
}

static int compare_scenario(GError **error)
{
	const struct storm_options options = { .seed = first };
	struct scenario *scenario = scenario_read(scenario_file, error);
	struct storm *storm = scenario ? storm_prepare(scenario, &options, error) : NULL;
	bool skipped = storm && storm->plan->n_requests > (unsigned int)most_requests;
	struct runner *runner = storm ? runner_new(storm) : NULL;

	if (storm && !skipped)
		off_equals_stock(runner, storm, error);
	if (*error)
		printf("%s\n", (*error)->message);
	runner_free(runner);
	storm_free(storm);
	scenario_free(scenario);
	return skipped ? 77 : *error != NULL;
}

int main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) operands =
		options_parse_or_help(argc, argv, "cm-schedules [OPTION]...", entries, &error);
	struct runner *runner;
	int seed, end, failures = 0;

	if (operands && print) {
		g_autofree char *text = write_schedule(first);

		return printf("# Run this with --seed %d.\n%s", (int)first, text) < 0;
	}
	if (!error && scenario_file)
		return compare_scenario(&error);
	if (error) {
		fprintf(stderr, "%s\n", error->message);
		return 2;
	}

	runner = runner_of_fat_tree(HOSTS);
	for (seed = first, end = first + count; seed < end && failures < 5;) {
		if (run_guest(runner, &seed, debug ? MIN(end, seed + DEBUG_GUEST_SCHEDULES) : end,
			      &error))
			continue;
		printf("%s\n", error->message);
		g_clear_error(&error);
		failures++;
	}
	printf("%d schedules, %d failed; %" G_GUINT64_FORMAT " REQs, %" G_GUINT64_FORMAT " MRAs\n",
	       seed - (int)first, failures, totals[CM_REQ], totals[CM_MRA]);
	runner_free(runner);
	return failures > 0;
}
