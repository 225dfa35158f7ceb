// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a page can show of storms of which only the results are left. */
#include <math.h>

#include "base/text.h"
#include "report/html.h"
#include "result/result.h"

/* A bar for each result at each of @keys under @group. */
static struct plot *plot_keys(json_t *const *results, const char *const *labels, unsigned int count,
			      const char *group, const char *const *keys,
			      const char *const *captions, unsigned int n_keys, struct plot_axis y)
{
	struct plot *plot = plot_new(PLOT_BARS, (struct plot_axis){ .label = "" }, y);

	for (unsigned int key = 0; key < n_keys; key++)
		plot_category(plot, captions[key]);
	for (unsigned int i = 0; i < count; i++) {
		plot_series(plot, labels[i], i);
		for (unsigned int key = 0; key < n_keys; key++)
			plot_point(plot, key,
				   fmax(result_number(result_get(results[i], group), keys[key]), 0));
	}
	return plot;
}

static void add_word(struct table *table, const json_t *entry, const char *key)
{
	g_autofree char *word = text_printable(json_string_value(result_get(entry, key)) ?: "");

	table_add(table, "%s", word);
}

static void add_worst_hosts(struct page *page, json_t *const *results, const char *const *labels,
			    unsigned int count)
{
	static const char *const headings[] = { "Run", "Host", "Module", "Requests", "Lost",
						"Longest wait" };
	struct table *table = table_new(G_N_ELEMENTS(headings), 3);
	json_t *entry;
	size_t index;

	for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
		table_add(table, "%s", headings[i]);
	for (unsigned int i = 0; i < count; i++) {
		json_array_foreach(result_get(results[i], "worst_hosts"), index, entry) {
			table_add(table, "%s", labels[i]);
			add_word(table, entry, "name");
			add_word(table, entry, "module");
			table_add(table, "%s", figure_count(result_number(entry, "requests")).text);
			table_add(table, "%s", figure_count(result_number(entry, "lost")).text);
			table_add(table, "%s", figure_seconds(result_number(entry, "max_wait_s")).text);
		}
	}
	if (table_rows(table) > 1) {
		page_heading(page, "The worst hosts");
		page_table(page, table);
	}
	table_free(table);
}

void page_results(struct page *page, json_t *const *results, const char *const *labels,
		  unsigned int count)
{
	static const char *const shares[] = { "min", "p50", "p90", "p99", "max" };
	static const char *const captions[] = { "the first", "half", "90 %", "99 %", "all" };

	page_heading(page, "The storm");
	page_plot(page, "Time to connect, of those that came up",
		  plot_keys(results, labels, count, "connect_time_s", shares, captions,
			    G_N_ELEMENTS(shares), (struct plot_axis){ .label = "seconds" }));
	page_plot(page, "MADs by kind",
		  plot_keys(results, labels, count, "mads", cm_message_names, cm_message_labels,
			    CM_DREP + 1, (struct plot_axis){ .label = "MADs sent", .whole = true }));
	add_worst_hosts(page, results, labels, count);
}
