// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "search/find.h"

#include <stdlib.h>
#include <string.h>

#include "base/table.h"
#include "base/text.h"

/* How much a time may differ from stock's. */
#define TOLERANCE 0.05
#define TOLERANCE_S 0.1
#define REPORT_LINES 3

/**
 * struct shrinker - a find that is being made smaller
 * @hunt: runs the storms
 * @find: the find
 * @thorough: examine each smaller storm. Otherwise the first seed decides, which is far quicker.
 */
struct shrinker {
	struct hunt *hunt;
	const struct search_find *find;
	bool thorough;
};

/* A fault that showed under the first seed must still show under the first seed. */
static bool is_like(const struct search_find *find, const struct worse *worse)
{
	return worse->found[find->kind] &&
	       (worse->at_once[find->kind] || !find->worse.at_once[find->kind]);
}

static bool keeps(const struct shrinker *shrinker, const struct generator *generator)
{
	struct worse worse;

	if (shrinker->thorough)
		return worse_examine(shrinker->hunt, generator, shrinker->find->kind, &worse) &&
		       is_like(shrinker->find, &worse);
	return worse_glance(shrinker->hunt, generator, &worse) && worse.at_once[shrinker->find->kind];
}

/* Drops each line that the find does not need. Returns whether there was one. */
static bool drop_lines(const struct shrinker *shrinker, struct generator *generator)
{
	bool any = false;

	for (unsigned int i = 0; i < generator->lines->len; i++) {
		struct generator_line *line = &g_array_index(generator->lines, struct generator_line, i);

		if (line->dropped)
			continue;
		line->dropped = true;
		line->dropped = keeps(shrinker, generator);
		any |= line->dropped;
	}
	return any;
}

/* Gives a line "@key = N" the least N that will do. Returns whether that is less. */
static bool lower(struct shrinker *shrinker, struct generator *generator, const char *key)
{
	static const unsigned int values[] = { 2, 3, 4, 8 };

	for (unsigned int i = 0; i < generator->lines->len; i++) {
		struct generator_line *line = &g_array_index(generator->lines, struct generator_line, i);
		char *old = line->text;

		if (line->dropped || !g_str_has_prefix(old, key))
			continue;
		for (size_t n = 0; n < G_N_ELEMENTS(values) &&
				   values[n] < strtoul(old + strlen(key), NULL, 10); n++) {
			line->text = g_strdup_printf("%s%u", key, values[n]);
			if (keeps(shrinker, generator)) {
				g_free(old);
				return true;
			}
			g_free(line->text);
			line->text = old;
		}
	}
	return false;
}

/* Returns false, and leaves @find as it was, if the small storm shows no fault under all seeds. */
static bool shrink(struct hunt *hunt, struct search_find *find, bool thorough)
{
	struct generator *generator = storms_draw(find->storm);
	struct shrinker shrinker = { hunt, find, thorough };
	struct worse worse;
	bool smaller = true, stands;

	/* The size comes first, as that makes all later runs quicker. */
	while (smaller)
		smaller = lower(&shrinker, generator, "hosts = ") ||
			  lower(&shrinker, generator, "ranks_per_host = ") ||
			  drop_lines(&shrinker, generator);
	stands = worse_examine(hunt, generator, find->kind, &worse) && is_like(find, &worse);
	if (stands) {
		find->worse = worse;
		find->text = storms_text(hunt, generator);
	}
	generator_free(generator);
	return stands;
}

void find_shrink(struct hunt *hunt, struct search_find *find)
{
	if ((find->worse.at_once[find->kind] && shrink(hunt, find, false)) ||
	    shrink(hunt, find, true) || hunt->error)
		return;
	error_broken(&hunt->error, "storm %u did not repeat: %s. %s", find->storm,
		     worse_names[find->kind].words, find->worse.report);
}

static double slack_s(double time_s)
{
	return MAX(time_s * TOLERANCE, TOLERANCE_S);
}

static void add_expect(GString *text, const struct search_find *find)
{
	const struct worse_figures *stock = &find->worse.stock, *own = &find->worse.module;
	double latest_s = stock->time_s + slack_s(stock->time_s);
	double soonest_s = stock->time_s - slack_s(stock->time_s);
	double longest_s = stock->longest_s + slack_s(stock->longest_s);

	if (find->kind == WORSE_ENDS_TWICE)
		g_string_append(text, "[expect]\nconnections.double_ends = 0\n");
	else if (find->kind == WORSE_BREAKS || own->established < stock->established)
		g_string_append_printf(text, "[expect]\nconnections.established = >= %.0f\n",
				       stock->established);
	else if (find->kind == WORSE_FIRST_PROMISE + PROMISE_NOT_SOONER && own->time_s < soonest_s)
		g_string_append_printf(text, "[expect]\ntime_s = >= %.6f\n", soonest_s);
	else if (own->time_s > latest_s)
		g_string_append_printf(text, "[expect]\ntime_s = <= %.6f\n", latest_s);
	else if (own->longest_s > longest_s)
		g_string_append_printf(text, "[expect]\nconnect_time_s.max = <= %.6f\n", longest_s);
	else
		g_string_append(text, "# No figure of the result shows it. See \"cmstorm run --pcap\".\n");
}

static void add_report(GString *text, const char *report)
{
	g_auto(GStrv) lines = g_strsplit(report, "\n", -1);

	for (char **line = lines; *line && line < lines + REPORT_LINES; line++) {
		g_autofree char *printable = text_printable(*line);

		g_string_append_printf(text, "# %s\n", printable);
	}
	g_string_append(text, "#\n# \"cmstorm run --debug-guest\" has the whole report, also of a leak.\n");
}

char *find_scenario(const struct search_find *find)
{
	const struct worse *worse = &find->worse;
	GString *text = g_string_new(NULL);

	g_string_printf(text, "# Storm %u of cmstorm search. %s.\n#\n", find->storm,
			worse_names[find->kind].words);
	if (!worse->at_once[find->kind])
		g_string_append(text, "# It showed only under other seeds, with slightly other times.\n");
	if (find->kind == WORSE_BREAKS)
		add_report(text, worse->report);
	else
		g_string_append_printf(text, "# Stock connects %s and ends after %s; the module, %s and %s.\n",
				       figure_count(worse->stock.established).text,
				       figure_seconds(worse->stock.time_s).text,
				       figure_count(worse->module.established).text,
				       figure_seconds(worse->module.time_s).text);
	g_string_append(text, find->text);
	if (worse->at_once[find->kind])
		add_expect(text, find);
	return g_string_free(text, false);
}
