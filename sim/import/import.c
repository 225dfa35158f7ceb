// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <math.h>
#include <string.h>

#include "base/json.h"
#include "base/output.h"
#include "base/paragraph.h"
#include "engine/storm/runner.h"
#include "import/import.h"
#include "model/result_fields.h"
#include "render/comparison.h"

#define IMPORT_VERSION 1
#define TOLERANCE 0.1
#define TOLERANCE_S 0.1

static char *pairs_path(const char *output)
{
	size_t stem = strlen(output) - (g_str_has_suffix(output, ".ini") ? strlen(".ini") : 0);

	return g_strdup_printf("%.*s.pairs", (int)stem, output);
}

static bool spares_inputs(const struct import_request *request, const char *path, GError **error)
{
	if (output_is_same(path, request->capture) || output_is_same(path, request->topology))
		return error_refuse(error, "cannot write %s: it is an input", path);
	return !strpbrk(path, "\"\r\n") ||
	       error_refuse(error, "a scenario cannot name %s; leave out the quotation mark", path);
}

/* Neither file replaces an older one unless both are written. */
static bool write_files(const struct seen_storm *storm, const struct import_request *request,
			const char *pairs, GError **error)
{
	g_autofree char *name = g_path_get_basename(pairs);
	g_autofree char *scenario = write_scenario(storm, request, name);
	g_autofree char *list = write_pairs(storm);
	struct output *output = output_open(request->output, error);

	if (!output)
		return false;
	fputs(scenario, output_file(output));
	if (fflush(output_file(output)) || output_write(pairs, list, error))
		return output_commit(output, error);
	output_discard(output);
	return false;
}

static bool agrees(const struct seen_storm *seen, const struct result *result)
{
	return fabs(result_lost(result) - seen->lost) <= TOLERANCE * seen->lost &&
	       fabs(result->time_s - seen->time_s) <=
	       MAX(TOLERANCE * seen->time_s, TOLERANCE_S);
}

static bool any_fell_silent(const struct seen_storm *seen)
{
	for (guint i = 0; i < seen->hosts->len; i++)
		if (((const struct seen_host *)seen->hosts->pdata[i])->crash_us != NEVER_US)
			return true;
	return false;
}

static char *summarize(const struct seen_storm *seen, const struct result *result)
{
	GString *text = g_string_new(agrees(seen, result) ?
		"The simulation agrees with the capture within 10 %." :
		"The simulation does NOT agree with the capture within 10 %, so do not tune on it as it is. Check the lines marked \"assumed\". A capture does not show dropped MADs, so loss, mad_rate and ring_size are left for you to add.");

	if (any_fell_silent(seen))
		g_string_append(text, " A host fell silent. It may have lost more than a capture shows: RTUs that it never read, and requests that it never sent.");
	if (seen->unfinished)
		g_string_append_printf(text, " The capture ends while %s requests still wait.",
				       figure_count(seen->unfinished).text);
	if (seen->left_out)
		g_string_append_printf(text,
				       " %s requests are left out: from a host to itself, or of the rarer transport.",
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
	table_add(table, "capture");
	table_add(table, "simulation");
	table_add(table, "Connections asked for");
	table_add(table, "%s", figure_count(seen->requests->len).text);
	table_add(table, "%s", figure_count(result->connections.requested).text);
	table_add(table, "  lost");
	table_add(table, "%s", figure_count(seen->lost).text);
	table_add(table, "%s", figure_count(result_lost(result)).text);
	table_add(table, "Last request ended after");
	table_add(table, "%s", figure_seconds(seen->time_s).text);
	table_add(table, "%s", figure_seconds(result->time_s).text);
	table_to_text(table, "", out);
	table_free(table);
	g_string_append_c(out, '\n');
	paragraph_to_text(summary, "", out);
	fputs(out->str, stdout);
}

static void print(const struct seen_storm *seen, const struct result *result, bool as_json)
{
	g_autofree char *summary = summarize(seen, result);
	json_auto_t *root = json_pack("{si sb ss s{si si si sf} so}", "version", IMPORT_VERSION,
				      "agrees", agrees(seen, result), "summary", summary,
				      "capture", "requested", seen->requests->len, "lost", seen->lost,
				      "unfinished", seen->unfinished, "time_s", seen->time_s,
				      "result", result_json(result));

	if (as_json)
		json_print(stdout, root, false);
	else
		print_text(seen, result, summary);
}

bool import_capture(const struct import_request *request, GError **error)
{
	const struct storm_options options = { .seed = 1, .progress = "import" };
	g_autofree char *pairs = pairs_path(request->output);
	struct scenario *scenario = NULL;
	struct seen_storm seen = {};
	struct storm *storm = NULL;
	bool ran;

	if (spares_inputs(request, request->output, error) && spares_inputs(request, pairs, error) &&
	    seen_read(&seen, request, error) && write_files(&seen, request, pairs, error))
		scenario = scenario_read(request->output, error);
	if (scenario)
		storm = storm_run(scenario, &options, error);
	ran = storm;
	if (ran && !request->json)
		printf("Wrote %s and %s.\n\n", request->output, pairs);
	if (ran)
		print(&seen, storm->result, request->json);
	storm_free(storm);
	scenario_free(scenario);
	seen_clear(&seen);
	return ran;
}
