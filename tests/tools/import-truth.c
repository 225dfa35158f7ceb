// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Captures random storms and imports them again. In 90 %, the lost connections and the time
 * must be within 10 % of the original's. Where they are not, cmstorm import must say so, unless the
 * cause is a crash that changes no byte of the capture. Where import agrees, the first fix of
 * cmstorm tune must do to the original what it has promised.
 */
#include <math.h>
#include <stdio.h>

#include "base/hostlist.h"
#include "base/options.h"
#include "base/output.h"
#include "engine/storm/runner.h"
#include "input/scenario/generator.h"
#include "model/result_fields.h"
#include "render/comparison.h"
#include "../truth/follow.h"

#define LEAST_PERCENT 90
#define LEAST_KEPT_PERCENT 98
#define MOST_HOSTS 12

static unsigned int agreed, promises, broken;
static struct runner *runner;

static const struct generator_choice choices[] = {
	{ "fabric", "hosts", 100, "{3..12..1}" },
	{ "fabric", "loss", 3, "5%" },
	{ "job", "pattern", 100, "incast|incast|incast|mesh|client-server\nservers = 2|ring|tree" },
	{ "job", "ranks_per_host", 100, "1|2|4|8" },
	{ "job", "port", 25, "7000|4420|445,20049|987,40000" },
	{ "job", "dial", 15, "both" },
	{ "job", "skew", 35, "1s|20s" },
	{ "job", "max_in_flight", 10, "1|4" },
	{ "job", "response_timeout", 15, "18|22" },
	{ "job", "retries", 10, "3|7" },
	{ "job", "deadline", 5, "5s|30s" },
	{ "hosts", "module", 100, "stock|stock|patched" },
	{ "hosts", "listener", 100, "kernel|deferred|user|user" },
	{ "hosts", "accept_time", 30, "1ms|10ms" },
	{ "hosts 0", "accept_time", 85, "20ms|200ms|1s|5s|30s|100ms..2s|exponential 1s" },
	{ "hosts 0", "backlog", 50, "1|4|16" },
	{ "hosts 0", "module", 15, "stock|patched" },
	{ "hosts 0", "mad_rate", 8, "{20|100}\nring_size = {8|16}" },
	{ "hosts 0", "listen_at", 3, "5s" },
	{ "hosts 0", "reject", 3, "100%|20%" },
	{ "hosts 2", "accept_time", 15, "500ms|3s" },
	{ "hosts 1", "rtu_time", 5, "10s" },
	{ "script", "at {0|0|0|5}s", 25, "stall hosts 0 for {10s|60s|3min}" },
	{ "script", "at {0|10}s", 5, "crash hosts 0" },
	{ "job", "redials", 10, "1|5" },
	{}
};

static void check(GError *error)
{
	if (!error)
		return;
	runner_free(runner);
	exit(error_report("import-truth", error));
}

static json_t *cmstorm(const char *command, const char *file, const char *option, const char *value)
{
	GError *error = NULL;
	json_t *json = ask_cmstorm(command, file, option, value, &error);

	check(error);
	return json;
}

static bool is_close(const struct result *original, const struct result *imported)
{
	double time_s = original->time_s;

	return fabs(result_lost(imported) - result_lost(original)) <= 0.1 * result_lost(original) &&
	       fabs(imported->time_s - time_s) <= MAX(0.1 * time_s, 0.1);
}

static void note_lid(void *lids, const struct mad_record *record)
{
	((uint16_t *)lids)[record->from] = record->slid;
	((uint16_t *)lids)[record->to] = record->dlid;
}

/* Changes the hosts that @fix names, by their LIDs, as an administrator would. */
static void follow(struct plan *plan, const uint16_t *lids, const json_t *fix)
{
	g_auto(GStrv) names = hostlist_expand(text_of(fix, "hosts"), NULL);

	for (unsigned int i = 0; names && i < plan->n_hosts; i++) {
		g_autofree char *name = g_strdup_printf("lid%u", lids[i]);

		if (g_strv_contains((const char *const *)names, name))
			follow_fix(&plan->hosts[i], fix);
	}
}

static void check_promise(unsigned int seed, const char *text, const char *imported)
{
	json_auto_t *tuned = cmstorm("tune", imported, "--seed", "1");
	const json_t *fix = json_array_get(json_object_get(tuned, "cures"), 0);
	double time_s = json_number_value(json_object_get(fix, "time_s"));
	uint16_t lids[MOST_HOSTS] = {};
	const struct storm_options options = { .seed = 1, .observer = { note_lid, .data = lids } };
	GError *error = NULL;
	struct storm *storm = fix ? storm_of_text(text, &options, &error) : NULL;

	if (storm && runner_run(runner, &storm, 1, NULL, &error)) {
		follow(storm->plan, lids, fix);
		runner_run(runner, &storm, 1, NULL, &error);
	}
	check(error);
	agreed++;
	promises += !!storm;
	if (storm && (result_lost(storm->result) ||
		      fabs(storm->result->time_s - time_s) > MAX(0.1 * time_s, 0.1))) {
		printf("seed %u: tune promised %.1f s, and the storm lost %.0f in %.1f s\n", seed, time_s,
		       result_lost(storm->result), storm->result->time_s);
		broken++;
	}
	storm_free(storm);
}

static GBytes *read_bytes(const char *path)
{
	GError *error = NULL;
	char *data = NULL;
	gsize size = 0;

	g_file_get_contents(path, &data, &size, &error);
	check(error);
	return g_bytes_new_take(data, size);
}

/* Whether the storm has a crash, and gives the same capture without it. Overwrites @pcap. */
static bool hides_crash(const char *directory, const char *text, const char *pcap)
{
	g_autofree char *path = g_build_filename(directory, "no-crash.ini", NULL);
	g_auto(GStrv) parts = g_regex_split_simple("at .* = crash .*", text, 0, 0);
	g_autofree char *without = g_strjoinv("", parts);
	g_autoptr(GBytes) first = read_bytes(pcap);
	g_autoptr(GBytes) second = NULL;
	GError *error = NULL;

	if (g_str_equal(without, text))
		return false;
	output_write(path, without, &error);
	check(error);
	json_decref(cmstorm("run", path, "--pcap", pcap));
	second = read_bytes(pcap);
	return g_bytes_equal(first, second);
}

/* Returns whether the import is close; counts one that is not, and does not say so. */
static bool round_trip(const char *directory, unsigned int seed, unsigned int *silent)
{
	g_autofree char *path = g_strdup_printf("%s/%u.ini", directory, seed);
	g_autofree char *again = g_strdup_printf("%s/%u-imported.ini", directory, seed);
	g_autofree char *pcap = g_build_filename(directory, "storm.pcap", NULL);
	struct generator *generator = generator_new(seed);
	struct result *original, *result;
	json_auto_t *run = NULL;
	json_auto_t *import = NULL;
	g_autofree char *text = NULL;
	GError *error = NULL;
	bool close, said, hidden;

	generator_draw(generator, choices, NULL);
	text = generator_text(generator);
	generator_free(generator);
	output_write(path, text, &error);
	check(error);
	run = cmstorm("run", path, "--pcap", pcap);
	import = cmstorm("import", pcap, "-o", again);
	original = result_from_json(run);
	result = result_from_json(json_object_get(import, "result"));
	close = is_close(original, result);
	said = json_is_false(json_object_get(import, "agrees"));
	said |= !!strstr(json_string_value(json_object_get(import, "summary")), "may have lost more");
	hidden = !close && !said && hides_crash(directory, text, pcap);
	*silent += !close && !said && !hidden;
	if (!close)
		printf("seed %u: %.0f lost in %.1f s became %.0f in %.1f s%s\n", seed,
		       result_lost(original), original->time_s, result_lost(result), result->time_s,
		       said ? "" : hidden ? ", by a crash that no capture shows" : ", and import did not say so");
	if (json_is_true(json_object_get(import, "agrees")))
		check_promise(seed, text, again);
	result_free(original);
	result_free(result);
	return close;
}

int main(int argc, char **argv)
{
	int64_t first = 1, count = 1;
	const struct option_entry entries[] = {
		{ "seed", OPTION_NUMBER, &first, "N", "the first storm (1)", .max = G_MAXINT / 2 },
		{ "count", OPTION_NUMBER, &count, "N", "how many (1)", .max = G_MAXINT / 2 },
		{}
	};
	unsigned int close = 0, silent = 0;
	GError *error = NULL;
	g_auto(GStrv) operands =
		options_parse_or_help(argc, argv, "import-truth [OPTION]... DIR", entries, &error);

	if (operands && !*operands)
		error_refuse(&error, "give a directory for the scenarios");
	check(error);
	runner = runner_of_fat_tree(MOST_HOSTS);
	for (unsigned int seed = first; seed < first + count; seed++)
		close += round_trip(*operands, seed, &silent);
	runner_free(runner);
	printf("import agreed with %u storms\n", agreed);
	printf("%u of %u fixes did what tune had promised\n", promises - broken, promises);
	printf("%u of %d storms are within 10 %%; import kept silent on %u of the others\n", close,
	       (int)count, silent);
	return silent || 100 * (promises - broken) < LEAST_KEPT_PERCENT * promises ||
	       100LL * close < LEAST_PERCENT * count;
}
