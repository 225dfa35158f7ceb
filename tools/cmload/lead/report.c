// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "base/hostlist.h"
#include "base/json.h"
#include "input/scenario/expect.h"
#include "lead/run.h"
#include "model/result_fields.h"
#include "render/comparison.h"
#include "render/summary.h"

static void print_json(const struct real_run *run, const struct result *result,
		       const struct scenario *scenario, const char *lines)
{
	json_auto_t *json = expect_result_json(scenario, result);
	g_autofree char *text = scenario_text(scenario);
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	g_autofree char *digest = scenario_digest(scenario);
	g_autoptr(GString) cause = g_string_new(NULL);

	verdict_say_cause(cause, loss_main(run->plan, run->job.topology, run->raw));
	json_object_set_new(json, "real",
			    json_pack("{so ss ss ss ss}", "hosts", measured_hosts(run),
				      "measured", lines, "cause", g_strchug(cause->str),
				      "scenario", valid, "digest", digest));
	json_print(stdout, json, false);
}

/* A paragraph for each module and set of options. */
static void print_modules(const struct real_run *run)
{
	g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							    (GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GList) kinds = NULL;

	for (unsigned int i = 0; i < run->plan->n_hosts; i++) {
		const struct storm_host *host = &run->plan->hosts[i];
		g_autofree char *kind = g_strdup_printf("%s%s%s", plan_module_names[host->module],
							*host->options ? " with " : "",
							host->options);

		if (!g_hash_table_contains(names, kind))
			g_hash_table_insert(names, g_strdup(kind), g_ptr_array_new());
		g_ptr_array_add(g_hash_table_lookup(names, kind),
				(char *)topology_host_name(run->job.topology, i));
	}
	kinds = g_list_sort(g_hash_table_get_keys(names), (GCompareFunc)strcmp);
	for (const GList *kind = kinds; kind; kind = kind->next) {
		g_autofree char *hosts = hostlist_fold(g_hash_table_lookup(names, kind->data));
		g_autofree char *text = g_strconcat(hosts, ": ", kind->data, NULL);

		summary_paragraph(stdout, kind == kinds ? "Modules" : "", text);
	}
}

int report_run(const struct real_run *run, const struct scenario *scenario, bool json)
{
	g_autofree char *lines = measured_lines(run);
	struct result *result = result_new(run->plan, run->raw, run->job.topology, 0, NULL);
	int status;

	result_forget_simulated(result);
	if (json) {
		print_json(run, result, scenario, lines);
	} else {
		summary_print(stdout, run->plan, run->job.topology, run->raw, result);
		print_modules(run);
		if (*lines)
			printf("\n# Measured on these hosts. Add it to a scenario for cmstorm.\n%s\n",
			       lines);
	}
	status = expect_report(scenario, result, json);
	result_free(result);
	return status;
}
