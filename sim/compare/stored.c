// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Two stored results side by side: before and after a change. */
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "compare/compare.h"
#include "report/html.h"
#include "result/result.h"
#include "result/verdict.h"

enum { BEFORE, AFTER, SIDES };

static const char *const labels[SIDES] = { "before", "after" };

static const char *real_text(const json_t *result, const char *key)
{
	return json_string_value(json_object_get(result_get(result, "real"), key)) ?: "";
}

/* How many hosts of a real run had the module. */
static unsigned int patched_hosts(const json_t *result)
{
	unsigned int count = 0;
	json_t *host;
	size_t i;

	json_array_foreach(result_get(result, "real.hosts"), i, host)
		count += !g_strcmp0(json_string_value(json_object_get(host, "module")),
				    plan_module_names[STORM_PATCHED]);
	return count;
}

static bool check_same_storm(json_t *const results[SIDES], char *const paths[SIDES], GError **error)
{
	double before = result_number(results[BEFORE], "connections.requested");
	double after = result_number(results[AFTER], "connections.requested");

	return before == after ||
	       error_refuse(error,
			    "%s has %.0f connections and %s has %.0f, so they are not the same storm",
			    paths[BEFORE], before, paths[AFTER], after);
}

/* Whether the module is the one thing that is known to differ. */
static bool module_is_the_change(json_t *const results[SIDES])
{
	return result_is_real(results[BEFORE]) && !patched_hosts(results[BEFORE]) &&
	       patched_hosts(results[AFTER]) &&
	       !strcmp(real_text(results[BEFORE], "digest"), real_text(results[AFTER], "digest"));
}

static char *describe(json_t *const results[SIDES])
{
	GString *text = g_string_new(NULL);

	for (int side = 0; side < SIDES; side++) {
		struct figure hosts = figure_count(result_number(results[side], "fabric.hosts"));

		g_string_append(text, side == BEFORE ? "Before: " : " After: ");
		if (result_is_real(results[side]))
			g_string_append_printf(text, "%s real hosts, %s with the module.", hosts.text,
					       figure_count(patched_hosts(results[side])).text);
		else
			g_string_append_printf(text, "%s simulated hosts.", hosts.text);
	}
	if (result_is_real(results[BEFORE]) && result_is_real(results[AFTER]) &&
	    strcmp(real_text(results[BEFORE], "digest"), real_text(results[AFTER], "digest")))
		g_string_append(text, " Their scenarios differ.");
	return g_string_free(text, false);
}

static char *judge(json_t *const results[SIDES])
{
	g_autofree char *cause = text_printable(real_text(results[AFTER], "cause"));
	GString *text = g_string_new(NULL);

	verdict_say_change(text, results[BEFORE], results[AFTER], module_is_the_change(results));
	if (*cause)
		g_string_append_printf(text, " %s", cause);
	return g_string_free(text, false);
}

static void print_json(json_t *const results[SIDES], const char *verdict)
{
	json_auto_t *root =
		json_pack("{si ss ss sO sO}", "version", COMPARE_VERSION, "verdict",
			  verdict_key(verdict_weigh(results[BEFORE], results[AFTER])), "summary",
			  verdict, labels[BEFORE], results[BEFORE], labels[AFTER], results[AFTER]);

	json_print(stdout, root, false);
}

static bool present(json_t *const results[SIDES], struct page *page, bool json, GError **error)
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

bool compare_stored(char *const paths[2], bool json, const char *report, GError **error)
{
	json_auto_t *before = result_read(paths[BEFORE], error);
	json_auto_t *after = before ? result_read(paths[AFTER], error) : NULL;
	json_t *const results[SIDES] = { before, after };
	struct page *page = NULL;
	bool done;

	if (!after || !check_same_storm(results, paths, error))
		return false;
	if (report)
		page = page_of_results(report, paths[BEFORE], paths[AFTER],
				       real_text(after, "scenario"), error);
	done = (page || !report) && present(results, page, json, error);
	page_free(page);
	return done;
}
