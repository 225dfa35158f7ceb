// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stdio.h>

#include "base/error.h"
#include "base/json.h"
#include "base/paragraph.h"
#include "compare/compare.h"
#include "engine/storm/runner.h"
#include "engine/storm/variant.h"
#include "input/scenario/expect.h"
#include "model/result_fields.h"
#include "report/brief.h"

/* The long timeout has no storm, and no result, where the scenario has it already. */
struct comparison {
	struct storm *storms[VARIANTS];
	struct result *results[VARIANTS];
	struct page *page;
};

static unsigned int count_patched(const struct plan *plan)
{
	unsigned int count = 0;

	for (unsigned int host = 0; host < plan->n_hosts; host++)
		count += plan->hosts[host].module != STORM_STOCK;
	return count;
}

/* @module goes on the hosts that are not stock. A scenario with none is the cluster of today. */
static struct storm *prepare_as_written(const struct storm_args *args, const char *module, GError **error)
{
	struct storm *storm = NULL;

	if (!module || scenario_use_module(args->scenario, module, false, error))
		storm = storm_prepare(args->scenario, &args->options, error);
	if (!storm || !module || count_patched(storm->plan))
		return storm;
	storm_free(storm);
	scenario_use_module(args->scenario, module, true, NULL);
	return storm_prepare(args->scenario, &args->options, error);
}

static bool prepare_stock(struct comparison *comparison, const struct storm_args *args,
			  enum variant variant, GError **error)
{
	struct scenario *scenario = variant_scenario(args->scenario, variant);

	comparison->storms[variant] = storm_prepare(scenario, &args->options, error);
	scenario_free(scenario);
	return comparison->storms[variant];
}

static bool execute(struct comparison *comparison, GError **error)
{
	struct storm *const *storms = comparison->storms;
	bool ran;

	for (enum variant variant = 0; variant < VARIANTS; variant++) {
		if (!storms[variant])
			continue;
		storms[variant]->options.progress = variant_labels[variant];
		storms[variant]->options.log_mads = comparison->page;
	}
	ran = runner_run(NULL, storms, VARIANTS, NULL, error);
	for (enum variant variant = 0; variant < VARIANTS; variant++) {
		const struct storm *storm = storms[variant];

		comparison->results[variant] = storm ? storm->result : NULL;
		if (storm && !storm->result) {
			g_prefix_error(error, "%s: ", storm->plan->n_variants ? storm->plan->variants->name :
										variant_labels[variant]);
			break;
		}
	}
	return ran;
}

static char *describe(const struct comparison *comparison, unsigned int patched_hosts)
{
	const struct plan *plan = comparison->storms[VARIANT_PATCHED]->plan;
	double limit_s = comparison->results[VARIANT_PATCHED]->accept_limit_s;
	GString *text = g_string_new(NULL);

	g_string_printf(text, "%s connection%s among %s hosts", figure_count(plan->n_requests).text,
			plan->n_requests == 1 ? "" : "s", figure_count(plan->n_hosts).text);
	if (limit_s > 0)
		g_string_append_printf(text, "; the accepts alone take %s",
				       figure_seconds(limit_s).text);
	g_string_append_c(text, '.');
	if (patched_hosts && patched_hosts < plan->n_hosts)
		g_string_append_printf(text,
				       " In the last column, the module is on %s of the hosts.",
				       figure_count(patched_hosts).text);
	if (!comparison->storms[VARIANT_LONG_TIMEOUT])
		g_string_append(text, " The clients have a long timeout already.");
	return g_string_free(text, false);
}

void compare_print(const char *title, const char *description, const struct table *table,
		   const char *verdict)
{
	g_autoptr(GString) out = g_string_new(NULL);

	paragraph_to_text(title, "", out);
	if (out->len)
		g_string_append_c(out, '\n');
	paragraph_to_text(description, "", out);
	g_string_append_c(out, '\n');
	table_to_text(table, "  ", out);
	g_string_append_c(out, '\n');
	paragraph_to_text(verdict, "", out);
	fputs(out->str, stdout);
}

static void print_json(const struct comparison *comparison, const struct scenario *scenario,
		       const char *verdict, unsigned int patched_hosts)
{
	json_auto_t *root = json_pack("{si ss ss si}", "version", COMPARE_VERSION,
				 "verdict", verdict_keys[verdict_judge(comparison->results)],
				 "summary", verdict, "patched_hosts", patched_hosts);

	for (enum variant variant = 0; variant < VARIANTS; variant++) {
		const struct result *result = comparison->results[variant];

		if (result)
			json_object_set_new(root, variant_keys[variant],
					    variant == VARIANT_PATCHED ? expect_result_json(scenario, result) :
									 result_json(result));
	}
	json_print(stdout, root, false);
}

static bool present(const struct comparison *comparison, const struct storm_args *args, GError **error)
{
	const struct storm *patched = comparison->storms[VARIANT_PATCHED];
	unsigned int patched_hosts = count_patched(patched->plan), count = 0;
	g_autofree char *description = describe(comparison, patched_hosts);
	g_autofree char *verdict = verdict_text(comparison->results, patched_hosts,
						loss_main(patched->plan, patched->topology, patched->raw));
	struct page *page = comparison->page;
	struct result *results[VARIANTS];
	struct page_run runs[VARIANTS];
	const char *labels[VARIANTS];
	struct table *table;

	for (enum variant variant = 0; variant < VARIANTS; variant++) {
		const struct storm *storm = comparison->storms[variant];

		if (!storm)
			continue;
		labels[count] = storm == patched ? verdict_label(storm->result) : variant_labels[variant];
		runs[count] = (struct page_run){ labels[count], variant, storm };
		results[count++] = storm->result;
	}
	table = verdict_table(results, labels, count);
	if (args->json)
		print_json(comparison, args->scenario, verdict, patched_hosts);
	else
		compare_print(scenario_title(args->scenario), description, table, verdict);
	fflush(stdout);
	if (page) {
		/* Its advice is about our module. */
		if (!patched->plan->n_variants)
			brief_of_comparison(page, comparison->storms[VARIANT_STOCK], patched);
		page_heading(page, "Side by side");
		page_paragraph(page, verdict);
		page_paragraph(page, description);
		page_table(page, table);
		page_storms(page, runs, count);
	}
	table_free(table);
	return !page || page_save(page, error);
}

static bool compare(struct comparison *comparison, const struct storm_args *args,
		    const struct compare_options *options, GError **error)
{
	/* The scenario as written goes first, so that bad input is blamed on what the user wrote. */
	struct storm *patched = prepare_as_written(args, options->module, error);

	comparison->storms[VARIANT_PATCHED] = patched;
	if (patched && options->report)
		comparison->page = page_new(options->report, "compare", args->scenario,
					    args->options.seed, error);
	if (!patched || (options->report && !comparison->page) ||
	    !prepare_stock(comparison, args, VARIANT_STOCK, error) ||
	    (variant_adds_long_timeout(patched->plan) &&
	     !prepare_stock(comparison, args, VARIANT_LONG_TIMEOUT, error)))
		return false;
	storm_print_notes(patched);
	return execute(comparison, error) && present(comparison, args, error) &&
	       !expect_check(args->scenario, patched->result, stderr) &&
	       !(options->fail_if_worse && verdict_judge(comparison->results) == VERDICT_WORSE);
}

bool compare_storms(const struct storm_args *args, const struct compare_options *options,
		    GError **error)
{
	struct comparison comparison = {};
	bool held = compare(&comparison, args, options, error);

	for (enum variant variant = 0; variant < VARIANTS; variant++)
		storm_free(comparison.storms[variant]);
	page_free(comparison.page);
	return held;
}
