// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "base/hostlist.h"
#include "base/json.h"
#include "lead/run.h"
#include "result/expect.h"
#include "result/result.h"
#include "result/summary.h"
#include "result/verdict.h"

static void blank_unmeasured(json_t *result)
{
	g_auto(GStrv) paths = result_list_paths(result);

	for (char **path = paths; *path; path++) {
		char *dot = strrchr(*path, '.');

		if (!fit_is_unmeasured(*path))
			continue;
		*dot = '\0';
		json_object_set_new(result_get(result, *path), dot + 1, json_null());
	}
}

static json_t *real_result(const struct real_run *run, const struct scenario *scenario,
			   const char *lines)
{
	const struct result_fabric fabric = { .topology = run->job.topology, .routing = "" };
	json_t *result = result_new(run->plan, run->outcome, &fabric);
	g_autofree char *text = scenario_text(scenario);
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	g_autofree char *digest = scenario_digest(scenario);
	g_autoptr(GString) cause = g_string_new(NULL);

	blank_unmeasured(result);
	verdict_say_cause(cause, verdict_cause(run->plan, run->job.topology, run->outcome));
	json_object_set_new(result, "real",
			    json_pack("{so ss ss ss ss}", "hosts", measured_hosts(run),
				      "measured", lines, "cause", g_strchug(cause->str),
				      "scenario", valid, "digest", digest));
	return result;
}

/* A paragraph for each module and set of options. */
static void print_modules(const struct real_run *run)
{
	g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							    (GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GList) kinds = NULL;

	for (unsigned int i = 0; i < run->plan->n_hosts; i++) {
		const struct load_host *host = &run->job.hosts[i];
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
	json_auto_t *result = real_result(run, scenario, lines);

	if (json) {
		json_print(stdout, result, false);
	} else {
		summary_print(stdout, run->plan, run->job.topology, run->outcome, result);
		print_modules(run);
		if (*lines)
			printf("\n# Measured on these hosts. Add it to a scenario for cmstorm.\n%s\n",
			       lines);
	}
	return expect_report(scenario, result, json);
}
