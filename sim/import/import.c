// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <math.h>
#include <string.h>

#include "base/json.h"
#include "base/output.h"
#include "base/paragraph.h"
#include "engine/storm/runner.h"
#include "import/seen_storm.h"
#include "model/result_fields.h"
#include "render/comparison.h"

#define IMPORT_VERSION 1
#define SEAL "\n# cmstorm import overwrites this file only while it has the checksum "

static char *pairs_path(const char *output)
{
	size_t stem = strlen(output) - (g_str_has_suffix(output, ".ini") ? strlen(".ini") : 0);

	return g_strdup_printf("%.*s.pairs", (int)stem, output);
}

static bool spares_inputs(const struct import_args *args, const char *path, GError **error)
{
	if (output_is_same(path, args->capture) || output_is_same(path, args->topology))
		return error_refuse(error, "cannot write %s: it is an input", path);
	return !strpbrk(path, "\"\r\n") ||
	       error_refuse(error, "a scenario cannot name %s; leave out the quotation mark", path);
}

/* The last line of a scenario, by which a later import knows that nobody has edited it. */
static char *seal_of(const char *scenario, size_t length, const char *pairs)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);

	g_checksum_update(sum, (const guchar *)scenario, (gssize)length);
	g_checksum_update(sum, (const guchar *)pairs, -1);
	return g_strdup_printf(SEAL "%.16s\n", g_checksum_get_string(sum));
}

static bool spares_edits(const struct import_args *args, const char *pairs, GError **error)
{
	g_autofree char *scenario = NULL;
	g_autofree char *list = NULL;
	g_autofree char *seal = NULL;
	const char *end;

	if (args->force)
		return true;
	if (g_file_test(args->output, G_FILE_TEST_IS_REGULAR))
		g_file_get_contents(args->output, &scenario, NULL, NULL);
	if (g_file_test(pairs, G_FILE_TEST_IS_REGULAR))
		g_file_get_contents(pairs, &list, NULL, NULL);
	if ((!scenario || !*scenario) && !list)
		return true;
	end = scenario ? g_strrstr(scenario, SEAL) : NULL;
	seal = end ? seal_of(scenario, end - scenario, list ?: "") : NULL;
	return (seal && g_str_equal(seal, end)) ||
	       error_refuse(error, "%s or %s is not as import left it; name another file, or give --force",
			    args->output, pairs);
}

/* Neither file replaces an older one unless both are written. */
static bool write_files(const struct seen_storm *storm, const struct import_args *args,
			const char *pairs, GError **error)
{
	g_autofree char *name = g_path_get_basename(pairs);
	g_autofree char *scenario = write_scenario(storm, args, name);
	g_autofree char *list = write_pairs(storm);
	g_autofree char *seal = seal_of(scenario, strlen(scenario), list);
	struct output *output = output_open(args->output, error);

	if (!output)
		return false;
	fprintf(output_file(output), "%s%s", scenario, seal);
	if (fflush(output_file(output)) || output_write(pairs, list, error))
		return output_commit(output, error);
	output_discard(output);
	return false;
}

static bool figures_agree(const struct seen_storm *seen, const struct result *result)
{
	return fabs(result_lost(result) - seen->lost) <= TOLERANCE * seen->lost &&
	       times_agree(result->time_s, seen->time_s) &&
	       times_agree(result->waits.busy_s, seen->waits.busy_s) &&
	       times_agree(result->waits.mean_s, seen->waits.mean_s);
}

static bool any_fell_silent(const struct seen_storm *seen)
{
	for_each_host(host, seen)
		if (host->crash_us != NEVER_US || host->last_sent_us < 0)
			return true;
	return false;
}

static char *summarize(const struct seen_storm *seen, bool match, const char *doubt, bool with_dump)
{
	GString *text = g_string_new(NULL);

	if (match && doubt)
		g_string_append(text, "The figures match, but what a fix would do is NOT certain, so do not tune on this as it is.");
	else if (match)
		g_string_printf(text, "The simulation agrees with the capture within %g %%.",
				100 * TOLERANCE);
	else
		g_string_printf(text, "The simulation does NOT agree with the capture within %g %%, so do not tune on it as it is. Check the lines marked \"assumed\". A capture does not show dropped MADs, so loss, mad_rate and ring_size are left for you to add.",
				100 * TOLERANCE);
	if (doubt)
		g_string_append_printf(text, " %s", doubt);
	if (with_dump && !seen->nodes)
		g_string_append(text, " The dump is NOT used, as its hosts make too long a list: the cables are a fat tree's.");
	if (seen->ports_lost)
		g_string_append(text, " There are too many ports to keep each listener's own.");
	if (any_fell_silent(seen))
		g_string_append(text, " A host fell silent. It may have lost more than a capture shows: RTUs that it never read, and requests that it never sent.");
	if (seen->unfinished)
		g_string_append_printf(text, " The capture ends while %s requests still wait.",
				       figure_count(seen->unfinished).text);
	if (seen->left_out)
		g_string_append_printf(text,
				       " %s requests are left out: from a host to itself, or of the transport (connected or datagram) that fewer requests use.",
				       figure_count(seen->left_out).text);
	if (seen->trace->damage || seen->trace->cut)
		g_string_append(text, " Part of the capture cannot be read: see \"cmstat capture\".");
	return g_string_free(text, false);
}

static void print_text(const struct seen_storm *seen, const struct result *result, const char *summary)
{
	g_autoptr(GString) out = g_string_new(NULL);
	struct table *table = table_new(3, 1);

	table_add(table, "%s hosts", figure_count(seen->hosts->len).text);
	table_add_texts(table, "capture", "simulation", NULL);
	table_add_texts(table, "Connections asked for", figure_count(seen->requested).text,
			figure_count(result->connections.requested).text, NULL);
	table_add_texts(table, "  lost", figure_count(seen->lost).text,
			figure_count(result_lost(result)).text, NULL);
	table_add_texts(table, "Last request ended after", figure_seconds(seen->time_s).text,
			figure_seconds(result->time_s).text, NULL);
	table_add_texts(table, "Mean wait of a request", figure_seconds(seen->waits.mean_s).text,
			figure_seconds(result->waits.mean_s).text, NULL);
	table_to_text(table, "", out);
	table_free(table);
	g_string_append_c(out, '\n');
	paragraph_to_text(summary, "", out);
	fputs(out->str, stdout);
}

static void print(const struct seen_storm *seen, const struct result *result,
		  const struct import_args *args)
{
	bool match = figures_agree(seen, result);
	g_autofree char *doubt = find_doubt(seen, result);
	g_autofree char *summary = summarize(seen, match, doubt, args->topology);
	json_auto_t *root = json_pack("{si sb ss s{si si si sf} so}", "version", IMPORT_VERSION,
				      "agrees", match && !doubt, "summary", summary,
				      "capture", "requested", seen->requested, "lost", seen->lost,
				      "unfinished", seen->unfinished, "time_s", seen->time_s,
				      "result", result_json(result));

	if (args->json)
		json_print(stdout, root, false);
	else
		print_text(seen, result, summary);
}

bool import_capture(const struct import_args *args, GError **error)
{
	const struct storm_options options = { .seed = 1, .progress = "import" };
	g_autofree char *pairs = pairs_path(args->output);
	struct scenario *scenario = NULL;
	struct seen_storm seen = {};
	struct storm *storm = NULL;
	bool ran;

	if (spares_inputs(args, args->output, error) && spares_inputs(args, pairs, error) &&
	    spares_edits(args, pairs, error) && seen_read(&seen, args, error) &&
	    write_files(&seen, args, pairs, error))
		scenario = scenario_read(args->output, error);
	if (scenario)
		storm = storm_run(scenario, &options, error);
	ran = storm;
	if (ran && !args->json)
		printf("Wrote %s and %s.\n\n", args->output, pairs);
	if (ran)
		print(&seen, storm->result, args);
	storm_free(storm);
	scenario_free(scenario);
	seen_clear(&seen);
	return ran;
}
