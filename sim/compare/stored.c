// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Two stored results side by side: before and after a change. */
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "compare/compare.h"
#include "input/result.h"
#include "model/result_fields.h"
#include "render/comparison.h"
#include "report/html.h"

enum { BEFORE, AFTER, SIDES };

static const char *const labels[SIDES] = { "before", "after" };

static bool check_same_storm(struct result *const results[SIDES], char *const paths[SIDES], GError **error)
{
	double before = results[BEFORE]->connections.requested;
	double after = results[AFTER]->connections.requested;

	return before == after ||
	       error_refuse(error,
			    "%s has %.0f connections and %s has %.0f, so they are not the same storm",
			    paths[BEFORE], before, paths[AFTER], after);
}

/* Whether the module is the one thing that is known to differ. */
static bool module_is_the_change(struct result *const results[SIDES])
{
	return results[BEFORE]->real.measured && !results[BEFORE]->real.patched_hosts &&
	       results[AFTER]->real.patched_hosts &&
	       !strcmp(results[BEFORE]->real.digest, results[AFTER]->real.digest);
}

static char *describe(struct result *const results[SIDES])
{
	GString *text = g_string_new(NULL);

	for (int side = 0; side < SIDES; side++) {
		struct figure hosts = figure_count(results[side]->fabric.hosts);

		g_string_append(text, side == BEFORE ? "Before: " : " After: ");
		if (results[side]->real.measured)
			g_string_append_printf(text, "%s real hosts, %s with the module.", hosts.text,
					       figure_count(results[side]->real.patched_hosts).text);
		else
			g_string_append_printf(text, "%s simulated hosts.", hosts.text);
	}
	if (results[BEFORE]->real.measured && results[AFTER]->real.measured &&
	    strcmp(results[BEFORE]->real.digest, results[AFTER]->real.digest))
		g_string_append(text, " Their scenarios differ.");
	return g_string_free(text, false);
}

static char *judge(struct result *const results[SIDES])
{
	g_autofree char *cause = text_printable(results[AFTER]->real.cause);
	GString *text = g_string_new(NULL);

	verdict_say_change(text, results[BEFORE], results[AFTER], module_is_the_change(results));
	if (*cause)
		g_string_append_printf(text, " %s", cause);
	return g_string_free(text, false);
}

static void print_json(struct result *const results[SIDES], const char *verdict)
{
	json_auto_t *root =
		json_pack("{si ss ss so so}", "version", COMPARE_VERSION, "verdict",
			  verdict_keys[verdict_weigh(results[BEFORE], results[AFTER])], "summary",
			  verdict, labels[BEFORE], result_json(results[BEFORE]),
			  labels[AFTER], result_json(results[AFTER]));

	json_print(stdout, root, false);
}

static bool present(struct result *const results[SIDES], struct page *page, bool json, GError **error)
{
	struct table *table = verdict_table(results, labels, SIDES);
	g_autofree char *description = describe(results);
	g_autofree char *verdict = judge(results);

	if (json)
		print_json(results, verdict);
	else
		compare_print("", description, table, verdict);
	if (page) {
		page_verdict(page, verdict);
		page_paragraph(page, description);
		page_table(page, table);
		page_results(page, results, labels, SIDES);
	}
	table_free(table);
	return !page || page_save(page, error);
}

bool compare_stored(char *const paths[2], bool json, const struct compare_options *options,
		    GError **error)
{
	const char *report = options->report;
	struct result *before = result_read(paths[BEFORE], error);
	struct result *after = before ? result_read(paths[AFTER], error) : NULL;
	struct result *const results[SIDES] = { before, after };
	struct page *page = NULL;
	bool done = after && check_same_storm(results, paths, error);

	if (done && report)
		page = page_of_results(report, paths[BEFORE], paths[AFTER], after->real.scenario, error);
	done = done && (page || !report) && present(results, page, json, error) &&
	       !(options->fail_if_worse && verdict_weigh(before, after) == VERDICT_WORSE);
	page_free(page);
	result_free(before);
	result_free(after);
	return done;
}
