// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * study write DIR STORMS SERIES...
 *	In the project's root: runs the series in DIR, searches that many random storms, and
 *	replaces the figures in the study's page and in the README.
 */
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "study/tables.h"

#define PAGE "Documentation/infiniband/cm-study.rst"
#define PLOT "Documentation/infiniband/cm-study.svg"
#define README "README.md"
/* The README repeats so many of the first series. */
#define README_SERIES 2

/* Each has the mark as its first group. The rest of the match is replaced. */
#define PAGE_BLOCK "^(\\.\\. study: %s\n\n::\n\n)(\n*  .*\n)*"
#define README_BLOCK "^(<!-- study: %s -->\n)(.*\n)*?(?=<!-- /)"

struct document {
	const char *path;
	const char *pattern;
	char *text;
};

/* Takes over @figures. Does nothing once @error is set. */
static void replace(struct document *document, const char *name, char *figures, GError **error)
{
	g_autofree char *escaped = g_regex_escape_string(name, -1);
	g_autofree char *pattern = g_strdup_printf(document->pattern, escaped);
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	char *old = document->text;
	int start, end;

	if (!*error && !g_regex_match(regex, old, 0, &match))
		error_refuse(error, "%s lacks the mark of the figures \"%s\"", document->path, name);
	if (!*error) {
		g_match_info_fetch_pos(match, 1, NULL, &start);
		g_match_info_fetch_pos(match, 0, NULL, &end);
		document->text = g_strdup_printf("%.*s%s%s", start, old, figures, old + end);
		g_free(old);
	}
	g_free(figures);
}

/* The counts that "cmstorm search" prints, as a literal block. Its last line follows a blank one. */
static char *indent_counts(const char *output)
{
	g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
	GString *text = g_string_new(NULL);

	for (char **line = lines; *line && **line; line++)
		g_string_append_printf(text, "  %s\n", *line);
	return g_string_free(text, false);
}

/* If a file lacks a mark, nothing is written. The first of @all is the headline. */
static void write_pages(const GPtrArray *all, const char *search, GError **error)
{
	struct document page = { PAGE, PAGE_BLOCK, NULL }, readme = { README, README_BLOCK, NULL };
	g_autofree char *plot = study_plot(all->pdata[0], error);
	bool scales;

	if (plot && g_file_get_contents(PAGE, &page.text, NULL, error))
		g_file_get_contents(README, &readme.text, NULL, error);
	for (unsigned int i = 0; i < all->len; i++) {
		const struct series *series = all->pdata[i];

		replace(&page, series->name, study_series(series), error);
	}
	replace(&page, "totals", study_totals(all, &scales), error);
	replace(&page, "against-stock", study_worse(all, VARIANT_STOCK), error);
	replace(&page, "against-long", study_worse(all, VARIANT_LONG_TIMEOUT), error);
	replace(&page, "search", indent_counts(search), error);
	for (unsigned int i = 0; i < MIN(all->len, README_SERIES); i++) {
		const struct series *series = all->pdata[i];

		replace(&readme, series->name, study_headline(series), error);
	}

	if (!*error && g_file_set_contents(PAGE, page.text, -1, error) &&
	    g_file_set_contents(PLOT, plot, -1, error) &&
	    g_file_set_contents(README, readme.text, -1, error) && !scales)
		g_set_error(error, STORM_ERROR, STORM_EXIT_EXPECTATION,
			    PAGE ": its answer no longer follows from its first table; rewrite it");
	g_free(page.text);
	g_free(readme.text);
}

static void write_study(const char *directory, const char *storms, char *const *paths, GError **error)
{
	g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)series_free);
	const char *argv[] = { "cmstorm", "search", "--count", storms, NULL };
	g_autofree char *search = NULL;

	for (; *paths; paths++) {
		struct series *series = series_run(*paths, directory, error);

		if (!series)
			return;
		g_ptr_array_add(all, series);
	}
	fprintf(stderr, "Searching %s random storms\n", storms);
	search = study_cmstorm(directory, argv, error);
	if (search)
		write_pages(all, search, error);
}

int main(int argc, char **argv)
{
	GError *error = NULL;

	if (argc >= 5 && !strcmp(argv[1], "write"))
		write_study(argv[2], argv[3], argv + 4, &error);
	else
		error_refuse(&error, "usage: study write DIR STORMS SERIES...; to search, use \"cmstorm search\"");
	return error ? error_report("study", error) : STORM_EXIT_OK;
}
