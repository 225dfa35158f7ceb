// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* What a page can show of storms of which only the results are left. */
#include <math.h>

#include "base/text.h"
#include "report/html.h"
#include "model/result.h"

/* A bar for each result at each of @n_keys figures, which begin at @offset. */
static struct plot *plot_keys(struct result *const *results, const char *const *labels,
			      unsigned int count, size_t offset, const char *const *captions,
			      unsigned int n_keys, struct plot_axis y)
{
	struct plot *plot = plot_new(PLOT_BARS, "", y);

	for (unsigned int key = 0; key < n_keys; key++)
		plot_category(plot, captions[key]);
	for (unsigned int i = 0; i < count; i++) {
		const double *figures = G_STRUCT_MEMBER_P(results[i], offset);

		plot_series(plot, labels[i], i);
		for (unsigned int key = 0; key < n_keys; key++)
			plot_point(plot, key, fmax(figures[key], 0));
	}
	return plot;
}

static void add_word(struct table *table, const char *stored)
{
	g_autofree char *word = text_printable(stored ?: "");

	table_add(table, "%s", word);
}

static void add_worst_hosts(struct page *page, struct result *const *results, const char *const *labels,
			    unsigned int count)
{
	struct table *table = table_new(6, 3);

	table_add_texts(table, "Run", "Host", "Module", "Requests", "Lost", "Longest wait", NULL);
	for (unsigned int i = 0; i < count; i++) {
		for (unsigned int index = 0; index < results[i]->n_worst_hosts; index++) {
			const struct result_host *entry = &results[i]->worst_hosts[index];

			table_add(table, "%s", labels[i]);
			add_word(table, entry->name);
			add_word(table, entry->module);
			table_add(table, "%s", figure_count(entry->requests).text);
			table_add(table, "%s", figure_count(entry->lost).text);
			table_add(table, "%s", figure_seconds(entry->max_wait_s).text);
		}
	}
	if (table_rows(table) > 1) {
		page_heading(page, "The worst hosts");
		page_table(page, table);
	}
	table_free(table);
}

void page_results(struct page *page, struct result *const *results, const char *const *labels,
		  unsigned int count)
{
	static const char *const captions[] = { "the first", "half", "90 %", "99 %", "all" };

	page_heading(page, "The storm");
	page_plot(page, "Time to connect, of those that came up",
		  plot_keys(results, labels, count, offsetof(struct result, connect_time_s), captions,
			    G_N_ELEMENTS(captions), (struct plot_axis){ .label = "seconds" }));
	page_plot(page, "MADs by kind",
		  plot_keys(results, labels, count, offsetof(struct result, mads), cm_message_labels,
			    CM_DREP + 1, (struct plot_axis){ .label = "MADs sent", .whole = true }));
	add_worst_hosts(page, results, labels, count);
}
