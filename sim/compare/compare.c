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

/* The long timeout has no storm where the scenario has it already. */
struct comparison {
	struct storm *storms[VARIANTS];
	struct result *results[VARIANTS];
	struct page *page;
	unsigned int patched_hosts;
};

#define for_each_variant(variant, comparison) \
	for (enum variant variant = 0; variant < VARIANTS; \
	     variant += variant == VARIANT_STOCK && !(comparison)->storms[VARIANT_LONG_TIMEOUT] ? 2 : 1)

static unsigned int count_patched(const struct plan *plan)
{
	unsigned int count = 0;

	for (unsigned int host = 0; host < plan->n_hosts; host++)
		count += plan->hosts[host].module != STORM_STOCK;
	return count;
}

/* It goes on the hosts that are not stock. A scenario with none is the cluster of today. */
static bool use_module(const struct storm_args *args, const char *module, GError **error)
{
	struct storm *storm = scenario_use_module(args->scenario, module, false, error) ?
			      storm_prepare(args->scenario, &args->options, error) : NULL;
	bool used = storm && (count_patched(storm->plan) ||
			      scenario_use_module(args->scenario, module, true, error));

	storm_free(storm);
	return used;
}

static const char *label_of(const struct comparison *comparison, enum variant variant)
{
	return variant == VARIANT_PATCHED ? verdict_label(comparison->results[variant]) :
					    variant_label(variant);
}

/* The scenario as written goes first, so that bad input is blamed on what the user wrote. */
static bool prepare(struct comparison *comparison, const struct storm_args *args,
		    GError **error)
{
	for (int variant = VARIANT_PATCHED; variant >= 0; variant--) {
		struct scenario *scenario;

		if (variant == VARIANT_LONG_TIMEOUT &&
		    !variant_adds_long_timeout(comparison->storms[VARIANT_PATCHED]->plan))
			continue;
		scenario = variant_scenario(args->scenario, variant);
		comparison->storms[variant] = storm_prepare(scenario, &args->options, error);
		scenario_free(scenario);
		if (!comparison->storms[variant])
			return false;
	}
	storm_print_notes(comparison->storms[VARIANT_PATCHED]);
	comparison->patched_hosts = count_patched(comparison->storms[VARIANT_PATCHED]->plan);
	return true;
}

static bool execute(struct comparison *comparison, GError **error)
{
	bool ran;

	for_each_variant(variant, comparison) {
		struct storm *storm = comparison->storms[variant];

		storm->options.progress = variant_label(variant);
		storm->options.log_mads = comparison->page;
	}
	ran = runner_run(NULL, comparison->storms, VARIANTS, NULL, error);
	for_each_variant(variant, comparison) {
		comparison->results[variant] = comparison->storms[variant]->result;
		if (!comparison->results[variant]) {
			const struct plan *plan = comparison->storms[variant]->plan;

			g_prefix_error(error, "%s: ", plan->n_variants ? plan->variants->name :
									 variant_label(variant));
			break;
		}
	}
	return ran;
}

static struct table *side_by_side(const struct comparison *comparison)
{
	const char *labels[VARIANTS];
	struct result *results[VARIANTS];
	unsigned int count = 0;

	for_each_variant(variant, comparison) {
		labels[count] = label_of(comparison, variant);
		results[count++] = comparison->results[variant];
	}
	return verdict_table(results, labels, count);
}

static char *describe(const struct comparison *comparison)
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
	if (comparison->patched_hosts && comparison->patched_hosts < plan->n_hosts)
		g_string_append_printf(text,
				       " In the last column, the module is on %s of the hosts.",
				       figure_count(comparison->patched_hosts).text);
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

static void print_text(const struct comparison *comparison, const struct scenario *scenario,
		       const char *verdict)
{
	g_autofree char *description = describe(comparison);
	struct table *table = side_by_side(comparison);

	compare_print(scenario_title(scenario), description, table, verdict);
	table_free(table);
}

static void print_json(const struct comparison *comparison, const struct scenario *scenario,
		       const char *verdict)
{
	json_t *root = json_pack("{si ss ss si}", "version", COMPARE_VERSION,
				 "verdict", verdict_key(verdict_judge(comparison->results)),
				 "summary", verdict, "patched_hosts", comparison->patched_hosts);

	for_each_variant(variant, comparison) {
		const struct result *result = comparison->results[variant];

		json_object_set_new(root, variant_key(variant),
				    variant == VARIANT_PATCHED ? expect_result_json(scenario, result) :
								 result_json(result));
	}
	json_print(stdout, root, false);
	json_decref(root);
}

static bool save_report(const struct comparison *comparison, const char *verdict, GError **error)
{
	g_autofree char *description = describe(comparison);
	struct table *table = side_by_side(comparison);
	struct page_run runs[VARIANTS];
	unsigned int count = 0;

	for_each_variant(variant, comparison)
		runs[count++] = (struct page_run){ label_of(comparison, variant), variant,
						   comparison->storms[variant] };
	/* Its advice is about our module. */
	if (!comparison->storms[VARIANT_PATCHED]->plan->n_variants)
		brief_of_comparison(comparison->page, comparison->storms[VARIANT_STOCK],
				    comparison->storms[VARIANT_PATCHED]);
	page_heading(comparison->page, "Side by side");
	page_paragraph(comparison->page, verdict);
	page_paragraph(comparison->page, description);
	page_table(comparison->page, table);
	page_storms(comparison->page, runs, count);
	table_free(table);
	return page_save(comparison->page, error);
}

static bool compare(struct comparison *comparison, const struct storm_args *args,
		    const char *report, GError **error)
{
	g_autofree char *verdict = NULL;
	const struct storm *patched;

	if (report)
		comparison->page = page_new(report, "compare", args->scenario, args->options.seed,
					    error);
	if ((report && !comparison->page) || !prepare(comparison, args, error) ||
	    !execute(comparison, error))
		return false;

	patched = comparison->storms[VARIANT_PATCHED];
	verdict = verdict_text(comparison->results, comparison->patched_hosts,
			       loss_main(patched->plan, patched->topology, patched->raw));
	if (args->json)
		print_json(comparison, args->scenario, verdict);
	else
		print_text(comparison, args->scenario, verdict);
	fflush(stdout);
	return (!report || save_report(comparison, verdict, error)) &&
	       !expect_check(args->scenario, patched->result, stderr);
}

bool compare_storms(const struct storm_args *args, const struct compare_options *options,
		    GError **error)
{
	struct comparison comparison = {};
	bool held = (!options->module || use_module(args, options->module, error)) &&
		    compare(&comparison, args, options->report, error) &&
		    !(options->fail_if_worse && verdict_judge(comparison.results) == VERDICT_WORSE);

	for (enum variant variant = 0; variant < VARIANTS; variant++)
		storm_free(comparison.storms[variant]);
	page_free(comparison.page);
	return held;
}
