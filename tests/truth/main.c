// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Runs the storms in one guest, and cmstat from the PATH on what each leaves. */
#include <stdio.h>

#include "base/options.h"
#include "engine/storm/runner.h"
#include "report/capture.h"
#include "report/snapshots.h"
#include "truth.h"


#define FULL_COUNT 1000

/* Offsets in a MAD. */
#define LOCAL_ID 24
#define REQ_PRIVATE_DATA 164
#define SIDR_PRIVATE_DATA 40

static const char *const score_names[SCORES] = {
	[SCORE_LOSSY] = "storms lost connections",
	[SCORE_HEALTHY] = "storms were healthy",
	[SCORE_UNCOUNTED] = "storms lost only requests that never reached a CM",
	[SCORE_CULPRIT_RIGHT] = "named culprits were true ones",
	[SCORE_CULPRIT_WRONG] = "were not",
	[SCORE_CULPRIT_SEEN] = "storms had a culprit that left a snapshot",
	[SCORE_CULPRIT_MISSED] = "of those had no true one named",
	[SCORE_ADVICE] = "storms had advice, which was followed",
	[SCORE_ADVICE_SAVES] = "of those saved connections, or a tenth of the time",
	[SCORE_ADVICE_UNLUCKY] = "of those met random faults, and did worse with one seed but not with 12 others",
	[SCORE_ADVICE_HUNG] = "of those made clients wait for a listener that hung for 30 minutes",
	[SCORE_ADVICE_CRAWLING] = "of those lost no more, but took longer on a host that takes 5 MADs a second",
	[SCORE_CAPTURED] = "connections were compared with their capture",
	[SCORE_OFF_THE_WIRE] = "others differ from it for a reason that is not on the wire",
	[SCORE_FAILURES] = "misses",
};

unsigned int scores[SCORES];
char *work_directory;

static int64_t first = 1, count = 1;
static bool print;

static struct runner *small, *runner;

struct recorder {
	struct trial *trial;
	struct capture *capture;
	struct snapshots *snapshots;
	GHashTable *seen;
};

static void check(GError *error)
{
	if (!error)
		return;
	if (runner != small)
		runner_free(runner);
	runner_free(small);
	exit(error_report("cmstat-truth", error));
}

void miss(const struct trial *trial, const char *format, ...)
{
	va_list args;

	printf("seed %u: ", trial->seed);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
	scores[SCORE_FAILURES]++;
}

json_t *ask_cmstat(const char *command, const char *file, const char *more)
{
	const char *argv[] = { "cmstat", command, file, "--json", more, NULL };
	g_autofree char *output = NULL;
	GError *error = NULL;
	json_t *json;

	g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
		     NULL, &output, NULL, NULL, &error);
	json = output ? json_loads(output, 0, NULL) : NULL;
	if (!json && !error)
		error_broken(&error, "cmstat %s %s printed no JSON", command, file);
	check(error);
	return json;
}

struct storm *trial_prepare(const struct trial *trial)
{
	const struct storm_options options = { .seed = trial->seed };
	GError *error = NULL;
	struct storm *storm = storm_of_text(trial->text, &options, &error);

	g_prefix_error(&error, "seed %u: ", trial->seed);
	check(error);
	return storm;
}

void trial_run(struct storm *const *storms, unsigned int n_storms)
{
	GError *error = NULL;

	runner_run(runner, storms, n_storms, NULL, &error);
	check(error);
}

static void on_mad(void *data, const struct mad_record *record)
{
	struct recorder *recorder = data;
	struct trial *trial = recorder->trial;
	bool sidr = record->kind == CM_SIDR_REQ;
	struct storm_private_data private;
	uint32_t id;

	capture_add(recorder->capture, record);
	trial->lids[record->from] = record->slid;
	if (record->request < 0)
		return;
	trial->hidden[record->request] |= record->lost;
	if (record->kind != CM_REQ && record->kind != CM_REP && record->kind != CM_DREQ && !sidr)
		return;
	trial->repeats[record->request] +=
		!g_hash_table_add(recorder->seen,
				  GINT_TO_POINTER((record->request * CM_MESSAGES + record->kind) *
						  MOST_HOSTS + record->from + 1));
	if (record->kind != CM_REQ && !sidr)
		return;
	memcpy(&id, record->mad + LOCAL_ID, sizeof(id));
	memcpy(&private, record->mad + (sidr ? SIDR_PRIVATE_DATA : REQ_PRIVATE_DATA), sizeof(private));
	trial->active_ids[record->request] = g_ntohl(id);
	trial->attempts[record->request] = private.attempt;
}

static void on_host(void *data, unsigned int index, bool after, struct cm_host *host)
{
	const struct recorder *recorder = data;

	add_stray_traffic(recorder->trial, index, after, host);
	snapshots_add(recorder->snapshots, index, after, host);
}

static void record(struct trial *trial, const char *pcap, const char *directory)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	struct recorder recorder = { .trial = trial, .seen = seen };
	const struct guest_observer observer = { .mad = on_mad, .host = on_host, .data = &recorder };
	GError *error = NULL;

	recorder.capture = capture_open(pcap, &error);
	check(error);
	recorder.snapshots = snapshots_open(directory, trial->storm, trial->stray, &error);
	check(error);
	trial->storm->options.observer = observer;
	trial_run(&trial->storm, 1);
	if (capture_close(recorder.capture, true, &error))
		snapshots_close(recorder.snapshots, true, &error);
	check(error);
}

/* cmstorm would not take a file that is cut off for one of its own. */
static void remove_snapshots(const char *directory, unsigned int host)
{
	g_autofree char *after = g_strdup_printf("%s/node%u.json", directory, host);
	g_autofree char *before = g_strdup_printf("%s/before/node%u.json", directory, host);

	remove(after);
	remove(before);
}

static void try_storm(unsigned int seed)
{
	g_autofree char *pcap = g_build_filename(work_directory, "storm.pcap", NULL);
	g_autofree char *directory = g_build_filename(work_directory, "hosts", NULL);
	struct trial trial = { .seed = seed };
	json_auto_t *capture = NULL;
	json_auto_t *fleet = NULL;
	unsigned int requests;

	draw_scenario(&trial);
	trial.storm = trial_prepare(&trial);
	requests = trial.storm->plan->n_requests;
	trial.repeats = g_new0(unsigned int, requests);
	trial.hidden = g_new0(bool, requests);
	trial.active_ids = g_new0(uint32_t, requests);
	trial.attempts = g_new0(uint32_t, requests);
	runner = trial.storm->plan->n_hosts > SMALL_HOSTS ? runner_new(trial.storm) : small;
	record(&trial, pcap, directory);
	spoil_snapshots(&trial, directory);

	fleet = ask_cmstat("fleet", directory, NULL);
	judge_fleet(&trial, fleet);
	judge_advice(&trial, fleet);
	capture = ask_cmstat("capture", pcap, "--all");
	judge_capture(&trial, capture);

	if (runner != small)
		g_clear_pointer(&runner, runner_free);
	for (unsigned int i = 0; i < trial.storm->plan->n_hosts; i++)
		if (trial.unseen[i] && seed + 1 < first + count)
			remove_snapshots(directory, i);
	storm_free(trial.storm);
	g_free(trial.text);
	g_free(trial.repeats);
	g_free(trial.hidden);
	g_free(trial.active_ids);
	g_free(trial.attempts);
}

/* An excuse must stay rare. A small sample may have two more. */
static bool is_rare(const char *what, unsigned int part, unsigned int whole, double most_percent)
{
	bool rare = part <= (count < FULL_COUNT ? 2 : 0) + whole * most_percent / 100;

	if (!rare)
		printf("%s: %u of %u is over %g %%\n", what, part, whole, most_percent);
	return rare;
}

static int report(void)
{
	unsigned int named = scores[SCORE_CULPRIT_RIGHT] + scores[SCORE_CULPRIT_WRONG];
	bool held = !scores[SCORE_FAILURES];

	printf("%7d storms\n", (int)count);
	for (int i = 0; i < SCORES; i++)
		printf("%7u %s\n", scores[i], score_names[i]);
	held &= is_rare("false culprits", scores[SCORE_CULPRIT_WRONG], named, 2);
	held &= is_rare("losses that no counter shows", scores[SCORE_UNCOUNTED], scores[SCORE_LOSSY], 4);
	held &= is_rare("culprits not named", scores[SCORE_CULPRIT_MISSED], scores[SCORE_CULPRIT_SEEN], 15);
	held &= is_rare("advice excused", scores[SCORE_ADVICE_HUNG] + scores[SCORE_ADVICE_UNLUCKY] +
			scores[SCORE_ADVICE_CRAWLING], scores[SCORE_ADVICE], 3);
	held &= is_rare("connections excused", scores[SCORE_OFF_THE_WIRE], scores[SCORE_CAPTURED], 0.5);
	return !held;
}

int main(int argc, char **argv)
{
	const struct option_entry entries[] = {
		{ "seed", OPTION_NUMBER, &first, "N", "the first storm (1)", .max = G_MAXINT / 2 },
		{ "count", OPTION_NUMBER, &count, "N", "how many (1)", .max = G_MAXINT / 2 },
		{ "print", OPTION_FLAG, &print, .help = "print the first scenario and exit" },
		{}
	};
	GError *error = NULL;
	g_auto(GStrv) operands =
		options_parse_or_help(argc, argv, "cmstat-truth [OPTION]... DIR", entries, &error);
	struct trial trial = { .seed = first };

	check(error);
	if (print) {
		draw_scenario(&trial);
		return printf("# Run this with --seed %u.\n%s", trial.seed, trial.text) < 0;
	}
	work_directory = operands[0];
	if (!work_directory)
		error_refuse(&error, "give a directory to work in");
	check(error);
	small = runner_of_fat_tree(SMALL_HOSTS);
	for (unsigned int seed = first; seed < first + count; seed++)
		try_storm(seed);
	runner_free(small);
	return report();
}
