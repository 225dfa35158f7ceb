// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "study/tables.h"

#include <string.h>

#include "report/plot.h"
#include "model/result.h"

#define TOLERANCE 1.05

/**
 * struct totals - the rows of all series, summed up
 * @rows: how many
 * @lossy: for each variant, the rows in which it loses a connection
 * @worse: those in which patched loses more than stock
 * @unhurried: those in which stock sends no retry
 * @unchanged: those of them in which patched sends as many MADs as stock
 * @harmed: those in which stock loses some, and patched none
 * @thriftier: those of them in which patched sends fewer MADs than stock
 * @both_clean: those in which stock retries, and neither loses any
 * @chattier: those of them in which patched sends more MADs
 */
struct totals {
	unsigned int rows;
	unsigned int lossy[VARIANTS];
	unsigned int worse;
	unsigned int unhurried;
	unsigned int unchanged;
	unsigned int harmed;
	unsigned int thriftier;
	unsigned int both_clean;
	unsigned int chattier;
};

static double lost(const struct row *row, enum variant variant)
{
	return result_lost(row->results[variant]);
}

static double mads(const struct row *row, enum variant variant)
{
	return row->results[variant]->mads.total;
}

/* A literal block keeps the figures flush right, which a table of reStructuredText does not. */
static char *finish(struct table *table)
{
	GString *text = g_string_new(NULL);

	table_to_text(table, "  ", text);
	table_free(table);
	return g_string_free(text, false);
}

static void add_count(struct table *table, double count)
{
	table_add(table, "%s", figure_count(count).text);
}

static void add_row(struct table *table, const char *label, double count)
{
	table_add(table, "%s", label);
	add_count(table, count);
}

static void count_row(struct totals *totals, const struct row *row)
{
	double ratio = mads(row, VARIANT_PATCHED) / mads(row, VARIANT_STOCK);

	totals->rows++;
	for (enum variant variant = 0; variant < VARIANTS; variant++)
		totals->lossy[variant] += lost(row, variant) > 0;
	totals->worse += lost(row, VARIANT_PATCHED) > lost(row, VARIANT_STOCK);
	if (!row->results[VARIANT_STOCK]->retries.total) {
		totals->unhurried++;
		totals->unchanged += ratio == 1;
		return;
	}
	if (lost(row, VARIANT_PATCHED))
		return;
	if (lost(row, VARIANT_STOCK)) {
		totals->harmed++;
		totals->thriftier += ratio < 1;
	} else {
		totals->both_clean++;
		totals->chattier += ratio > 1;
	}
}

char *study_totals(const GPtrArray *all, bool *scales)
{
	struct table *table = table_new(2, 1);
	struct totals totals = {};

	for (unsigned int i = 0; i < all->len; i++)
		for_each_row(row, (const struct series *)all->pdata[i])
			count_row(&totals, row);
	*scales = totals.unchanged == totals.unhurried && totals.thriftier == totals.harmed;

	table_add_texts(table, "", "storms", NULL);
	add_row(table, "All", totals.rows);
	add_row(table, "Stock repeats no message", totals.unhurried);
	add_row(table, "  and patched sends as many MADs", totals.unchanged);
	add_row(table, "Stock repeats some, and neither loses a connection", totals.both_clean);
	add_row(table, "  and patched sends more MADs", totals.chattier);
	add_row(table, "Stock loses connections, and patched none", totals.harmed);
	add_row(table, "  and patched sends fewer MADs", totals.thriftier);
	add_row(table, "Stock loses connections", totals.lossy[VARIANT_STOCK]);
	add_row(table, "The long timeout loses connections", totals.lossy[VARIANT_LONG_TIMEOUT]);
	add_row(table, "Patched loses connections", totals.lossy[VARIANT_PATCHED]);
	add_row(table, "  and more than stock", totals.worse);
	return finish(table);
}

char *study_series(const struct series *series)
{
	static const char *const groups[] = { "Lost", "Time", "MADs" };
	static const char *const short_labels[VARIANTS] = { "stock", "long", "patched" };
	struct table *table = table_new(3 + 3 * VARIANTS, 1);

	for (int i = 0; i < 3 + 3 * VARIANTS; i++)
		table_add(table, "%s", i && i % VARIANTS == 0 ? groups[i / VARIANTS - 1] : "");
	table_add_texts(table, strrchr(series->key, '.') + 1, "asked", "limit", NULL);
	for (int i = 0; i < 3 * VARIANTS; i++)
		table_add(table, "%s", short_labels[i % VARIANTS]);

	for_each_row(row, series) {
		add_row(table, row->value, row->results[VARIANT_STOCK]->connections.requested);
		table_add(table, "%s",
			  figure_seconds(row->results[VARIANT_STOCK]->accept_limit_s).text);
		for (enum variant variant = 0; variant < VARIANTS; variant++)
			add_count(table, lost(row, variant));
		for (enum variant variant = 0; variant < VARIANTS; variant++)
			table_add(table, "%s", figure_seconds(row->results[variant]->time_s).text);
		for (enum variant variant = 0; variant < VARIANTS; variant++)
			add_count(table, mads(row, variant));
	}
	return finish(table);
}

static void add_if_worse(struct table *table, const struct series *series, const struct row *row,
			 enum variant other)
{
	double more_lost = lost(row, VARIANT_PATCHED) - lost(row, other);
	double time_ratio = row->results[VARIANT_PATCHED]->time_s / row->results[other]->time_s;
	double mad_ratio = mads(row, VARIANT_PATCHED) / mads(row, other);
	bool costlier = other == VARIANT_STOCK && (time_ratio > TOLERANCE || mad_ratio > 1);

	if (more_lost < 0 || (!more_lost && !costlier))
		return;
	table_add(table, "%s", series->name);
	add_row(table, row->value, more_lost);
	table_add(table, "%.2f", time_ratio);
	table_add(table, "%.2f", mad_ratio);
}

char *study_worse(const GPtrArray *all, enum variant other)
{
	struct table *table = table_new(5, 2);

	table_add_texts(table, "series", "row", "more lost", "time", "MADs", NULL);
	for (unsigned int i = 0; i < all->len; i++)
		for_each_row(row, (const struct series *)all->pdata[i])
			add_if_worse(table, all->pdata[i], row, other);
	return finish(table);
}

char *study_headline(const struct series *series)
{
	GString *text = g_string_new(NULL);

	g_string_append(text, "| Hosts | Stock | Stock, long timeout | Patched |\n"
			      "|--:|--:|--:|--:|\n");
	for_each_row(row, series) {
		g_string_append_printf(text, "| %s |",
				       figure_count(row->results[VARIANT_STOCK]->fabric.hosts).text);
		for (enum variant variant = 0; variant < VARIANTS; variant++)
			g_string_append_printf(text,
					       lost(row, variant) ? " **%s lost**, %s, %s MADs |" :
								    " %s lost, %s, %s MADs |",
					       figure_count(lost(row, variant)).text,
					       figure_seconds(row->results[variant]->time_s).text,
					       figure_count(mads(row, variant)).text);
		g_string_append_c(text, '\n');
	}
	return g_string_free(text, false);
}

char *study_plot(const struct series *series, GError **error)
{
	struct plot *plot = plot_new(PLOT_POINTS, "hosts",
				     (struct plot_axis){ .label = "MADs per connection" });

	for_each_row(row, series)
		plot_category(plot, row->value);
	for (enum variant variant = 0; variant < VARIANTS; variant++) {
		unsigned int x = 0;

		plot_series(plot, variant_labels[variant], variant);
		for_each_row(row, series)
			plot_point(plot, x++,
				   mads(row, variant) / row->results[variant]->connections.requested);
	}
	return plot_finish(plot, "study", error);
}
