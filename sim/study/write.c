// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "study/write.h"

#include <math.h>
#include <string.h>

#include "report/plot.h"
#include "report/result.h"

#define LICENCE_TAG "SPDX-License-Identifier"
#define TOLERANCE 1.05
#define PLOT_TITLE "MADs sent for each requested connection, against the number of hosts"

/**
 * struct totals - the rows of all series, summed up
 * @rows: how many
 * @most_hosts: in any of them
 * @lossy: for each variant, the rows in which it loses a connection
 * @worse: those in which patched loses more than stock
 * @unhurried: those in which stock sends no retry
 * @unchanged: those of them in which patched sends as many MADs as stock
 * @harmed: those in which stock loses some, and patched none
 * @thriftier: those of them in which patched sends fewer MADs than stock
 * @both_clean: those in which stock retries, and neither loses any
 * @chattier: those of them in which patched sends more MADs
 * @most_extra: the greatest ratio of MADs among those
 */
struct totals {
	unsigned int rows;
	double most_hosts;
	unsigned int lossy[VARIANTS];
	unsigned int worse;
	unsigned int unhurried;
	unsigned int unchanged;
	unsigned int harmed;
	unsigned int thriftier;
	unsigned int both_clean;
	unsigned int chattier;
	double most_extra;
};

static double at(const struct row *row, enum variant variant, const char *path)
{
	return result_number(row->results[variant], path);
}

static double lost(const struct row *row, enum variant variant)
{
	return result_lost(row->results[variant]);
}

static double mads(const struct row *row, enum variant variant)
{
	return at(row, variant, "mads.total");
}

static void say(GString *page, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A paragraph; one that starts with "- " is an item of a list. */
static void say(GString *page, const char *format, ...)
{
	g_autofree char *text = NULL;
	size_t start = page->len;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	if (g_str_has_prefix(text, "- ")) {
		paragraph_to_text(text + 2, "  ", page);
		page->str[start] = '-';
	} else {
		paragraph_to_text(text, "", page);
	}
	g_string_append_c(page, '\n');
}

static void heading(GString *page, const char *text, char rule)
{
	g_autofree char *line = g_strnfill(strlen(text), rule);

	g_string_append_printf(page, "%s\n%s\n\n", text, line);
}

/* A literal block keeps the figures flush right, which a table of reStructuredText does not. */
static void put_table(GString *page, struct table *table)
{
	g_string_append(page, "::\n\n");
	table_to_text(table, "  ", page);
	g_string_append_c(page, '\n');
	table_free(table);
}

static void count_row(struct totals *totals, const struct row *row)
{
	double ratio = mads(row, VARIANT_PATCHED) / mads(row, VARIANT_STOCK);

	totals->rows++;
	totals->most_hosts = MAX(totals->most_hosts, at(row, VARIANT_STOCK, "fabric.hosts"));
	for (enum variant variant = 0; variant < VARIANTS; variant++)
		totals->lossy[variant] += lost(row, variant) > 0;
	totals->worse += lost(row, VARIANT_PATCHED) > lost(row, VARIANT_STOCK);
	if (!at(row, VARIANT_STOCK, "retries.total")) {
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
		totals->most_extra = MAX(totals->most_extra, ratio);
	}
}

/* "none", "all" or the number. */
static struct figure some(unsigned int count, unsigned int of)
{
	if (!count)
		return (struct figure){ "none" };
	return count == of && of > 1 ? (struct figure){ "all" } : figure_count(count);
}

static void put_goals(GString *page, const struct search *search)
{
	const struct finding *loses = &search->findings[HARM_LOSES];
	const struct finding *faulty = &search->findings[HARM_LOSES_IN_FAULTS];
	const struct finding *late = &search->findings[HARM_OVER_LIMIT];
	const char *goal = loses->storms ? "is not met" :
			   faulty->storms ? "is met only on a sound fabric" : "is met";

	say(page, "A search of %s random storms tests two goals for an all-patched cluster.",
	    figure_count(search->count).text);
	say(page,
	    "- **It loses no connection that stock keeps.** This %s. Patched loses such a "
	    "connection in %s of the %u storms where no MAD is dropped or late, and more than "
	    "stock in %s of the other %u.",
	    goal, some(loses->storms, loses->exposed).text, loses->exposed,
	    some(faulty->storms, faulty->exposed).text, faulty->exposed);
	if (!late->storms)
		say(page,
		    "- **It ends within 5 %% of the time that the accepts alone take.** This is "
		    "met, in all %u storms that nothing else holds up.",
		    late->exposed);
	else
		say(page,
		    "- **It ends within 5 %% of the time that the accepts alone take.** This is "
		    "met in %u of the %u storms that nothing else holds up. In %s of the rest the "
		    "hosts have several CM lanes, which the limit takes to be always busy.",
		    late->exposed - late->storms, late->exposed,
		    some(late->with_lanes, late->storms).text);
}

static void put_answer(GString *page, const GPtrArray *all, const struct search *search)
{
	struct totals totals = {};

	for (unsigned int i = 0; i < all->len; i++)
		for_each_row(row, (const struct series *)all->pdata[i])
			count_row(&totals, row);

	heading(page, "The answer", '=');
	say(page, "%s The series below hold %u storms, on up to %s hosts.",
	    totals.unchanged == totals.unhurried && totals.thriftier == totals.harmed ?
	    "**No.** It adds no MAD to a healthy cluster, and saves MADs in one that it cures." :
	    "**In some storms it does.**",
	    totals.rows, figure_count(totals.most_hosts).text);
	say(page,
	    "- **Healthy.** In %u storms stock has to repeat no message. In %s of those, patched "
	    "sends exactly as many MADs.",
	    totals.unhurried, some(totals.unchanged, totals.unhurried).text);
	say(page,
	    "- **Failing.** In %u storms stock loses connections and patched none. In %s of those, "
	    "patched also sends fewer MADs, its MRAs included.",
	    totals.harmed, some(totals.thriftier, totals.harmed).text);
	say(page,
	    "- **In between.** In %u storms stock has to repeat messages, but neither loses a "
	    "connection. In %s of those, patched sends more MADs than stock, by at most %.0f %%.",
	    totals.both_clean, some(totals.chattier, totals.both_clean).text,
	    ceil(100 * MAX(totals.most_extra - 1, 0)));
	say(page,
	    "- **Not a cure for all.** Stock loses connections in %u storms, the long timeout in "
	    "%u and patched in %u, dead peers and partly patched clusters included. Patched loses "
	    "more than stock in %s. See `Where patched is worse`_.",
	    totals.lossy[VARIANT_STOCK], totals.lossy[VARIANT_LONG_TIMEOUT],
	    totals.lossy[VARIANT_PATCHED], some(totals.worse, totals.rows).text);
	g_string_append(page, ".. image:: " STUDY_PLOT "\n   :alt: " PLOT_TITLE "\n\n");
	put_goals(page, search);
	say(page, "`cmstorm compare and tune <cmstorm-compare.rst>`_ answer for your own cluster.");
}

static void put_method(GString *page)
{
	heading(page, "Method", '=');
	say(page,
	    "Each storm is run three times with seed 1, as ``cmstorm compare`` does: every host "
	    "stock; every host stock with a response timeout of %d (*long*); and patched, with the "
	    "module's defaults. The CM, the MAD layer and the routing are the real code. The "
	    "adapters and the listeners' accept times are modelled, and time is virtual, so the "
	    "figures do not depend on the machine.",
	    LONG_TIMEOUT_EXP);
	say(page, "*Lost* counts the requested connections that did not come up on both sides. "
		  "*Time* is when the last dialler had its answer or gave up, so a short time "
		  "beside a loss is no gain. *Limit* is the time that the busiest listener needs "
		  "for its accepts alone.");
	say(page, "To repeat a series, give its file and the values of its ``# vary:`` line to "
		  "``cmstorm sweep FILE --compare --vary KEY=A,B,C``. ``--set "
		  "fabric.carriage=tables`` makes that faster, and changes no figure.");
}

static void put_series(GString *page, const struct series *series)
{
	static const char *const groups[] = { "Lost", "Time", "MADs" };
	static const char *const short_labels[VARIANTS] = { "stock", "long", "patched" };
	struct table *table = table_new(3 + 3 * VARIANTS, 1);

	heading(page, series->heading, '-');
	say(page, "%s (``%s``)", series->description, series->path);
	for (int i = 0; i < 3 + 3 * VARIANTS; i++)
		table_add(table, "%s", i && i % VARIANTS == 0 ? groups[i / VARIANTS - 1] : "");
	table_add(table, "%s", strrchr(series->key, '.') + 1);
	table_add(table, "dials");
	table_add(table, "limit");
	for (int i = 0; i < 3 * VARIANTS; i++)
		table_add(table, "%s", short_labels[i % VARIANTS]);

	for_each_row(row, series) {
		table_add(table, "%s", row->value);
		table_add(table, "%s",
			  figure_count(at(row, VARIANT_STOCK, "connections.requested")).text);
		table_add(table, "%s",
			  figure_seconds(at(row, VARIANT_STOCK, "accept_limit_s")).text);
		for (enum variant variant = 0; variant < VARIANTS; variant++)
			table_add(table, "%s", figure_count(lost(row, variant)).text);
		for (enum variant variant = 0; variant < VARIANTS; variant++)
			table_add(table, "%s", figure_seconds(at(row, variant, "time_s")).text);
		for (enum variant variant = 0; variant < VARIANTS; variant++)
			table_add(table, "%s", figure_count(mads(row, variant)).text);
	}
	put_table(page, table);
}

/* An item on how a row is worse patched than stock, if it is. Returns the number of items. */
static unsigned int put_harms(GString *page, const struct series *series, const struct row *row)
{
	double stock_s = at(row, VARIANT_STOCK, "time_s");
	double time_s = at(row, VARIANT_PATCHED, "time_s");
	double more_lost = lost(row, VARIANT_PATCHED) - lost(row, VARIANT_STOCK);
	double mad_ratio = mads(row, VARIANT_PATCHED) / mads(row, VARIANT_STOCK);
	g_autofree char *place = g_strdup_printf("- `%s`_, at %s:", series->heading, row->value);
	g_autoptr(GPtrArray) harms = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *list = NULL;

	if (more_lost < 0)
		return 0;
	if (more_lost)
		g_ptr_array_add(harms,
				g_strdup_printf("%s more lost", figure_count(more_lost).text));
	if (time_s > stock_s * TOLERANCE)
		g_ptr_array_add(harms, g_strdup_printf("%.1f times as long", time_s / stock_s));
	if (mad_ratio > 1)
		g_ptr_array_add(harms,
				g_strdup_printf("%.0f %% more MADs", ceil(100 * (mad_ratio - 1))));
	if (!harms->len)
		return 0;
	g_ptr_array_add(harms, NULL);
	list = g_strjoinv(", and ", (char **)harms->pdata);
	say(page, "%s %s.", place, list);
	return 1;
}

/* An item that names the rows of a series in which the long timeout loses less, if it has any. */
static unsigned int put_outdone(GString *page, const struct series *series)
{
	g_autoptr(GString) rows = g_string_new(NULL);

	for_each_row(row, series)
		if (lost(row, VARIANT_LONG_TIMEOUT) < lost(row, VARIANT_PATCHED))
			g_string_append_printf(rows, "%s%s (%s against %s)", rows->len ? ", " : "",
					       row->value,
					       figure_count(lost(row, VARIANT_PATCHED)).text,
					       figure_count(lost(row, VARIANT_LONG_TIMEOUT)).text);
	if (rows->len)
		say(page, "- `%s`_, at %s.", series->heading, rows->str);
	return rows->len > 0;
}

static void put_finding(GString *page, enum harm harm, const struct finding *finding)
{
	g_autofree char *size = finding_size(harm, finding);
	g_auto(GStrv) lines = NULL;

	if (!finding->storms) {
		say(page, "**%s:** in none of %u storms.", harm_name(harm), finding->exposed);
		return;
	}
	say(page, "**%s:** in %u of %u storms. In the worst, %s::", harm_name(harm),
	    finding->storms, finding->exposed, size);
	lines = g_strsplit(finding->scenario, "\n", -1);
	for (char **line = lines; *line; line++)
		g_string_append_printf(page, "%s%s\n", **line ? "  " : "", *line);
}

static void put_worse(GString *page, const GPtrArray *all, const struct search *search)
{
	unsigned int items = 0;

	heading(page, "Where patched is worse", '=');
	heading(page, "Against stock", '-');
	say(page, "These are all the rows in which patched saves no connection and yet loses more, "
		  "takes over 5 %% longer or sends more MADs than stock.");
	for (unsigned int i = 0; i < all->len; i++)
		for_each_row(row, (const struct series *)all->pdata[i])
			items += put_harms(page, all->pdata[i], row);
	if (!items)
		say(page, "There is none.");

	heading(page, "Against the long timeout", '-');
	say(page, "These are all the rows in which patched loses more than the long timeout.");
	items = 0;
	for (unsigned int i = 0; i < all->len; i++)
		items += put_outdone(page, all->pdata[i]);
	if (!items)
		say(page, "There is none.");

	heading(page, "In random storms", '-');
	say(page,
	    "A search ran %s storms of up to 16 hosts, stock and all-patched, with random "
	    "patterns, listeners, timeouts, stalls and faults. It leans to the extreme: tiny "
	    "backlogs and rings, no retries, accepts of minutes. Of %s connections in all, stock "
	    "lost %s and patched %s. Stock sent %s MADs and patched %s.",
	    figure_count(search->count).text, figure_count(search->requested).text,
	    figure_count(search->stock_lost).text, figure_count(search->patched_lost).text,
	    figure_count(search->stock_mads).text, figure_count(search->patched_mads).text);
	say(page, "The worst storm of each kind follows, as a scenario for ``cmstorm compare``. "
		  "``build/bin/study search FIRST COUNT`` tries others.");
	for (enum harm harm = 0; harm < HARMS; harm++)
		put_finding(page, harm, &search->findings[harm]);
}

char *study_page(const GPtrArray *all, const struct search *search)
{
	GString *page = g_string_new(".. " LICENCE_TAG ": GPL-2.0 OR Linux-OpenIB\n"
				     ".. \"make study\" writes this page from sim/study/.\n\n"
				     "================================\n");

	heading(page, "Does the MRA make scaling worse?", '=');
	put_answer(page, all, search);
	put_method(page);
	heading(page, "The series", '=');
	for (unsigned int i = 0; i < all->len; i++)
		put_series(page, all->pdata[i]);
	put_worse(page, all, search);
	g_string_truncate(page, page->len - 1);
	return g_string_free(page, false);
}

char *study_headline(const struct series *series)
{
	GString *text = g_string_new(NULL);

	say(text, "%s", series->description);
	g_string_append(text, "| Hosts | Stock | Stock, long timeout | Patched |\n"
			      "|--:|--:|--:|--:|\n");
	for_each_row(row, series) {
		g_string_append_printf(text, "| %s |",
				       figure_count(at(row, VARIANT_STOCK, "fabric.hosts")).text);
		for (enum variant variant = 0; variant < VARIANTS; variant++)
			g_string_append_printf(text,
					       lost(row, variant) ? " **%s lost**, %s, %s MADs |" :
								    " %s lost, %s, %s MADs |",
					       figure_count(lost(row, variant)).text,
					       figure_seconds(at(row, variant, "time_s")).text,
					       figure_count(mads(row, variant)).text);
		g_string_append_c(text, '\n');
	}
	g_string_append(text, "\n![" PLOT_TITLE "](Documentation/infiniband/" STUDY_PLOT ")\n");
	return g_string_free(text, false);
}

char *study_plot(const struct series *series, GError **error)
{
	struct plot *plot = plot_new(PLOT_POINTS, (struct plot_axis){ .label = "hosts" },
				     (struct plot_axis){ .label = "MADs per connection" });

	for_each_row(row, series)
		plot_category(plot, row->value);
	for (enum variant variant = 0; variant < VARIANTS; variant++) {
		unsigned int x = 0;

		plot_series(plot, variant_label(variant), variant);
		for_each_row(row, series)
			plot_point(plot, x++,
				   mads(row, variant) / at(row, variant, "connections.requested"));
	}
	return plot_finish(plot, "study", error);
}
